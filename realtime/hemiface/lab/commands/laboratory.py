"""Commands for a laboratory: `hemiface mark` and `hemiface delay`."""

from typing import Annotated

import typer

from hemiface.api import subscribe
from hemiface.errors import HemifaceError, printable
from hemiface.lab.logic.delay import Brightness, measure_delay
from hemiface.live.capture.devices import is_live
from hemiface.screens.cli import options
from hemiface.screens.cli.output import print_json, say
from hemiface.screens.cli.own_window import start_qt
from hemiface.screens.display import has_display


def mark(
    label: Annotated[str, typer.Argument(metavar="LABEL", help="What happened.")],
    at: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="When, as Unix time. Now if not given."),
    ] = None,
    text: Annotated[str, typer.Option(help="A note to go with it.")] = "",
    span: Annotated[
        bool, typer.Option("--span", help="Start a span, or end the open one.")
    ] = False,
    monitor: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which monitor, if several are running.")
    ] = None,
) -> None:
    """Add a marker to the recording of a running monitor."""
    with subscribe(monitor) as running:
        running.annotate(printable(label), printable(text), span, at)


def delay(
    source: options.Source = "0",
    changes: Annotated[int, typer.Option(min=6, max=600, help="How many to average over.")] = 20,
    as_json: options.Json = False,
) -> None:
    """Measure a camera's own delay, by pointing it at a window that turns black and white."""
    from hemiface.live.capture.source import Capture

    if not is_live(source):
        raise HemifaceError("A file has no delay: give a camera or a stream.")
    if not has_display():
        raise HemifaceError("There is no display for the camera to look at: run this on a desktop.")
    capture = Capture(source, seen := Brightness(), False, None, False)
    capture.start()
    try:
        start_qt()
        from hemiface.lab.ui.flashing import flash

        changes_s = flash(changes)
    finally:
        capture.stop()
    if capture.error:
        raise capture.error
    found = measure_delay(changes_s, seen.readings)
    if as_json:
        print_json(found)
        return
    say(
        f"The delay is {found.delay_ms:.0f} ms, from {found.least_ms:.0f} to {found.most_ms:.0f} "
        f"over {found.seen} changes at {found.fps:.0f} frames a second."
    )
    say("It includes the screen's own. Take it off captured_at, and off LSL's stamps.")
