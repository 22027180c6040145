"""`hemiface exercise`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.language import current_language, in_language, tr
from hemiface.live.awake import keep_awake
from hemiface.practice import prompts, words
from hemiface.practice.logic.adherence import totals
from hemiface.practice.logic.programme import DRILLS, HOLD_S, REPETITIONS, Programme, plain_exercise
from hemiface.practice.logic.repetition import working_side
from hemiface.practice.mode import PRACTICE, Coaching, PracticeResult, practice_plan
from hemiface.practice.storage.practice import prescription, programme_path
from hemiface.practice.storage.programme_file import find_programme
from hemiface.practice.storage.step_media import media_folder, missing_media
from hemiface.practice.ui.terminal import PracticeView
from hemiface.practice.words import TITLES, done_count, smooth_count
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import print_json, say, warn
from hemiface.screens.cli.running import Live, run_live
from hemiface.screens.display import has_display
from hemiface.store.recorder_messages import RECORDER
from hemiface.store.recording import plan_recording

WINDOW = "hemiface.practice.ui.window:PracticeWindow"


def exercise(
    live: Live,
    source: options.Source = "0",
    programme: Annotated[
        str | None,
        typer.Option(
            "--programme",
            "--program",
            metavar="FILE",
            help="A programme, or returning, synkinesis or flaccid. By default, the patient's own.",
        ),
    ] = None,
    movement: Annotated[
        str | None,
        typer.Option("--movement", metavar="NAME", help="Practise this alone, such as pucker."),
    ] = None,
    repetitions: Annotated[
        int | None, typer.Option("--repetitions", metavar="N", help="Of --movement; 5 by default.")
    ] = None,
    hold: Annotated[
        float | None, typer.Option("--hold", metavar="SECONDS", help="Of --movement; 5 by default.")
    ] = None,
    drawn: Annotated[bool, typer.Option("--drawn", help="Start with the drawn face.")] = False,
) -> None:
    """Coach a patient through small, even movements. Practice is kept, without video."""
    chosen = _choose(programme, movement, repetitions, hold, live.patient)
    chosen = replace(chosen, drawn_face=drawn or chosen.drawn_face)
    file = Path(os.path.expanduser(programme)) if programme else programme_path(live.patient)  # noqa: PTH111
    for sentence in missing_media(chosen, file):
        warn(sentence)
    plan = practice_plan(
        live.plan(source, every_frame=True),
        plan_recording("practice", live.record, live.no_video, live.patient, always=True),
        Coaching(chosen, linger=not live.headless and has_display()),
    )
    view = partial(PracticeView, chosen, say)
    with keep_awake():  # Nobody touches the computer while they practise.
        summary = run_live(
            plan, live.headless, live.as_json, WINDOW, chosen, media_folder(file), view=view
        )
    _report(summary.modes[PRACTICE], summary.modes[RECORDER].folder, live.as_json)
    if chosen.exercises and not summary.measured:
        warn(tr("No face was measured: face the camera, in good light."))
    if not live.as_json and (folder := summary.modes[RECORDER].folder):
        say(tr("The session is in {folder}").format(folder=folder))
    recording.fail_if_cut_short(summary)


def _choose(
    name: str | None, movement: str | None, count: int | None, hold_s: float | None, patient: str
) -> Programme:
    if movement is None:
        if count is not None or hold_s is not None:
            raise HemifaceError("--repetitions and --hold go with --movement: give that too.")
        if found := find_programme(name) if name else prescription(patient):
            return found
        raise HemifaceError(
            "No exercises have been prescribed: set them with `hemiface programme`, or give "
            "--programme or --movement."
        )
    if name is not None:
        raise HemifaceError("--programme and --movement both say what to practise: give one.")
    drill = next((d for d in DRILLS if d == movement.lower().replace("-", "_")), None)
    if drill is None:
        raise HemifaceError(f"{movement!r} is not an exercise: choose from {', '.join(DRILLS)}.")
    for option, value, (low, high) in (
        ("repetitions", count, REPETITIONS),
        ("hold", hold_s, HOLD_S),
    ):
        if value is not None and not low <= value <= high:
            raise HemifaceError(f"--{option} cannot be {value:g}: give {low:g} to {high:g}.")
    usual = plain_exercise(drill)
    single = plain_exercise(drill, count or usual.repetitions, hold_s or usual.hold_s)
    return Programme(TITLES[drill], (single,))


def _report(result: PracticeResult, folder: str, as_json: bool) -> None:
    made, (done, prescribed) = result.repetitions, totals(result.parts)
    if result.silence:
        warn(result.silence if current_language() == "en" else tr("No sound"))
    if result.flaccid:
        warn(" ".join(f"{tr(sentence)}." for sentence in words.FLACCID))
    if side := working_side(made):
        warn(f"{tr(prompts.DOING_THE_WORK[side])}. {tr(prompts.TELL_THERAPIST)}.")
    if as_json:
        with in_language("en"):
            summary = _summary(result)
        counts = {"done": done, "prescribed": prescribed, "parts": result.parts}
        print_json({"repetitions": made, "summary": summary, **counts, "session": folder})
        return
    if current_language() == "en":  # these lines are the therapist's
        for number, repetition in enumerate(made, 1):
            say(f"{number}. {words.describe(repetition)}")
    say(_summary(result) if done else tr("No repetition was made."))
    if result.standing and result.standing.measured:
        say(prompts.standing_sentence(result.standing))


def _summary(result: PracticeResult) -> str:
    """Of a whole programme, it also says how much was done."""
    made, (done, prescribed) = result.repetitions, totals(result.parts)
    smooth = smooth_count(sum(each.clean for each in made), len(made))
    if all(part.timed for part in result.parts):
        return done_count(done, prescribed)
    whole = done == prescribed or len(result.parts) == 1
    return smooth if whole else f"{smooth}; {done_count(done, prescribed)}"
