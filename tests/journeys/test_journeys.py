"""What each kind of user does, from the caseload, with the mouse alone."""

import csv
import shutil
import subprocess
from dataclasses import replace
from datetime import date, datetime, timedelta
from math import inf

import pytest

from hemiface.assets import DEMO_CLIP
from hemiface.clinic.history import read_history
from hemiface.practice.storage.practice import prescription
from hemiface.store.patients import Patient
from hemiface.store.places import data_folder
from hemiface.store.preferences import choose_rater, remember
from tests.practice.clips import pucker_clip
from tests.running import write_video
from tools.samples.phone_photos import improved, weak_patient, write_visit
from tools.simulate import (
    Droop,
    Function,
    Rest,
    Scene,
    Script,
    Synkinesis,
    blinks,
    examination,
    render,
    truths,
)

pytestmark = pytest.mark.timeout(600)
CODE = "Zq-417"
SCENE = Scene((320, 320), 190, 30)


@pytest.fixture
def patient(shared_data):
    return weak_patient()


def film(path, patient, script, fps):
    every = list(truths(patient, script, SCENE, fps))
    pictures = [render(patient, truth, SCENE) for truth in every]
    write_video(path, pictures, [truth.t_s for truth in every])


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    return subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True).stdout


def assert_private(desk):
    assert len(desk.command_lines) > 2
    assert not [
        line for line in desk.command_lines if CODE[:2].lower() + "_" in line or CODE in line
    ]


def test_add_a_patient_examine_them_and_have_the_pdf(desk, patient):
    poses = ("brow_raise", "eyes_gentle", "smile_open", "pucker")
    film(desk.documents / "poses.mp4", patient, examination(1, poses, hold_s=1.5, rest_s=1), 10)
    with desk:
        desk.add_patient(CODE, patient.side)
        desk.use_video("poses.mp4")
        desk.click("^Examine")
        desk.see("", "ExamWindow")
        desk.see("^Our estimate: House-Brackmann [IV]+", "HomeWindow")
        desk.choose("More", "Save the full report")
        desk.click("^Save$", "QFileDialog")
        desk.see("^The report is saved")
    (pdf,) = desk.documents.glob("*.pdf")
    text = text_of(pdf)
    assert CODE in text and pdf.name.startswith(CODE)
    assert f"{patient.side.capitalize()} side weak (as given)" in text
    assert_private(desk)


def test_set_a_programme_practise_it_and_read_the_trend(desk, shared_data):
    pucker_clip(desk.documents, [(6, 0.0)])
    with desk:
        desk.add_patient(CODE, "left")
        desk.use_video("puckers.mp4")
        desk.click("^Exercise")
        desk.click("^Set the programme")
        desk.click("^Add an exercise")
        desk.click(r"^\[Movement\]")
        desk.click("(?i)pucker")
        desk.click("^Save$", "HomeWindow")
        desk.see("Saved")
        desk.click("Back$")
        desk.click("^Exercise", "HomeWindow")
        desk.see("", "PracticeWindow")
        desk.see("Practice.*of 1 smooth$", "HomeWindow")
        desk.click("^Each exercise")
        desk.see("(?is)pucker.*1 day, last . of 1 smooth")
    assert [each.movement for each in prescription(CODE).exercises] == ["pucker"]
    assert prescription(CODE).affected == "left"
    assert_private(desk)


def test_start_a_bed_acknowledge_an_advisory_and_read_the_handover(desk, patient):
    script = Script(60, (*blinks(1, 60), Droop(22, inf, patient.side, 6)), sway_deg=1.0)
    film(desk.documents / "night.mp4", patient, script, 6)
    with desk:
        desk.add_patient(CODE, patient.side)
        desk.use_video("night.mp4")
        desk.click("^Bedside")
        desk.click("^Start watching")
        desk.see(f"Bed 1 .* {CODE}", "BedWindow")
        desk.see(f"(?i)new.*{patient.side}.*droop|new.*droop.*{patient.side}", "BedWindow")
        desk.click("^Acknowledge")
        desk.click("^Handover")
        desk.see(r"(?i)^\d\d:\d\d .*acknowledged")
        desk.close("BedWindow")
        desk.click("^Stop and close")
        desk.click("Back$", "HomeWindow")
        desk.choose("More", "Stays in a bed")
        desk.see(r"(?i)^\d\d:\d\d .*acknowledged")
    assert_private(desk)


