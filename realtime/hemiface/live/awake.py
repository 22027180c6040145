"""Keeping the computer from sleeping while nobody touches it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from wakepy import keep


@contextmanager
def keep_awake() -> Iterator[bool]:
    """Gives whether it could. The display is kept on too, even with no window: a laptop with
    Modern Standby suspends its programs when the display goes off."""
    with ExitStack() as stack:
        modes = (mode(on_fail="pass") for mode in (keep.presenting, keep.running))
        yield any(stack.enter_context(mode).active for mode in modes)
