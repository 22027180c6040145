"""Rest is an input of a session, so that reading it back gives the live answer."""

import pytest

from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.store.recorder_messages import Start
from tests.face.account.telling import CLOSURE, PAUSE, REST, SMILE, held
from tests.faces import story
from tests.store.made import Run, replay

PALSY = [{"brow": (3, 9)}, {"eye": (6, 20)}, {"smile": (4, 9)}]


def test_a_session_in_which_rest_was_retaken_is_graded_as_it_was_live(tmp_path):
    run, later = Run(tmp_path / "session", video=False), [{"brow": (6, 9)}, CLOSURE, SMILE]
    beats = REST, *held(*PALSY), (2, {}), *held(*later)
    for seq, (t_s, face) in enumerate(story(*beats, fps=10)):
        if seq == 95:
            run.core.retake_rest()
        run.step(seq, t_s, face)
    live = run.results[-1].grade
    assert run.results[90].grade.house_brackmann > live.house_brackmann
    assert ExaminationReader(device="cpu").read(run.end().folder).examination.grade == live


def test_record_pressed_during_a_movement_keeps_rest():
    run = Run(None)
    for seq, (t_s, face) in enumerate(story(REST, (6, {"brow": (8, 8)}), PAUSE, fps=10)):
        if seq == 25:
            run.command(Start(patient="P-1", affected="left", video=False))
        run.step(seq, t_s, face)
    assert run.results[75].left.brow_mm == pytest.approx(8, abs=0.4)
    session = run.end()
    assert [event.label for event in replay(session)] == ["brow_raise"] * 2
    assert ExaminationReader(device="cpu").read(session.folder).examination.take("brow_raise")
