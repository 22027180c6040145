"""One simulated patient, in one room, by every route to a grade. They should all say the same."""

import tempfile
from collections import deque
from dataclasses import replace
from functools import partial
from itertools import count, cycle
from pathlib import Path

import numpy as np

from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.logic.guide import Guide
from hemiface.clinic.logic.protocol import load_protocol
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.estimate import Grade
from hemiface.face.grading.mosaic import POSES
from hemiface.live.capture.frame import Frame
from hemiface.store.metadata import describe
from hemiface.store.writer import SessionWriter
from hemiface.tracking.face import Face
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.evaluate.visits import count_row, of_faces, of_takes, of_trace, share_row
from tools.parts import some
from tools.simulate import Move, Script, draw_scene, examination
from tools.simulate.families import Split
from tools.train import cohort

_FPS = 12
_SAME_FRAMES = ("live", "video", "session")


def live_and_stored(trace: filmed.Trace) -> tuple[Grade, Grade]:
    """What the monitor shows last, and what `grade` then makes of its recording."""
    analyzer, picture = Analyzer(), np.zeros((2, 2, 3), np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        metadata = describe("monitor", "", "simulated", Settings(), mirrored=False, video=False)
        with SessionWriter(Path(folder), metadata) as writer:
            for seq, (t_s, face) in enumerate(trace):
                result = analyzer.step(face, t_s)
                writer.add(Frame(picture, seq, t_s, t_s), face, result)
        return result.grade, ExaminationReader(device="cpu").read(Path(folder)).examination.grade


def guided(trace: filmed.Trace, script: Script) -> Grade:
    """The patient rests, and makes each movement when it is asked for."""
    moves = {act.movement: act for act in script.acts if isinstance(act, Move)}
    first_s = min(move.start_s for move in moves.values())
    resting = [face for t_s, face in trace if t_s < first_s]
    idle, playing = cycle(resting + resting[::-1]), deque[Face | None]()
    analyzer, guide = Analyzer(), Guide(load_protocol())
    for number in count():
        if guide.prompt.phase == "finished":
            break
        if guide.prompt.phase == "ask" and not playing:
            move = moves[guide.prompt.movement]
            playing.extend(
                face for t_s, face in trace if move.start_s - 1 <= t_s < move.end_s + 0.3
            )
        analyzer.step(playing.popleft() if playing else next(idle), number / _FPS)
        guide.step(analyzer.account)
    return of_takes(guide.takes.values()).grade


def grades(split: Split, number: int) -> dict[str, Grade]:
    patient, scene = cohort.patient(number, split), draw_scene(number, (480, 480), face_px=230)
    script = examination(number)
    trace = filmed.video(patient, script, scene, _FPS)
    live, stored = live_and_stored(trace)
    shots = [(pose, replace(scene, seed=scene.seed + n)) for n, pose in enumerate(POSES)]
    return {
        "live": live,
        "guided": guided(trace, script),
        "video": of_trace(trace).grade,
        "photos": of_faces(cohort.tracked(patient, shots)).grade,
        "session": stored,
    }


def run(split: Split = "test", number: int = 40) -> list[Row]:
    patients = filmed.on_every_core(partial(grades, split), range(some(number)))

    def agree(field: str) -> list[bool]:
        return [len({getattr(g, field) for g in each.values()}) == 1 for each in patients]

    given = [[g.house_brackmann for g in each.values() if g.house_brackmann] for each in patients]
    identical = [len({each[route] for route in _SAME_FRAMES}) == 1 for each in patients]
    return [
        share_row("The same side", agree("affected"), 1.0),
        share_row("The same warnings", agree("warnings"), 1.0),
        share_row("The same grade, or none by every route", agree("house_brackmann"), 0.9),
        count_row("Grades two apart", sum(max(each) - min(each) > 1 for each in given if each)),
        share_row("Identical from identical frames: live, video, session", identical, 1.0),
    ]
