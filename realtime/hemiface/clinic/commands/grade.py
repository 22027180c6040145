"""`hemiface grade`."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from hemiface.clinic.commands import reading
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.logic.entries import leading, parse_chin_neck, parse_grade
from hemiface.clinic.storage import scores
from hemiface.errors import HemifaceError
from hemiface.live.processes.child import Child
from hemiface.screens.cli import options, recording
from hemiface.screens.display import has_display
from hemiface.store.holdings import using
from hemiface.store.session import Session


def grade(
    seeing: options.Seeing,
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH", readable=False, help="A session, a video, a photo or a folder of them."
        ),
    ],
    model: reading.Model = None,
    clinician_grade: Annotated[
        str | None, typer.Option(metavar="GRADE", help="Your own grade, I-VI or 1-6.")
    ] = None,
    rater: reading.Rater = "",
    fold: Annotated[
        int | None,
        typer.Option(min=1, max=6, help="The nasolabial fold in movement: 1 normal, 6 none."),
    ] = None,
    cheek: Annotated[
        int | None,
        typer.Option(min=0, max=2, help="That fold at rest: 0 normal, 1 less or more, 2 absent."),
    ] = None,
    chin_neck: Annotated[
        str | None,
        typer.Option(
            metavar="N,N,N,N,N",
            help="Synkinesis of chin or neck, 0-3, in brow raise, gentle closure, open smile, "
            "snarl and pucker. One number stands for all five.",
        ),
    ] = None,
    window: Annotated[
        bool, typer.Option("--window", help="Show the result, to enter your part there.")
    ] = False,
    patient: recording.Patient = "",
    day: reading.Day = None,
    as_json: options.Json = False,
) -> None:
    """Estimate the House-Brackmann grade, and score the other scales. A session keeps what you
    enter."""
    given = {
        "house_brackmann": None if clinician_grade is None else parse_grade(clinician_grade),
        "fold": fold,
        "cheek": cheek,
        "chin_neck": None if chin_neck is None else parse_chin_neck(chin_neck),
    }
    inputs = reading.Inputs(seeing, model, patient, pictures=window)
    read = inputs.one(path, day)
    examination, session = read.examination, read.folder
    reading.one_patient([examination], patient)
    old = scores.rating_by(examination.ratings, scores.rater_named(rater))
    new = replace(old.entries, **{k: v for k, v in given.items() if v is not None})
    if new != old.entries:
        if session:
            scores.save_rating(session, new, rater)
        ratings = scores.read_ratings(Session(session)) if session else (replace(old, entries=new),)
        examination = replace(examination, ratings=ratings, entries=leading(ratings).entries)
    if not (window and examination.hidden):  # the window then has a button for it
        inputs.reveal([read])
        reading.print_examination(examination, as_json)
    if window:
        with using(examination.patient):
            _show(dataclasses.replace(read, examination=examination))
    inputs.finish([path])


def _show(read: ReadExamination) -> None:
    if not has_display():
        raise HemifaceError("There is no display for the window: enter your part as options.")
    screen = "hemiface.clinic.ui.visit_page:visit_window"
    child = Child("hemiface.screens.window_process:run_alone", screen, read)
    try:
        child.receive()
    except EOFError:
        raise HemifaceError("The window was killed or crashed: open it again.") from None
    finally:
        child.stop()
