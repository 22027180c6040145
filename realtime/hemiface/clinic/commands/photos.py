"""`hemiface add`, `measure` and `correct`."""

from collections.abc import Sequence
from math import isfinite
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from hemiface.clinic import words
from hemiface.clinic.commands import reading
from hemiface.clinic.documents.examination import emotrics_table
from hemiface.clinic.intake.adding import add_visits, inspect_drafts
from hemiface.clinic.intake.files import left_over, sort_visits
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.logic.from_photos import with_shots
from hemiface.clinic.logic.names import poses_spelt
from hemiface.clinic.logic.photos import (
    MOST_MIDLINE_MM,
    MOVABLE,
    Photo,
    flipped,
    with_point,
    with_pose,
)
from hemiface.clinic.logic.record import graded
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage import visits
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.storage.scores import change_note, read_note
from hemiface.errors import HemifaceError, printable
from hemiface.face.grading.classifier import default_model
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import print_json, progress_bar, say, warn
from hemiface.screens.cli.own_window import start_qt
from hemiface.screens.display import has_display
from hemiface.screens.document import notes, warnings
from hemiface.store.metadata import read_metadata
from hemiface.store.patients import find_patient
from hemiface.store.saving import check_free, save
from hemiface.store.scales import kept_scale_mm
from hemiface.tracking.landmarks import NAMES
from hemiface.vocabulary import MOVEMENTS

Poses = Annotated[
    list[str] | None,
    typer.Option("--pose", metavar="FILE=POSE", help="Say which pose a photo shows, or none."),
]
Points = Annotated[
    list[str] | None,
    typer.Option(
        "--point",
        metavar="'POSE POINT X Y'",
        help="Put a point at these pixels of the upright, unmirrored photo, as "
        "'smile_open corner_left 412 633'. 'POSE midline TOP BOTTOM' moves its ends, in mm.",
    ),
]
Window = Annotated[bool, typer.Option("--window", help="Show the points, to drag them.")]


def add(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", readable=False, help="Photos, videos or folders of them."
        ),
    ],
    code: reading.Code,
    day: reading.Day = None,
    pose: Poses = None,
    mirrored: options.Mirrored = False,
    face: options.Face = None,
    video: Annotated[bool, typer.Option("--video", help="Keep a copy of each video.")] = False,
    score_first: reading.ScoreFirst = False,
    window: Annotated[
        bool, typer.Option("--window", help="Show each face, pose and date before it is added.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Add photos or videos to a patient's record, as one visit for each sitting."""
    patient, drafts = find_patient(code), sort_visits(paths)
    if passed_over := left_over(paths, drafts):
        warn(passed_over)
    for draft in drafts:
        draft.face = face
    with progress_bar("Reading") as progress:
        drafts = inspect_drafts(drafts, progress)
    undated = [draft for draft in drafts if draft.taken_at is None]
    if day and len(dated := undated or drafts) > 1:
        raise HemifaceError(f"--date is for one visit, and these are {len(dated)}: add each alone.")
    if day:
        dated[0].set_day(day.date())
    elif undated and not window:
        raise HemifaceError(f"Nothing says for sure when {undated[0].name} was taken: add --date.")
    for text in pose or ():
        own = [d for d in drafts if any(s.name == text.rpartition("=")[0] for s in d.seen.shots)]
        for draft in own or drafts[:1]:
            draft.seen.photos = _with_poses(draft.seen.photos, [text])
    for draft in drafts:
        draft.set_mirrored(mirrored)
    if window:
        _start_window()
        from hemiface.clinic.ui.intake import IntakeForm

        if not (form := IntakeForm(None, drafts, patient, passed_over)).exec():
            raise HemifaceError("Nothing was added.")
        drafts, video = form.drafts, video or form.video.isChecked()
    with progress_bar("Adding") as progress:
        kept = add_visits(drafts, patient, video, progress)
    for folder in kept.sessions if score_first else ():
        change_note(folder, hidden=True)
    added = [{"key": read_note(f).key, "session": printable(f)} for f in kept.sessions]
    if as_json:
        print_json({"visits": added})
    else:
        for each, draft in zip(added, kept.drafts, strict=True):
            poses = ", ".join(f"{s.pose} {s.name}" for s in draft.seen.shots if s.pose)
            say(f"Added {each['key']}, {words.moment(draft.when)}: {poses or draft.name}")
    reading.fail_for(kept.problems)


def measure(
    seeing: options.Seeing,
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH", readable=False, help="One photo, or a folder of some poses."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A PDF, with the photo and its points.")
    ] = None,
    pose: Poses = None,
    point: Points = None,
    window: Window = False,
    patient: recording.Patient = "",
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Give Emotrics' measures of any photo. Nothing is stored: `add` keeps a visit."""
    check_free(filter(None, [out]), overwrite)
    inputs = reading.Inputs(seeing, None, patient, pictures=bool(out or window))
    read, scale_mm = inputs.one(path), inputs.reader.for_files.eye_distance_mm
    examination, old = read.examination, read.photos
    if not old or not all(photo.shot.digest for photo in old):
        raise HemifaceError(f"{path} is not of photos: give it to `hemiface grade`.")
    photos = _with_points(_with_poses(old, pose or ()), point or ())
    if window:
        photos = _edited(photos, scale_mm)
    if photos != list(old):
        shots, was = ([each.shot for each in these] for these in (photos, old))
        examination = with_shots(examination, shots, scale_mm, was)
        examination = graded(examination, default_model())
    if not examination.seen:
        raise HemifaceError(f"No face could be measured in {path}.")
    if out:
        from hemiface.clinic.ui.reports import visit_report

        save({out: reading.printed(visit_report(ReadExamination(examination, photos)))}, overwrite)
    each = assessment(examination)
    if as_json:
        listed = [
            {
                "file": shot.name,
                "pose": shot.pose,
                "manual": shot.manual,
                "emotrics": each.poses[shot.pose].emotrics,
                "points": dict(zip(NAMES, seen.points[:, :2].tolist(), strict=True)),
            }
            for shot in (photo.shot for photo in photos)
            if shot.pose and (seen := shot.face)
        ]
        print_json({"warnings": each.warnings, "advice": each.advice, "photos": listed})
    else:
        said = (*each.notes, f"Wrote {out}" if out else "")
        reading.print_blocks([*warnings(each.advice), *emotrics_table(each), *notes(said)])
    inputs.finish([path], [out] if out else [])


def correct(
    visit: reading.Visit,
    patient: recording.Patient = "",
    day: reading.Day = None,
    swap_sides: Annotated[
        bool, typer.Option("--swap-sides", help="It was a mirror image, or was not one after all.")
    ] = False,
    flip: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The same, of this one photo.")
    ] = None,
    pose: Poses = None,
    point: Points = None,
    reset: Annotated[bool, typer.Option("--reset", help="Undo every move of a point.")] = False,
    window: Window = False,
    to_patient: Annotated[
        str, typer.Option(metavar="CODE", help="Move it to this patient's record.")
    ] = "",
) -> None:
    """Correct a stored visit's date, mirroring, poses, points or patient."""
    folder, other = reading.stored_visit(visit, patient), to_patient and find_patient(to_patient)
    of_photos = flip or pose or point or reset or window
    if not (of_photos or day or swap_sides or other):
        raise HemifaceError("Nothing to correct: add --help to see the options.")
    if day:
        visits.check_day(day.date())
    if of_photos:
        if not (photos := photos_of(folder)):
            raise HemifaceError("No points of photos were kept for this visit: add them again.")
        for number in [_number(photos, name) for name in flip or ()]:
            photos[number] = replace(photos[number], shot=flipped(photos[number].shot))
        if reset:
            photos = [replace(p, shot=replace(p.shot, placed={}, midline_mm=None)) for p in photos]
        photos = _with_points(_with_poses(photos, pose or ()), point or ())
        scale_mm = kept_scale_mm(read_metadata(folder).patient)
        visits.correct_photos(folder, _edited(photos, scale_mm) if window else photos)
    if swap_sides:
        visits.swap_sides(folder)
    if day:
        visits.correct_day(folder, day.date())
    if other:
        folder = visits.move_visit(folder, other)
    say(f"Corrected. The visit is in {folder}")


