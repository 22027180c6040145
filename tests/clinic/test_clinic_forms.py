"""The clinic's forms, in this process, on faces that are made of points."""

from datetime import date

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from hemiface.clinic.history import read_record
from hemiface.clinic.logic.photos import Photo
from hemiface.clinic.logic.treatment import Treatment, parse_injection
from hemiface.clinic.storage.treatments import answers_of, save_treatment, treatments_of
from hemiface.clinic.storage.visits import keep_visit
from hemiface.clinic.ui.photo_editor import PhotoEditor
from hemiface.clinic.ui.record_forms import AnswersForm, PatientForm
from hemiface.clinic.ui.treatment_form import TreatmentForm
from hemiface.store.patients import add_patient, editing, load_patient
from hemiface.store.preferences import remember
from tests.clinic.made import examination
from tests.clinic.test_single_photos import shot

pytestmark = pytest.mark.usefixtures("qt")
LEFT = Qt.MouseButton.LeftButton


def drag(canvas, name, right_px, down_px):
    start = canvas.handles()[name].toPoint()
    QTest.mousePress(canvas, LEFT, pos=start)
    QTest.mouseMove(canvas, start + QPoint(right_px, down_px))
    QTest.mouseRelease(canvas, LEFT, pos=start + QPoint(right_px, down_px))


def test_a_drag_is_finer_when_zoomed_and_can_be_undone(qt):
    editor = PhotoEditor(None, [Photo(shot("rest", roll=15))], 63.0)
    editor.show()
    qt.processEvents()

    def corner_mm():
        return float(editor.table.value[8][2].replace("−", "-"))

    table, rises_mm = editor.table.value, []
    for zoom in (1, 2):
        editor.canvas.zoom(zoom, editor.canvas.handles()["corner_left"])
        drag(editor.canvas, "corner_left", 0, -12)
        rises_mm.append(corner_mm())
        assert editor.shots[0].manual
        editor.undo.click()
        assert editor.table.value == table and not editor.shots[0].manual
    assert rises_mm[0] == pytest.approx(2 * rises_mm[1], abs=0.2) and rises_mm[1] > 1
    editor.canvas.zoom(0.1)
    drag(editor.canvas, "midline_bottom", 10, 0)
    assert editor.shots[0].midline_mm[1] > 2 and corner_mm() < -0.5
    editor.accept()


def test_as_last_time_takes_the_points_and_asks_before_another_product(qt):
    add_patient("A", "left")
    last = Treatment(date(2025, 3, 14), "Toxin", "X", (parse_injection("right forehead 4"),))
    save_treatment("A", last)
    form = TreatmentForm(None, "A")
    assert (form.units.text(), form.product.text(), form.treatment.injections) == ("", "", ())
    QTest.mouseClick(form.chart, LEFT, pos=form.chart.handles()["left chin"].toPoint())
    assert "Type the units first" in form.fault.text()
    form.again.click()
    form.product.setText("Y")
    QTimer.singleShot(0, lambda: qt.activeModalWidget().reject())
    form.accept()
    assert len(treatments_of("A")) == 1
    form.product.setText("X")
    form.accept()
    assert [each.injections for each in treatments_of("A")] == [last.injections] * 2


def test_an_injection_keeps_its_muscle_batch_dilution_injector_and_adverse_effect():
    add_patient("A", "left")
    remember(raters=("Dr Ito",))
    form = TreatmentForm(None, "A")
    form.product.setText("X")
    for site, units in (("left chin", "2"), ("left eye", "1"), ("left chin", "")):
        form.units.setText(units)
        QTest.mouseClick(form.chart, LEFT, pos=form.chart.handles()[site].toPoint())
    QTest.keyClicks(form.muscle, "mentalis")
    form.particulars["batch"].setText("C7241")
    form.accept()
    form = TreatmentForm(None, "A", *treatments_of("A"))
    form.particulars["adverse_effect"].setText("Bruise")
    form.accept()
    (kept,) = treatments_of("A")
    assert [each.muscle for each in kept.injections] == ["mentalis", ""]
    assert (kept.batch, kept.injector, kept.adverse_effect) == ("C7241", "Dr Ito", "Bruise")


def test_a_patient_has_an_onset_a_cause_both_sides_and_questionnaires():
    form = PatientForm(None, add_patient("A", "left"))
    form.sides.buttons["both"].click()
    form.onset.choose(date(2024, 12, 1))
    form.cause.setText("Lyme")
    form.accept()
    saved = load_patient("A")
    assert (saved.affected, saved.both_sides, saved.onset.year, saved.cause) == (
        None,
        True,
        2024,
        "Lyme",
    )
    answers = AnswersForm(None, "A")
    answers.totals["saq"].setText("140")
    answers.accept()
    assert "from 0 to 100" in answers.fault.text() and answers_of("A") == []
    answers.totals["saq"].setText("40,5")
    answers.accept()
    assert read_record(saved).charts[0].lines[0].points == [(date.today(), 40.5, 40.5)]


def test_a_treatment_that_cannot_be_read_is_said_and_no_visit_is_judged_without_it():
    patient = add_patient("A", "left")
    keep_visit(patient, examination())
    key = save_treatment("A", Treatment(date(2025, 1, 1), "Toxin")).key
    with editing("A") as log:
        log.put(f"treatment/{key}", {"day": "soon"})
    record = read_record(patient)
    assert record.visits == [] and "cannot be understood" in record.advice[0]
