"""The visit's page, its letter, the comparison and the filmstrip, on faces made of points."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from hemiface.app.main import run
from hemiface.clinic.intake.files import VisitDraft
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.intake.series import PhotoSeries
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.from_photos import with_shots
from hemiface.clinic.logic.photos import Photo, Shot, with_face
from hemiface.clinic.logic.record import Examination, graded
from hemiface.clinic.storage.examination import visits_of
from hemiface.clinic.storage.scores import read_note, save_rating
from hemiface.clinic.storage.visits import keep_visit
from hemiface.clinic.ui import save_reports
from hemiface.clinic.ui.compare_page import ComparePage
from hemiface.clinic.ui.faces import Filmstrip
from hemiface.clinic.ui.intake import IntakeForm
from hemiface.clinic.ui.letter_page import LetterPage
from hemiface.clinic.ui.record_forms import CorrectionForm
from hemiface.clinic.ui.visit_page import VisitPage, visit_window
from hemiface.face.grading.classifier import default_model
from hemiface.screens.pages import Window
from hemiface.store.patients import add_patient
from hemiface.store.preferences import choose_rater, chosen_rater, load_preferences, remember
from tests.clinic.made import examination, face, poses
from tests.clinic.ui.test_pages import pages

pytestmark = pytest.mark.usefixtures("qt")
LEFT = Qt.MouseButton.LeftButton
MARCH, JUNE = datetime(2025, 3, 14, 9, tzinfo=UTC), datetime(2025, 6, 9, 9, tzinfo=UTC)


def photo(pose, arguments, digest=""):
    """Dark on the patient's right and light on their left."""
    seen = face(arguments)
    width, height = seen.picture_px
    pixels = np.full((height, width, 3), 40, np.uint8)
    pixels[:, width // 2 :] = 220
    shot = Shot(name=pose, pose=pose, picture_px=seen.picture_px, box=(0, 0, width, height))
    shot = replace(with_face(shot, seen), digest=f"{pose}{digest}")
    return Photo(shot, cv2.imencode(".jpg", pixels)[1].tobytes())


def visit(patient, left, when, only=None):
    photos = [photo(m, a, when) for m, a in poses(left).items() if only in (None, m)]
    empty = Examination(taken_at=when, asked=(), takes=(), given_side=patient.affected)
    made = graded(with_shots(empty, [each.shot for each in photos], None), default_model())
    return keep_visit(patient, made, photos)


@pytest.fixture
def shown(qt):
    windows = []

    def show(page):
        windows.append(window := Window(page))
        window.show()
        window.activateWindow()
        assert QTest.qWaitForWindowActive(window, 60_000)
        return page

    yield show
    for window in windows:
        window.close()


@pytest.fixture
def patient():
    choose_rater("Dr Ito")
    return add_patient("A", "left", pictures=True)


def captions(poses):
    return [caption for *_, caption in poses.large.value]


def test_typed_scores_turn_the_poses_beside_the_last_visit_and_are_kept(qt, shown, patient):
    save_rating(visit(patient, 0.3, MARCH), Entries(4, sunnybrook_items={"rest_eye": 1}), "Dr Ito")
    page = shown(VisitPage(patient, visit(patient, 0.7, JUNE)))
    assert page.sheets.grade.score is None and page.sheets.grade.buttons[4].last
    assert page.sheets.sunnybrook["rest_eye"].buttons[1].last
    assert "14 Mar 2025, Dr Ito: House-Brackmann IV" in page.others.text()
    seen = []
    for digit in "3" + "010" + "44444" + "11111":
        seen.append(captions(page.poses))
        QTest.keyClicks(page.focusWidget(), digit)
    assert seen[1] == ["Rest, 14 Mar 2025", "Rest, 9 Jun 2025"]
    assert seen[7] == seen[12] == ["Snarl, 14 Mar 2025", "Snarl, 9 Jun 2025"]
    (rating,) = visits_of("A")[0][-1].ratings
    assert (rating.rater, rating.entries.house_brackmann) == ("Dr Ito", 3)
    assert rating.entries.sunnybrook == 70 and page.sheets.tabs.buttons[0].text().endswith("70")
    page.sheets.sunnybrook["move_snarl"].buttons[4].click()
    assert visits_of("A")[0][-1].ratings[0].entries.sunnybrook is None


def test_the_rater_is_asked_once_and_each_has_their_own_sheet(qt, shown):
    patient = add_patient("A", "left")
    page = shown(VisitPage(patient, visit(patient, 0.3, MARCH)))

    def answer():
        qt.activeModalWidget().name.setText("Dr Ito")
        qt.activeModalWidget().accept()

    QTimer.singleShot(0, answer)
    page.sheets.grade.buttons[4].click()
    assert chosen_rater() == "Dr Ito" and page.sheets.grade.score == 4
    choose_rater("Dr Roy")
    page.rater.changed.emit()
    assert page.sheets.grade.score is None and "Dr Ito: House-Brackmann IV" in page.others.text()
    page.sheets.grade.buttons[5].click()
    ratings = visits_of("A")[0][0].ratings
    assert [(r.rater, r.entries.house_brackmann) for r in ratings] == [("Dr Ito", 4), ("Dr Roy", 5)]


def test_our_estimate_stays_hidden_until_it_is_asked_for_but_never_a_warning(shown, patient):
    remember(score_first=True)
    page = shown(VisitPage(patient, visit(patient, 0.3, MARCH)))
    assert "is hidden" in page.headline.text() and not page.findings.text
    assert "does not close" in page.warnings.text()
    page.sheets.grade.buttons[5].click()
    assert read_note(page.folder).hidden and not page.findings.text
    page.estimate.click()
    assert page.findings.isVisible() and "Our estimate: House-Brackmann" in page.findings.text
    assert visits_of("A")[0][0].ratings[0].is_blind("house_brackmann")
    page.sheets.grade.buttons[4].click()
    assert not visits_of("A")[0][0].ratings[0].is_blind("house_brackmann")


def test_one_photo_is_shown_with_its_measures(shown, patient):
    page = shown(VisitPage(patient, visit(patient, 0.3, MARCH, only="smile_open")))
    (picture,), _ = page.findings.blocks[0].columns
    assert page.findings.isVisible() and picture.caption == "Open smile"
    assert "Commissure excursion" in page.findings.text and "Dental show" in page.findings.text


def test_a_visit_is_scored_with_no_camera_and_moved_to_another_patient(shown, patient):
    other = add_patient("B", "right")
    page = shown(VisitPage(patient))
    assert visits_of("A") == ([], []) and not page.letter.isEnabled()
    page.sheets.grade.buttons[2].click()
    page.day.choose(date(2025, 1, 3))
    assert visits_of("A")[0][0].examination.when == date(2025, 1, 3)
    correction = CorrectionForm(None, patient, visits_of("A")[0][0])
    correction.day.choose(date(2025, 1, 2))
    correction.whose.setCurrentIndex(1)
    correction.accept()
    ((_, _, moved, (rating,)),), _ = visits_of(other.code)
    assert (moved.when, rating.entries.house_brackmann) == (date(2025, 1, 2), 2)


def test_a_visit_whose_only_score_is_taken_back_is_not_kept(shown, patient):
    page = shown(VisitPage(patient))
    for _ in range(2):
        page.sheets.grade.buttons[2].click()
    assert page.may_leave() and visits_of("A") == ([], [])


def test_files_that_are_not_stored_are_scored_for_the_report_alone():
    choose_rater("Dr Ito")
    page = visit_window(ReadExamination(examination(without=["rest"], patient="P1"))).page
    assert page.title.value.startswith("P1  ·  14 Mar 2025") and "Not stored" in page.subtitle.value
    page.sheets.grade.buttons[3].click()
    assert page.examination.entries.house_brackmann == 3 and visits_of("P1") == ([], [])


def test_before_and_after_are_seen_clean_with_lines_and_with_each_half_mirrored(shown, patient):
    visit(patient, 0.3, MARCH), visit(patient, 1.0, JUNE)
    page = shown(ComparePage("A", visits_of("A")[0], 1, 0))
    assert page.subtitle.value.startswith("Better than on 14 Mar 2025")
    assert captions(page.poses) == ["Open smile, 14 Mar 2025", "Open smile, 9 Jun 2025"]
    portrait = page.poses.large.value[0][0]
    assert portrait.flattened(200, "clean") != portrait.flattened(200, "lines")
    page.poses.views.buttons["Mirrored halves"].click()
    assert captions(page.poses)[:2] == ["Right twice, 14 Mar 2025", "Left twice, 14 Mar 2025"]
    for side, grey in (("right", 40), ("left", 220)):
        image = portrait.flattened(200, side)
        greys = [image.pixelColor(x, 120).red() for x in (50, 150)]
        assert greys == pytest.approx([grey, grey], abs=4)


def test_a_comparison_shows_the_faces_and_no_hidden_estimate(shown, patient):
    remember(score_first=True)
    for left, when, grade in ((0.3, MARCH, 4), (1.0, JUNE, 1)):
        save_rating(visit(patient, left, when), Entries(grade), "Dr Ito")
    page = shown(ComparePage("A", visits_of("A")[0], 0, 1))
    assert len(captions(page.poses)) == 2 and "estimated" not in page.changes.text
    assert all(each.examination.hidden for each in visits_of("A")[0])
    page.reveal.click()
    assert "Our estimate: Better" in page.changes.text
    assert not any(each.examination.hidden for each in visits_of("A")[0])


def test_the_filmstrip_shows_one_pose_over_time_and_opens_its_visit(patient):
    folders = [visit(patient, 0.3, MARCH), visit(patient, 1.0, JUNE, only="smile_closed")]
    strip, opened = Filmstrip(), []
    strip.opened.connect(opened.append)
    strip.show_visits(visits_of("A")[0])
    assert strip.faces.value == ("14 Mar 2025", "9 Jun 2025")
    QTest.mouseClick(strip.faces, LEFT, pos=strip.faces.handles()["9 Jun 2025"].toPoint())
    assert opened == folders[1:]
    strip.close()


def test_a_letter_is_one_page_with_the_machine_in_its_appendix(
    shown, patient, tmp_path, monkeypatch
):
    visit(patient, 0.3, MARCH)
    page = shown(VisitPage(patient, visit(patient, 0.7, JUNE)))
    page.sheets.grade.buttons[3].click()
    page.letter.click()
    letter = page.window().page
    assert isinstance(letter, LetterPage)
    letter.heading.setPlainText("Nerve Clinic\n1 High Street")
    letter.addressee.setPlainText("Dr <b>Roy</b>")
    letter.plan.setPlainText("Review in three months.")
    letter.name.setText("Ann Other")
    monkeypatch.setattr(save_reports, "choose_pdf", lambda *_: tmp_path / "letter.pdf")
    letter.save.click()
    first, *appendix = (" ".join(p.split()) for p in pages((tmp_path / "letter.pdf").read_bytes()))
    said = ["Nerve Clinic", "Dr <b>Roy</b>", "Re: Ann Other, A", "scored House-Brackmann III"]
    said += ["Smile excursion is", "14 Mar 2025 9 Jun 2025", "Review in", "sincerely, Dr Ito"]
    assert [words for words in said if words not in first] == []
    for words in ("Sunnybrook, estimated", "Grading Scale 2.0", "symmetry index", "%"):
        assert words not in first and words in " ".join(appendix)
    note = read_note(page.folder)
    assert (note.summary, note.plan) == ("", "Review in three months.")
    assert load_preferences().letterhead.startswith("Nerve Clinic")
    assert not any(b"Ann Other" in p.read_bytes() for p in patient.folder.rglob("*") if p.is_file())


def test_the_command_writes_the_letter_with_every_warning_and_the_injection(patient, tmp_path):
    def hemiface(*arguments):
        return run([*map(str, arguments), "--patient", "A"])

    visit(patient, 0.3, MARCH)
    given = ("--product", "X", "--inject", "left chin 2 (mentalis)", "--batch", "C7")
    hemiface("treat", "--date", "2025-03-14", *given)
    key = visits_of("A")[0][0].examination.treatments[0].key
    hemiface("treat", "--change", key, "--adverse-effect", "=Bruise")
    hemiface("letter", "--out", tmp_path / "l.pdf", "--to", "Dr Roy", "--plan", "Tape it.")
    first = " ".join(pages((tmp_path / "l.pdf").read_bytes())[0].split())
    assert first.count("does not close") == 1 and "Lagophthalmos on the left" in first
    assert "Batch: C7. Adverse effect: =Bruise." in first and "Tape it." in first
    hemiface("report", "--out", tmp_path / "all")
    assert "mentalis,C7,,,'=Bruise" in (tmp_path / "all/treatments.csv").read_text()


def test_a_hundred_photos_are_checked_in_a_grid(qt, patient):
    one, drafts = photo("smile_open", poses()["smile_open"]), []
    for number in range(100):
        draft = VisitDraft(path := Path(f"{number}.jpg"), "photos", {path: None})
        draft.seen = PhotoSeries(draft.paths, [one])
        if number != 60:
            draft.set_day(MARCH.date() + timedelta(number))
        drafts.append(draft)
    form = IntakeForm(None, drafts, patient)
    form.show()
    qt.processEvents()
    in_view = form.grid.visibleRegion()
    assert sum(in_view.contains(at.toPoint()) for at in form.grid.handles().values()) >= 39
    assert form.grid.chosen == 60 and form.rows[60].isVisible() and not form.yes.isEnabled()
    form.rows[60].wanted.click()
    assert form.grid.value[60] == "Left out" and form.yes.isEnabled() and len(form.drafts) == 99
    form.close()
