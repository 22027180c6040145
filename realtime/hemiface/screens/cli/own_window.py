"""Starting Qt for a command whose window is in its own process, and needs no live run."""

import os
import signal

from hemiface.errors import HemifaceError
from hemiface.screens.cli.output import warn

_REMEDY = "`hemiface doctor` says what to do"


def start_qt() -> None:
    """Call it before importing the window."""
    try:
        from hemiface.screens.application import application
    except ImportError as error:
        raise HemifaceError(f"The window cannot open ({error}): {_REMEDY}.") from None
    os.umask(0o077)  # Qt's file dialogs keep a list of the folders that they have shown
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # Qt's event loop would delay Python's handlers.
    application(_unreachable)


def _unreachable() -> None:
    warn(f"The window cannot reach the display: {_REMEDY}.")
    os._exit(1)  # or Qt aborts