def test_record_annotate_review_and_export_a_session(desk):
    shutil.copy(DEMO_CLIP, desk.documents / "visit.mp4")
    with desk:
        desk.add_patient(CODE, "left")
        desk.use_video("visit.mp4")
        desk.click("^Monitor")
        desk.see("visit.mp4$", "MonitorWindow")
        desk.click("^Record$", "MonitorWindow")
        desk.click("^Record$", "StartForm")
        desk.click("^3  Best", "MonitorWindow")
        desk.see("^Saved: Best effort")
        desk.click("^Stop$")
        desk.see("^Saved in")
        desk.click("Back$")
        desk.click("Recording.*with video", "HomeWindow")
        desk.name_rater("Dr Ito")
        desk.click("Note$", "HomeWindow")
        desk.click(r"^\[Free text")
        desk.type("Tired today")
        desk.click("^Save$")
        desk.click("^Export$", "HomeWindow")
        desk.click("^Choose a folder")
        desk.click("^Choose$", "QFileDialog")
        desk.see("^Exported")
    (out,) = desk.documents.glob("hemiface-export*")
    with (out / "events.csv").open(encoding="utf-8-sig") as file:
        labels = {row["label"] for row in csv.DictReader(file) if row["kind"] == "annotation"}
    assert labels == {"Best effort", "Note"}
    assert any("Tired today" in path.read_text() for path in out.glob("*.eaf"))
    assert_private(desk)


def test_two_visits_phone_photos_show_whether_the_patient_improved(desk, patient):
    # One folder, as from a phone; the counter has started again, so only the dates give the order.
    roll = desk.documents / "Camera"
    write_visit(roll, patient, datetime(2025, 3, 3, 10, 15), first=9071)
    write_visit(roll, improved(patient), datetime(2025, 6, 9, 14, 40), first=1204)
    with desk:
        desk.add_patient(CODE, patient.side)
        desk.add_folder("Camera")
        desk.see("^3 Mar 2025, 10:15: +9 photos")
        desk.click("^Add$", "IntakeForm")
        desk.see("Better than on 3 Mar 2025.*estimate", "HomeWindow")
        desk.click("Back$")
        desk.see("^9 Jun 2025.*Examination")
    visits = [entry.examination for entry in read_history(Patient(CODE))]
    assert [visit.taken_at.date() for visit in visits] == [date(2025, 6, 9), date(2025, 3, 3)]
    assert visits[0].grade.house_brackmann < visits[1].grade.house_brackmann


def test_a_first_visit_from_nine_photos_is_scored_and_has_its_letter_in_few_clicks(desk, patient):
    write_visit(desk.documents, patient, datetime(2025, 3, 3, 10, 15))
    choose_rater("Dr Ito")
    with desk:
        desk.click("^Add a patient")
        desk.see("", "PatientForm")
        desk.type(CODE)
        desk.click(f"^Patient's {patient.side}")
        desk.click("^Add$")
        desk.click("^Add photos")
        desk.click(r"(?i)\.jpg$", "QFileDialog")
        desk.key("ctrl+a")
        desk.click("^Open$")
        desk.click(r"^\[House-Brackmann: IV", "HomeWindow")
        desk.click("^Write the letter")
        desk.click("^Save the letter")
        desk.click("^Save$", "QFileDialog")
        desk.see("^Saved")
    assert desk.clicks == 10
    (pdf,) = desk.documents.glob("*.pdf")
    first_page = text_of(pdf).split("\f")[0]
    assert "Dr Ito" in first_page and "IV" in first_page


