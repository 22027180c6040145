"""`hemiface` alone."""

import os
import signal

import typer

from hemiface.cli.output import warn
from hemiface.errors import HemifaceError
from hemiface.ui.display import has_display

_REMEDY = "`hemiface doctor` says what to do"


def start_screen(context: typer.Context) -> None:
    if not has_display():
        print(context.get_help(), flush=True)
        warn("There is no display, so the start screen cannot open: give one of these commands.")
        return
    try:
        from hemiface.ui.home.window import run
    except ImportError as error:
        raise HemifaceError(f"The start screen cannot open ({error}): {_REMEDY}.") from None
    os.umask(0o077)  # Qt's file dialogs keep a list of the folders that they have shown
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # Qt would sit on them, and nothing is unsaved
    run(_unreachable)


def _unreachable() -> None:
    warn(f"The start screen cannot reach the display: {_REMEDY}.")
    os._exit(1)
