"""The therapist's form and trend."""

import numpy as np
import pytest
from PIL import ExifTags, Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from hemiface.live.plan import Plan
from hemiface.practice.logic.programme import Programme, Step, plain_exercise
from hemiface.practice.storage.practice import prescription, programme_path
from hemiface.practice.storage.programme_file import starter
from hemiface.practice.storage.step_media import media_folder
from hemiface.screens.pages import Window
from hemiface.store.patients import add_patient
from hemiface.store.places import find_sessions, patient_folder
from tests.practice.clips import pucker_clip
from tests.running import until, write_video
from tools.samples.practice_weeks import programme, write_weeks

PUCKER = Programme("Own", (plain_exercise("pucker"),), "left")


@pytest.fixture
def open_form(qt):
    from hemiface.practice.ui.form import ProgrammePage

    forms = []

    def opened(present, camera=None):
        forms.append(Window(ProgrammePage(programme_path("P1"), present, "P1", camera)))
        forms[-1].show()
        return forms[-1].page

    yield opened
    for form in forms:
        form.hide()


def wait(qt, condition):
    return until(lambda: (qt.processEvents(), condition())[1])


def type_in(field, text):
    field.box.selectAll()
    QTest.keyClicks(field.box, text)
    QTest.keyClick(field.box, Qt.Key.Key_Return)


def test_a_starter_is_fitted_and_saved_as_a_prescription(open_form):
    form = open_form(None)
    assert "no drills" in form.notice.value[0]
    form.starters.activated.emit(2)
    form.side.choose("right")
    form.list.setCurrentRow(1)
    type_in(form.fields.ceiling, "1")
    form.save.click()
    assert "Exercise 2: the ceiling must be above" in form.notice.value[0]
    assert prescription("P1") is None

    type_in(form.fields.ceiling, "2,5")
    form.up.click()
    form.list.setCurrentRow(3)
    form.remove.click()
    form.save.click()
    assert form.notice.value[0] == "Saved. P1 practises this from now on."
    saved = prescription("p1")
    assert (saved.name, saved.affected, saved.prescribed) == ("Synkinesis", "right", True)
    assert (saved.exercises[0].movement, saved.exercises[0].ceiling_mm) == ("pucker", 2.5)
    assert saved.exercises[1:] == starter("synkinesis").exercises[0:3:2]


def test_a_step_takes_the_therapists_words_and_a_picture_without_its_tags(
    open_form, tmp_path, monkeypatch
):
    tags = Image.Exif()
    tags[ExifTags.Base.Artist] = "Zelda"
    Image.new("RGB", (2000, 1000), "blue").save(tmp_path / "mine.jpg", exif=tags)
    monkeypatch.setattr(
        "hemiface.practice.ui.fields.choose_media", lambda *_, **__: [tmp_path / "mine.jpg"]
    )
    form = open_form(PUCKER)
    form.add_step.click()
    form.step_fields.words.setPlainText("Warm your hands.\nThen <b>circles</b>")
    form.step_fields.choose.click()
    form.up.click()
    form.times.choose(3)
    form.send.click()
    assert "clinic's number" in form.notice.value[0]
    form.save.click()
    saved = prescription("P1")
    step, exercise = saved.items
    assert (step.words, saved.times_a_day) == ("Warm your hands.\nThen <b>circles</b>", 3)
    assert exercise == PUCKER.exercises[0]
    kept = media_folder(programme_path("P1")) / step.media
    assert Image.open(kept).size == (1280, 640) and b"Zelda" not in kept.read_bytes()


def test_a_steps_clip_plays_again_and_again_and_a_broken_one_leaves_the_words(qt, tmp_path):
    from hemiface.practice.ui.step_panel import StepPanel

    write_video(
        tmp_path / "clip.mp4", [np.full((64, 64, 3), level, np.uint8) for level in (0, 250)]
    )
    (tmp_path / "broken.mp4").write_bytes(b"no clip")
    panel = StepPanel(tmp_path)
    panel.show()
    panel.follow(Step("stretch", media="clip.mp4"), 30, 0.5)
    for bright in (False, True, False):
        wait(qt, lambda bright=bright: (panel.media.image.pixelColor(9, 9).red() > 128) == bright)
    panel.follow(Step("stretch", words="Gently", media="broken.mp4"), 30, 0.5)
    assert not panel.media.isVisible() and panel.words.value == "Gently"
    panel.close()


@pytest.mark.parametrize("corrected", [False, True])
def test_a_programme_for_the_other_side_is_asked_about_in_the_form(qt, open_form, corrected):
    add_patient("P1", "right")
    form, asked = open_form(PUCKER), []

    def answer():
        question = qt.activeModalWidget()
        asked.append(question.yes.text())
        (question.yes if corrected else question.no).click()

    QTimer.singleShot(0, answer)
    form.save.click()
    saved = prescription("P1")
    assert asked == ["Make it right"]
    assert (saved and saved.affected) == ("right" if corrected else None)


def test_a_suggestion_changes_nothing_until_it_is_used(qt, open_form):
    from hemiface.practice.ui.progress import ProgressPage

    write_weeks("P1", 3)
    window, form = ProgressPage(patient_folder("P1")), open_form(programme())
    form.list.setCurrentRow(1)
    wait(qt, lambda: window.trends and form.use.isVisible())
    assert window.days.item(0, 0).text() == "Sun 13 Sep 2026:  11 of 11 done"
    window.exercises.setCurrentRow(1)
    assert window.exercises.count() == 3 and len(window.figure.axes) == 4
    assert form.programme == programme()
    form.use.click()
    assert form.programme.exercises[0].quiet_eye_mm == window.trends[0].suggestions[0].next_mm


def test_with_no_source_no_trial_is_offered(open_form):
    form = open_form(PUCKER, Plan(""))
    form.try_out.click()
    assert form.trial is None
    assert "choose a camera" in form.advice.value[0]


def test_targets_are_set_from_the_good_trials(qt, open_form, run_dir, shared_data, tmp_path):
    form = open_form(PUCKER, Plan(str(pucker_clip(tmp_path, [(1, 2.0), (1, 4.5), (1, 2.0)]))))
    form.try_out.click()
    wait(qt, form.isEnabled)
    (exercise,) = form.programme.exercises
    assert exercise.floor_mm < 3.5 < exercise.ceiling_mm, form.notice.value
    assert exercise.quiet_eye_mm == pytest.approx(2, abs=0.7)
    assert not find_sessions(patient_folder("P1").parent)
