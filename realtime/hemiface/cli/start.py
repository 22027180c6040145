"""`hemiface` alone."""

import typer

from hemiface.cli.output import warn
from hemiface.cli.own_window import start_qt
from hemiface.ui.display import has_display


def start_screen(context: typer.Context) -> None:
    if not has_display():
        print(context.get_help(), flush=True)
        warn("There is no display, so the start screen cannot open: give one of these commands.")
        return
    start_qt()
    from hemiface.ui.home.window import run

    run()
