"""Whole examinations: through the real window, and through the command."""

import json
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from hemiface.assets import DEMO_CLIP
from hemiface.clinic.logic.protocol import load_protocol
from hemiface.clinic.mode.examination import Examine, ExamMode
from hemiface.clinic.storage.examination import stored
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.ui.reports import visit_report
from hemiface.face.analysis.core import Core
from hemiface.face.analysis.result import Settings
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context
from hemiface.live.sound.speaker import Speaker
from hemiface.screens.paper import pdf
from hemiface.store.patients import add_patient
from hemiface.store.preferences import choose_rater
from hemiface.store.recorder_messages import RECORDER
from hemiface.store.recording import Recording
from hemiface.store.session import Session
from tests.clinic.made import face, poses
from tests.listening import chimes_in
from tests.running import face_picture, hemiface


def click(button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


@pytest.mark.usefixtures("qt", "run_dir", "shared_data")
def test_a_simulated_patient_is_examined_through_the_window(tmp_path):
    from tools.samples.rehearsal import PATIENT, Rehearsal
    from tools.simulate import Scene

    choose_rater("Dr Ito")

    def director(rehearsal):
        window = rehearsal.window
        rehearsal.refuses = {"pucker"}
        yield from rehearsal.until(lambda: window.state.prompt.again)
        assert window.words.value[:2] == (
            "Pucker your lips",
            "That was not seen. Once more, please",
        )
        click(window.skip)
        yield from rehearsal.until(lambda: window.result and window.result.isVisible())
        result = window.result
        assert "pucker not performed" in result.headline.text()
        assert window.width() <= 1366 and window.height() <= 700

        click(result.sheets.grade.buttons[4])
        rehearsal.refuses = set()
        click(result.again)
        strip = result.poses.strip
        QTest.mouseClick(strip, Qt.MouseButton.LeftButton, pos=strip.handles()["Pucker"].toPoint())
        click(result.again)
        yield from rehearsal.until(lambda: not result.isVisible())
        yield from rehearsal.until(lambda: "pucker" in result.examination.done)
        fold, *others = result.sheets.unseen
        for button in (fold.buttons[3], *(row.buttons[0] for row in others)):
            click(button)
        assert re.search(r"Sunnybrook composite, estimated: \d+\n", result.findings.text)
        (tmp_path / "report.pdf").write_bytes(pdf(visit_report(result.read)))

    Rehearsal(PATIENT, tmp_path / "session", Scene((320, 320), face_px=170)).run(director)
    examination = stored(Session(tmp_path / "session"))
    assert len(examination.done) == 9 and examination.grade.affected == PATIENT.side
    assert abs(examination.grade.house_brackmann - PATIENT.grade) <= 1
    assert (examination.entries.house_brackmann, examination.entries.fold) == (4, 3)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_shut_eyes_are_told_by_sound_when_to_open(tmp_path):
    modes, speaker, shapes = {}, Speaker(), poses()
    context = Context(Core(device="cpu"), Settings(), "made", False, print, modes)
    modes[RECORDER] = Recording(tmp_path / "s", "examination", video=False)(context)
    mode = ExamMode(context, Examine(load_protocol(), ends_run=True), speaker)
    heard = []
    for seq in range(400):
        prompt = mode.state().prompt
        seen = face(shapes[prompt.movement if prompt.phase in ("ask", "hold") else "rest"])
        result = context.core.analyzer.step(seen, seq / 5)
        mode.step(Frame(face_picture(), seq, seq / 5, 0), seen, result)
        if mode.state().prompt.phase != prompt.phase:
            heard += [(prompt.movement, chime) for chime in chimes_in(speaker.render(48000 * 3))]
        if mode.done:
            break
    assert mode.close().grade.house_brackmann == 1
    modes[RECORDER].close()
    assert [pose for pose, chime in heard if chime == "open_eyes"] == ["eyes_gentle", "eyes_tight"]
    assert heard[-1][1] == "done"


@pytest.mark.usefixtures("run_dir")
def test_a_picture_of_each_pose_is_kept_with_the_say_so_and_the_estimate_can_be_hidden():
    add_patient("P 1", "left", pictures=True)
    options = ("--headless", "--json", "--duration", 7, "--patient", "P 1", "--score-first")
    result = json.loads(hemiface("exam", DEMO_CLIP, *options, "--affected", "left").stdout)
    assert result["hidden"] and "house_brackmann" not in result
    session = Session(result["session"])
    kept = {photo.shot.pose for photo in photos_of(session.folder) if photo.jpeg}
    assert "rest" in kept and kept == set(stored(session).done) and not session.metadata.video


@pytest.mark.usefixtures("run_dir")
def test_a_video_is_examined_headless_and_kept_without_pictures():
    done = hemiface("exam", DEMO_CLIP, "--headless", "--json", "--duration", 7, "--patient", "P 1")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["house_brackmann"] is None and "open smile missing" in result["reason"]
    session = Session(result["session"])
    assert {path.name for path in session.folder.iterdir()} == {"session.json", "session.sqlite"}
    assert (stored(session).patient, "rest" in stored(session).done) == ("P 1", True)
