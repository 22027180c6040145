"""The error that users see."""


class HemifaceError(Exception):
    """A failure whose message is one sentence that names the cause and the remedy."""