def _number(photos: Sequence[Photo], name: str) -> int:
    for number, photo in enumerate(photos):
        if name.strip().casefold() in (photo.shot.name.casefold(), photo.shot.pose):
            return number
    names = ", ".join(photo.shot.name for photo in photos)
    raise HemifaceError(f"No photo here is “{name}”: give a pose, or one of {names}.")


def _with_poses(photos: Sequence[Photo], texts: Sequence[str]) -> list[Photo]:
    shots = [photo.shot for photo in photos]
    for name, _, word in (text.rpartition("=") for text in texts):
        (pose,) = poses_spelt([word])
        if pose is None and word.strip().lower() != "none":
            raise HemifaceError(
                f"“{word}” is no pose: give none, or one of {', '.join(MOVEMENTS)}."
            )
        shots = with_pose(shots, _number(photos, name), pose)
    return [Photo(shot, photo.jpeg) for shot, photo in zip(shots, photos, strict=True)]


def _with_points(photos: Sequence[Photo], texts: Sequence[str]) -> list[Photo]:
    photos = list(photos)
    for text in texts:
        try:
            which, name, *place = text.rsplit(maxsplit=3)
            x, y = map(float, place)
        except ValueError:
            raise HemifaceError(
                f"“{text}” is no point: write it as “rest corner_left 412 633”."
            ) from None
        number = _number(photos, which)
        shot = photos[number].shot
        if not shot.points or name not in (*MOVABLE, "midline"):
            raise HemifaceError(f"{shot.name} has no point {name}: `measure --json` lists them.")
        if name == "midline" and abs(x) <= MOST_MIDLINE_MM >= abs(y):
            shot = replace(shot, midline_mm=(x, y))
        elif name != "midline" and isfinite(x + y) and shot.shows((x, y)):
            shot = with_point(shot, name, (x, y))
        else:
            raise HemifaceError(f"“{text}” lies off the face: check its numbers.")
        photos[number] = replace(photos[number], shot=shot)
    return photos


def _edited(photos: Sequence[Photo], eye_distance_mm: float | None) -> list[Photo]:
    _start_window()
    from hemiface.clinic.ui.photo_editor import PhotoEditor

    editor = PhotoEditor(None, photos, eye_distance_mm)
    return editor.photos if editor.exec() else list(photos)


def _start_window() -> None:
    if not has_display():
        raise HemifaceError("There is no display for the window: give the corrections as options.")
    start_qt()