def test_follow_a_patient_through_an_injection_and_then_delete_them(desk, patient):
    side, today = patient.side, datetime.now().replace(hour=0, minute=1)
    narrowing = (Synkinesis("eye", "pucker", 4.0), Synkinesis("eye", "smile_open", 3.0))
    first = replace(
        patient, function=Function(0.6, 0.9, 0.8, 0.8, 0.7), rest=Rest(), synkinesis=narrowing
    )
    later = replace(first, function=Function(0.6, 0.9, 0.3, 0.2, 0.7), synkinesis=())
    seen_at = (today.replace(day=1) - timedelta(days=1)).replace(day=12, hour=10, minute=15)
    write_visit(desk.documents / "First", first, seen_at)
    write_visit(desk.documents / "Later", later, today, first=2000)

    remember(score_first=True)
    with desk:
        desk.add_patient(CODE, side, "^Keep one picture")
        desk.add_folder("First")
        desk.see("^Our estimate is hidden", "HomeWindow")
        desk.choose("More", "Poses and points")
        desk.click("^Open smile", "PhotoEditor")
        measured = desk.see("Commissure excursion")[0]
        desk.click("^Zoom in")
        desk.click("^Zoom out")
        desk.drag(f"^<corner_{side}>", 0, -4)
        desk.see("^Open smile, .*manual")
        assert desk.see("Commissure excursion")[0] != measured
        desk.click("^Save$")

        desk.click(r"^\[House-Brackmann: III", "HomeWindow")
        desk.name_rater("Dr Ito")
        for item in ("Eye at rest: Normal", "Cheek at rest: Changed", "Mouth at rest: Normal"):
            desk.click(rf"^\[{item}")
        for pose in ("Brow raise", "Gentle closure", "Open smile", "Snarl", "Pucker"):
            desk.click(rf"^\[{pose}: 4")
            desk.click(rf"^\[Synkinesis in {pose.lower()}: 1")
        desk.see("^Sunnybrook: 70")
        desk.click("^eFACE")
        desk.click("^The rest are normal")
        desk.see("^eFACE: 100")
        desk.click("Back$")
        desk.see("Examination.*Dr Ito.*Grade III$", "HomeWindow")

        desk.choose("Add", "A treatment")
        desk.click(r"^\[When was it given", "TreatmentForm")
        desk.type(f"{seen_at:%d %b %Y}", replacing=True)
        desk.click(r"^\[The product", "TreatmentForm")
        desk.type("Xeomin")
        desk.click(r"^\[Units at")
        desk.type("2.5")
        for site in ("eye", "cheek"):
            desk.click(f"^<{side} {site}>")
        desk.see("^In all 5 units of Xeomin")
        desk.click("^Save$")
        desk.see("Botulinum toxin, 5 units of Xeomin", "HomeWindow")

        desk.add_folder("Later")
        desk.see("On record", "IntakeForm")
        desk.click("^Add$", "IntakeForm")
        desk.see("^Our estimate is hidden", "HomeWindow")
        desk.click("Back$")
        desk.click("^Compare visits", "HomeWindow")
        desk.click("^Show our estimate")
        desk.click("^Show it")
        desk.see(f"^Warning: The smile is lost on the {side}.*injected there")
        desk.see(f"{side.capitalize()} mouth.*weaker")
        desk.click("^Map$")
        desk.choose("More", "Save the full report")
        desk.click("^Save$", "QFileDialog")
        desk.see("^The report is saved")
        desk.click("^Close")
        visit = read_history(Patient(CODE))[-1].examination
        assert visit.manual == ("smile_open",)
        assert [(r.rater, r.is_blind("sunnybrook")) for r in visit.ratings] == [("Dr Ito", True)]

        desk.click("Back$", "HomeWindow")
        desk.choose("More", "Delete the patient")
        desk.see("(?s)9 pictures and the scores of 1 rater.*1 treatment", "DeletionForm")
        desk.click("^Delete everything")
        desk.see("^Caseload$", "HomeWindow")
    (pdf,) = desk.documents.glob(f"{CODE}-comparison-*.pdf")
    text = text_of(pdf)
    days = (today.date() - seen_at.date()).days
    assert f"Cheek: 2.5 units of Xeomin, {days} days before" in " ".join(text.split())
    assert "Open smile, before\n(manual)" in text and "Movement: worse" in text
    assert pdf.read_bytes().count(b"/Subtype /Image") >= 18
    left = [path for path in data_folder().rglob("*") if path.is_file()]
    assert not [path for path in left if CODE.encode() in bytes(path) + path.read_bytes()]
    assert sum(path.stat().st_size for path in left) < 2000  # our preferences, and ids
