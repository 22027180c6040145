"""What each kind of user does, from the start screen, with the mouse alone."""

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
        desk.see("Examination.*Estimated [IV]+$", "HomeWindow")
        desk.click("^Save PDF")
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
        desk.click("^Add$", "ProgrammeForm")
        desk.click(r"^\[Movement\]")
        desk.click("(?i)pucker")
        desk.click("^Save", "ProgrammeForm")
        desk.see("Saved")
        desk.click("^Close$", "ProgrammeForm")
        desk.click("^Exercise", "HomeWindow")
        desk.see("", "PracticeWindow")
        desk.see("Practice.*of 1 smooth$", "HomeWindow")
        desk.click("^Trend of each exercise")
        desk.see("(?is)pucker.*1 day, last . of 1 smooth", "ProgressWindow")
        desk.click("^Close$")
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
        desk.click("^Sessions and progress", "HomeWindow")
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
        desk.see("Recording.*with video", "HomeWindow")
        desk.click("^Review")
        desk.click("Note$", "ReviewWindow")
        desk.click(r"^\[Free text")
        desk.type("Tired today")
        desk.click("^Save$")
        desk.click("^Close$", "ReviewWindow")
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
        desk.click("^Add a folder")
        desk.click("^Camera$", "QFileDialog")
        desk.click("^(Choose|Open)$")
        desk.see("^3 Mar 2025, 10:15: +9 photos")
        desk.click("^Add$", "IntakeForm")
        desk.see("Better than on 3 Mar 2025.*estimated", "HomeWindow")
        desk.click("^Back")
        desk.see("^9 Jun 2025.*Examination")
    visits = [entry.examination for entry in read_history(Patient(CODE))]
    assert [visit.taken_at.date() for visit in visits] == [date(2025, 6, 9), date(2025, 3, 3)]
    assert visits[0].grade.house_brackmann < visits[1].grade.house_brackmann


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

    def add(folder):
        desk.click("^Add a folder", "HomeWindow")
        desk.click(f"^{folder}$", "QFileDialog")
        desk.click("^(Choose|Open)$")
        desk.see("'Rest', 'Brow raise', 'Closed smile', 'Open smile'", "IntakeForm")

    with desk:
        desk.add_patient(CODE, side, "^Keep one picture")
        add("First")
        desk.click("^Hide our estimate")
        desk.click("^Poses and points")
        desk.click("^Open smile", "PhotoEditor")
        measured = desk.see("Commissure excursion")[0]
        desk.click("^Zoom in")
        desk.click("^Zoom out")
        desk.drag(f"^<corner_{side}>", 0, -4)
        desk.see("^Open smile, .*manual")
        assert desk.see("Commissure excursion")[0] != measured
        desk.click("^Save$")
        desk.click("^Add$", "IntakeForm")

        desk.see("Examination.*manual, Not scored$", "HomeWindow")
        desk.click("^Score$")
        desk.click("^Add a rater", "ScoresForm")
        desk.click(r"^\[The rater's name", "RaterForm")
        desk.type("Dr Ito")
        desk.click("^Add$")
        desk.click("^III$", "ScoresForm")
        desk.click("^Sunnybrook…")
        for item in ("Eye at rest: Normal", "Cheek at rest: Changed", "Mouth at rest: Normal"):
            desk.click(rf"^\[{item}", "SunnybrookSheet")
        for pose in ("Brow raise", "Gentle closure", "Open smile", "Snarl", "Pucker"):
            desk.click(rf"^\[{pose}: 4")
            desk.click(rf"^\[Synkinesis in {pose.lower()}: 1")
        desk.see("composite 70")
        desk.click("^Save$")
        desk.click("^eFACE…", "ScoresForm")
        desk.click(r"^\[Ocular synkinesis", "EfaceSheet")
        desk.click("^The rest are normal")
        desk.see("total 97")
        desk.click("^Save$")
        desk.click("^Save$", "ScoresForm")
        desk.see("Examination.*Dr Ito.*Grade III$", "HomeWindow")

        desk.click("^Add a treatment")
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

        add("Later")
        desk.see("On record")
        desk.click("^Hide our estimate")
        desk.click("^Add$", "IntakeForm")
        desk.click("^Compare visits", "HomeWindow")
        desk.see(f"^Warning: The smile is lost on the {side}.*injected there")
        desk.see(f"'{side.capitalize()} mouth'.*weaker'")
        desk.click("^Photos$")
        desk.click("^Movement map")
        desk.click("^Summary")
        desk.click("^Copy", "SummaryForm")
        desk.click("^Save$")
        desk.click("^Save the report", "HomeWindow")
        desk.click("^Save$", "QFileDialog")
        desk.see("^The report is saved")
        desk.click("^Close")
        visit = read_history(Patient(CODE))[-1].examination
        assert visit.manual == ("smile_open",)
        assert [(r.rater, r.is_blind("sunnybrook")) for r in visit.ratings] == [("Dr Ito", True)]

        desk.click("^Back", "HomeWindow")
        desk.click("^Delete the patient")
        desk.see("(?s)9 pictures and the scores of 1 rater.*1 treatment", "DeletionForm")
        desk.click("^Delete everything")
        desk.see("^3   Start( with the demo)?$", "HomeWindow")
    (pdf,) = desk.documents.glob(f"{CODE}-comparison-*.pdf")
    text = text_of(pdf)
    days = (today.date() - seen_at.date()).days
    assert f"Cheek: 2.5 units of Xeomin, {days} days before" in " ".join(text.split())
    assert "Open smile, before (manual)" in text and "a change for the worse" in text
    assert pdf.read_bytes().count(b"/Subtype /Image") >= 18
    left = [path for path in data_folder().rglob("*") if path.is_file()]
    assert [path.name for path in left] == ["preferences.json"]
    assert CODE not in left[0].read_text()
