"""`hemiface review`, `export`, `import` and `reanalyze`."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from math import inf
from pathlib import Path
from typing import Annotated, Any

import typer

from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.words import warning_lines
from hemiface.files import printable
from hemiface.lab.export import bundle
from hemiface.lab.logic.review import Review
from hemiface.lab.words import gap_words, step_words
from hemiface.offers import offered
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import print_json, progress_bar, say, warn
from hemiface.screens.cli.own_window import start_qt
from hemiface.screens.display import has_display
from hemiface.screens.wording import clock
from hemiface.store.importing import import_video
from hemiface.store.places import new_session_folder
from hemiface.store.session import Session
from hemiface.vocabulary import counted

Folder = Annotated[Path, typer.Argument(metavar="SESSION", help="A session's folder.")]
Analysis = Annotated[
    int, typer.Option("--analysis", metavar="N", min=1, help="Which analysis; 1 is the original.")
]


def review(
    folder: Folder,
    rater: recording.Rater = None,
    blind: Annotated[bool, typer.Option("--blind", help="Hide the machine's output.")] = False,
    analysis: Analysis = 1,
    headless: options.Headless = False,
    duration: options.Duration = None,
    as_json: options.Json = False,
) -> None:
    """Play a recorded session, annotate it, and correct what the machine said."""
    session, wanted = Session(folder, analysis), not (headless or as_json)
    with ThreadPoolExecutor(1) as pool:
        checked = pool.submit(session.check)  # reads the disk while Qt loads
        if windowed := wanted and has_display():
            start_qt()
            from hemiface.lab.ui.window import run
        checked.result()
    reviewed = Review(session, rater, blind)
    if fault := session.video_fault():
        warn(fault)
    if not blind:
        offered("reveal")(session.folder)
    if windowed:
        run(reviewed, duration)
        return
    if wanted:
        warn("There is no display, so this only says what the session holds.")
    _describe(reviewed, as_json)


def _describe(reviewed: Review, as_json: bool) -> None:
    session, notes = reviewed.session, reviewed.annotations
    flags = [event for event in reviewed.events if event.kind == "involuntary"]
    frames, ending = len(reviewed.times_s), session.state
    if as_json:
        analyses = [each.number for each in session.analyses()]
        facts = {"metadata": session.metadata, "frames": frames, "ending": ending}
        facts |= {"gaps": reviewed.gaps, "clock_steps": reviewed.clock_steps}
        print_json({**facts, "analyses": analyses, "flags": flags, "annotations": notes})
        return
    patient = session.metadata.patient or "No patient code"
    say(f"{patient}, {session.metadata.started_at:%d %b %Y %H:%M}")
    say(f"{counted(frames, 'frame')} up to {clock(reviewed.end_s)}, {ending.replace('_', ' ')}")
    lines = [(flag.onset_s, flag.describe()) for flag in flags]
    lines += [(note.onset_s, f"{note.rater}: {note.label} {note.text}") for note in notes]
    lines += [(gap.start_s, gap_words(gap)) for gap in reviewed.gaps]
    lines += [(step.t_s, step_words(step)) for step in reviewed.clock_steps]
    for t_s, words in sorted(lines):
        say(f"{clock(t_s):>8}  {' '.join(words.split())}")


def export(
    folder: Folder,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the files.")],
    deidentify: Annotated[
        bool,
        typer.Option(
            "--deidentify", help="Leave out pictures, points, dates, names and free text."
        ),
    ] = False,
    no_video: Annotated[bool, typer.Option("--no-video", help="Make no teaching video.")] = False,
    start: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Where the teaching video starts.")
    ] = None,
    end: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Where the teaching video ends.")
    ] = None,
    corrected_by: Annotated[
        str | None,
        typer.Option(metavar="RATER", help="Use this rater's points in frames.csv and points.csv."),
    ] = None,
    analysis: Analysis = 1,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Write a session as CSV, ELAN and BIDS files, and as a video for teaching."""
    session = Session(folder, analysis)
    clip_s = None if start is None and end is None else (start or 0.0, inf if end is None else end)
    choices = bundle.Choices(deidentify, corrected_by, clip_s, overwrite)
    offered("reveal")(session.folder)
    with progress_bar("Exporting") as progress:
        done = bundle.export(session, out, choices, None if no_video else _film, progress)
    for warning in done.warnings:
        warn(warning)
    if as_json:
        print_json(done)
        return
    say(f"Wrote {', '.join(done.files)} in {out}")
    if (latest := session.analyses()[-1].number) > analysis:
        say(f"This is analysis {analysis}. `--analysis {latest}` exports the latest.")


def _film(*arguments: Any) -> None:
    """Loads Qt only for a session that has video."""
    try:
        from hemiface.lab.ui.teaching import write_film
    except ImportError as error:
        raise HemifaceError(
            f"The teaching video cannot be drawn ({error}): install that library, "
            "or add --no-video."
        ) from None
    write_film(*arguments)


def import_(
    seeing: options.Seeing,
    video: Annotated[Path, typer.Argument(metavar="VIDEO", readable=False, help="A video file.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "--record", metavar="DIR", help="The session's folder. The patient's if none."
        ),
    ] = None,
    patient: recording.Patient = "",
    day: Annotated[
        datetime | None,
        typer.Option(
            "--date", formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="When it was filmed."
        ),
    ] = None,
    keep_video: Annotated[
        bool | None,
        typer.Option(
            "--video/--no-video", help="Keep its pictures. With --patient, as their consent says."
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Make a session of an existing video."""
    from hemiface.face.analysis.core import Core

    given = day and day.replace(hour=12).astimezone()
    taken_at = given or offered("filmed_at")(video)
    folder = out or new_session_folder(patient, "imported")
    core = Core(seeing.settings, seeing.device)
    with progress_bar("Importing") as progress:
        session = import_video(
            *(video, folder, core, patient),
            taken_at=taken_at,
            mirrored=seeing.mirrored,
            video=keep_video,
            progress=progress,
            note=warn,
        )
    warnings = core.analyzer.last_grade.warnings
    if as_json:
        print_json(
            {"warnings": warnings.codes, "session": printable(folder), "frames": len(session)}
        )
    else:
        for line in warning_lines(warnings):
            say(f"Warning: {line}")
        say(f"The session is in {folder}")


def reanalyze(
    folder: Folder,
    affected: options.Affected = None,
    eye_distance: options.EyeDistance = None,
    face: options.Face = None,
    from_points: Annotated[
        bool, typer.Option("--from-points", help="Keep the stored points; do not track again.")
    ] = False,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
) -> None:
    """Analyse a session again with this version, and keep the result beside the old one."""
    from hemiface.lab.storage.reanalysis import reanalyse

    old, given = Session(folder), options.settings(affected, eye_distance)
    was = old.analysis.settings
    settings = Settings(
        given.affected or was.affected, eye_distance or was.eye_distance_mm, face or was.face
    )
    if face and (from_points or not old.metadata.video):
        raise HemifaceError("Stored points are of one face alone: --face needs the video.")
    with progress_bar("Analysing") as progress:
        new = reanalyse(old, settings, from_points=from_points, cpu=cpu, progress=progress)
    before, after = (sum(e.kind == "involuntary" for e in each.events()) for each in (old, new))
    number = new.analysis.number
    if as_json:
        print_json({"analysis": number, "flags": after, "original_flags": before})
    else:
        say(f"Analysis {number} raised {counted(after, 'flag')}; the original raised {before}.")
        say(f"Add `--analysis {number}` to `hemiface review` or `hemiface export` to see it.")
