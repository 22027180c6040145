"""`hemiface` alone."""

import typer

from hemiface.screens.cli.output import warn
from hemiface.screens.cli.own_window import start_qt
from hemiface.screens.display import has_display
from hemiface.store.at_home import owner
from hemiface.store.holdings import clear_abandoned


def start_screen(context: typer.Context) -> None:
    if not has_display():
        print(context.get_help(), flush=True)
        warn("There is no display, so the window cannot open: give one of these commands.")
        return
    start_qt()
    clear_abandoned()
    if patient := owner():
        from hemiface.practice.ui.at_home.window import run as run_at_home

        run_at_home(patient)
    else:
        from hemiface.app.ui.window import run

        run()
