"""`hemiface exam`."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from hemiface.assets import DEMO_CLIP
from hemiface.bus.client import Client
from hemiface.clinic.commands import reading
from hemiface.clinic.intake import dates
from hemiface.clinic.logic.protocol import Protocol, load_protocol, protocol_file
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.mode.examination import Examine
from hemiface.clinic.mode.messages import EXAM, ExamState
from hemiface.clinic.mode.pose_pictures import PosePictures
from hemiface.clinic.mode.prompts import said
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage.examination import stored
from hemiface.clinic.storage.scores import read_note
from hemiface.errors import HemifaceError
from hemiface.face.grading.classifier import MosaicModel, open_classifier
from hemiface.face.grading.mosaic import POSES
from hemiface.live.capture.devices import is_live
from hemiface.live.modes import ModeFactories
from hemiface.live.plan import Plan, Summary
from hemiface.live.run import LiveRun
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import print_json, say, warn
from hemiface.screens.cli.running import POLL_S, Live, caught_signals, run_live
from hemiface.screens.cli.screen import NO_DISPLAY
from hemiface.screens.display import has_display
from hemiface.store.patients import load_patient
from hemiface.store.preferences import load_preferences
from hemiface.store.recording import plan_recording
from hemiface.store.saving import save
from hemiface.store.session import Session

WINDOW = "hemiface.clinic.ui.exam.window:ExamWindow"


def exam(
    live: Live,
    source: options.Source = "0",
    protocol: Annotated[
        str, typer.Option(metavar="NAME", help="nine_poses, nine_expressions, or your own file.")
    ] = "nine_poses",
    save_protocol: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Only write the protocol to this file, to edit it."),
    ] = None,
    model: reading.Model = None,
    score_first: reading.ScoreFirst = False,
) -> None:
    """Lead a patient through the poses, and grade them. The session has no video unless you
    add --record."""
    poses = load_protocol(protocol)
    if save_protocol:
        if save_protocol.exists():
            raise HemifaceError(f"{save_protocol} exists: choose another name.")
        save({save_protocol: protocol_file(protocol).read_bytes()}, overwrite=False)
        warn(f"Edit {save_protocol}, and give it as --protocol.")
        return
    if model:  # refused before the camera opens and a session is begun
        _check_model(model, poses)
    windowed = not live.headless and has_display()
    if not live.headless and not windowed:
        warn(NO_DISPLAY)
    keep = plan_recording(
        "examination", live.record, live.no_video, reading.short(live.patient), always=True
    )
    examine = _dated(Examine(poses, model, is_live(source), ends_run=not windowed), source)
    keep = replace(
        keep, taken_at=examine.taken_at, hidden=score_first or load_preferences().score_first
    )
    assert keep.folder
    pictured = load_patient(keep.patient).pictures and not live.no_video
    modes: ModeFactories = (keep, PosePictures, examine) if pictured else (keep, examine)
    plan = live.plan(source, modes=modes, every_frame=True)
    if windowed:
        summary = run_live(plan, False, live.as_json, WINDOW, poses, keep.folder)
    else:
        summary = _in_terminal(plan, poses, warn if live.as_json else say)
    # The stored examination has the clinician's entries; the one in the summary survives a full
    # disk.
    examination = stored(Session(keep.folder)) or summary.modes[EXAM]
    session = summary.modes["recorder"].folder
    if read_note(keep.folder).hidden:
        _print_hidden(examination, session, live.as_json)
    else:
        reading.print_examination(examination, live.as_json, session=session)
    if not live.as_json:
        recording.say_saved(summary)
    recording.fail_if_cut_short(summary)


def _print_hidden(examination: Examination, session: str, as_json: bool) -> None:
    each = assessment(examination)
    if as_json:
        print_json(
            {"warnings": each.warnings, "advice": each.advice, "hidden": True, "session": session}
        )
        return
    for line in each.advice:
        say(f"Warning: {line}")
    say(
        "Our estimate is hidden: `hemiface score` takes your scores, and `hemiface grade` shows it."
    )


def _check_model(model: Path, protocol: Protocol) -> None:
    lacking = [pose for pose in POSES if pose not in protocol.movements]
    if isinstance(open_classifier(model), MosaicModel) and lacking:
        raise HemifaceError(
            f"The mosaic network needs poses that this protocol lacks ({', '.join(lacking)}): "
            "use the protocol nine_poses, or the model on measures."
        )


def _dated(examine: Examine, source: str) -> Examine:
    """Dates a video by the day on which it was filmed. The demo counts as a camera, so it is dated
    now."""
    if examine.live or (video := Path(source)) == DEMO_CLIP:
        return examine
    taken_at, notes, _ = dates.dating(video, video=True)
    return replace(examine, taken_at=taken_at, notes=notes)


def _in_terminal(plan: Plan, protocol: Protocol, tell: Callable[[str], None]) -> Summary:
    """Prints each prompt, for someone to read out."""
    printed: tuple[str, ...] = ()
    with (
        LiveRun(plan) as live,
        closing(Client(live.address)) as client,
        caught_signals() as signals,
    ):
        while (summary := live.poll(POLL_S)) is None:
            if signals:
                live.stop()
            client.poll()
            if state := client.mode(EXAM, ExamState):
                prompt = ". ".join(filter(None, said(state.prompt, protocol)))
                lines = (state.sound, prompt, state.prompt.advice)
                for line in lines:
                    if line and line not in printed:
                        tell(line)
                printed = lines
    return summary
