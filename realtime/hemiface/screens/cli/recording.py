"""The options with which every live command records. `plan_recording` gives them their meaning."""

from pathlib import Path
from typing import Annotated

import typer

from hemiface.live.plan import Summary
from hemiface.screens.cli.output import say
from hemiface.store.places import is_session
from hemiface.store.recorder_messages import RECORDER

Record = Annotated[
    Path | None,
    typer.Option("--record", metavar="DIR", help="Record a session, with video, into this folder."),
]
NoVideo = Annotated[bool, typer.Option("--no-video", help="Keep the numbers, but no pictures.")]
Patient = Annotated[str, typer.Option("--patient", metavar="CODE", help="The patient's code.")]
Rater = Annotated[
    str | None,
    typer.Option("--rater", metavar="NAME", help="Who annotates. By default, the chosen rater."),
]


def say_saved(summary: Summary) -> None:
    """Prints where the recording was saved, at the end of a live command."""
    if (state := summary.modes.get(RECORDER)) and state.folder and is_session(Path(state.folder)):
        say(f"The session is in {state.folder}")
    fail_if_cut_short(summary)


def fail_if_cut_short(summary: Summary) -> None:
    """Exits with an error if the recording stopped early. The recorder has already printed why."""
    if (state := summary.modes.get(RECORDER)) and state.folder and state.warning:
        raise typer.Exit(1)
