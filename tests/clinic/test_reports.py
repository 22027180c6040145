import csv
import json
import re
import shutil
import subprocess
from datetime import UTC, datetime

import pytest
from fhir.resources.R4B.bundle import Bundle
from msgspec.structs import replace

from hemiface.clinic.commands.reading import one_patient
from hemiface.clinic.intake.grade_table import read_grades
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.logic.emotrics import emotrics
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.treatment import parse_treatment
from hemiface.clinic.reports import fhir, redcap
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage.examination import EXAMINATION
from hemiface.clinic.storage.scores import save_rating
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.store.metadata import describe
from hemiface.store.places import patient_folder
from hemiface.store.saving import save
from hemiface.store.writer import SessionWriter
from tests.clinic.made import examination, poses
from tests.clinic.printing import comparison_pdf, course_pdf, examination_pdf
from tests.running import hemiface
from tools.samples.practice_weeks import write_weeks

WEAK = examination(poses(0.3, synkinesis_mm=3), patient="P1", entries=Entries(4))
LATER = examination(poses(0.6), patient="P1", taken_at=datetime(2025, 9, 1, tzinfo=UTC))
UNSEEN = examination(without=["rest"], patient="=cmd|' /C calc'!A0")


def session(folder, made):
    about = describe("examination", made.patient, "made", Settings(), video=False)
    with SessionWriter(folder, about) as writer:
        writer.put(EXAMINATION, made)
    save_rating(folder, made.entries)
    return folder


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("needs poppler-utils")
    return subprocess.run(["pdftotext", "-layout", pdf, "-"], capture_output=True, text=True).stdout


def test_the_table_is_fit_for_redcap():
    text = redcap.table([assessment(each) for each in (LATER, WEAK, UNSEEN)]).decode()
    heading = text.splitlines()[0].split(",")
    weak, unseen, later = csv.DictReader(text.splitlines())
    assert heading[0] == "record_id" and len(set(heading)) == len(heading)
    assert [name for name in heading if not re.fullmatch(r"[a-z][a-z0-9_]{0,25}", name)] == []
    assert weak["redcap_repeat_instance"] != later["redcap_repeat_instance"]
    assert (weak["hb_clinician"], weak["fngs_fold_min"], weak["fngs_fold_max"]) == ("4", "1", "6")
    assert float(weak["brow_raise_left_mm"]) == pytest.approx(3, abs=0.2)
    for part in ("corner", "upper_lip", "lower_lip"):
        wanted = getattr(emotrics(WEAK.take("smile_open").peak), f"{part}_difference_mm")
        assert float(weak[f"smile_{part}_lr_mm"]) == pytest.approx(wanted, abs=0.01)
        assert unseen[f"rest_{part}_lr_mm"] == ""
    assert float(weak["smile_corner_lr_mm"]) < -2
    assert (unseen["hb_estimate"], unseen["sb_composite_min"]) == ("", "")
    assert unseen["record_id"].startswith("'=")


def test_a_fhir_library_accepts_the_bundle():
    bundle = Bundle.model_validate_json(
        fhir.bundle([assessment(e) for e in (WEAK, LATER, UNSEEN)], "urn:x")
    )
    resources = {entry.fullUrl: entry.resource for entry in bundle.entry}
    observations = [r for r in resources.values() if r.get_resource_type() == "Observation"]
    assert {each.status for each in observations} == {"preliminary"}
    assert len({each.subject.reference for each in observations} & set(resources)) == 2
    weak, _, unseen = (each for each in observations if "estimated" in each.code.text)
    assert weak.valueInteger == WEAK.grade.house_brackmann
    assert weak.bodySite.coding[0].code == "7771000"
    assert unseen.valueInteger is None and "resting face" in unseen.dataAbsentReason.text
    assert any(each.valueRange for each in observations if "Sunnybrook" in each.code.text)


def test_a_report_needs_no_display_and_prints_a_name_as_typed(tmp_path):
    name = "<b>Zoë</b> &amp; $x^2$ 山田 Иванова"
    out = tmp_path / "out"
    done = hemiface("report", session(tmp_path / "s", WEAK), "--out", out, "--name", name)
    assert (done.returncode, done.stderr) == (0, "")
    assert {path.name for path in out.iterdir()} == {
        "report.pdf",
        "examinations.csv",
        "data_dictionary.csv",
        "ratings.csv",
        "fhir.json",
    }
    assert all(path.stat().st_mode & 0o077 == 0 for path in out.iterdir())
    text = text_of(out / "report.pdf")
    assert all(word in text for word in name.split())
    assert "Left eye narrows 3.0 mm during pucker" in text and "Not clinically validated" in text
    with pytest.raises(HemifaceError, match="--overwrite"):
        save({out / "report.pdf": b""}, overwrite=False)


def test_a_patients_course_has_visits_treatments_and_practice(tmp_path):
    treated = replace(WEAK, entries=Entries(treatment="Botulinum toxin"))
    for name, made in (("b", treated), ("a", LATER)):
        session(patient_folder("P1") / name, made)
    write_weeks("P1", 3)
    out = tmp_path / "course.pdf"
    done = hemiface(
        "report", "--patient", "p1", "--treatment", "2025-06-02 Gold weight", "--out", out
    )
    assert done.returncode == 0, done.stderr
    text = text_of(out)
    assert re.search(r"14 Mar 2025 +Botulinum toxin\s+2 +2 Jun 2025 +Gold weight", text)
    assert re.search(r"1 Sep 2025 +Left.*Better", text) and "Practice" in text


def test_groups_are_compared_against_a_table_of_grades(tmp_path):
    for group, visits in (("before", (WEAK, LATER)), ("after", (LATER, WEAK))):
        for code, made in zip(("P1", "P2"), visits, strict=True):
            session(tmp_path / group / code, replace(made, patient=code))
    table = tmp_path / "grades.csv"
    table.write_text("Examination;Grade\nbefore/P1;IV\nafter/P1;2\nbefore/P2;3\nafter/P2;ii\n")
    folders = (tmp_path / "before", tmp_path / "after")
    done = hemiface("compare", *folders, "--grades", table, "--out", tmp_path / "out", "--json")
    assert [row["concordant"] for row in json.loads(done.stdout)["table_iii"]] == [True, False]
    assert "1 of 2 patients" in text_of(tmp_path / "out" / "groups.pdf")
    assert "Patients after,published,2" in (tmp_path / "out" / "table_ii.csv").read_text()


def test_every_kind_of_result_has_its_pages(qt, tmp_path):

    central, feeble = examination(poses(mouth=0.1)), examination(poses(0.1, 0.1))
    for pdf, words in (
        (examination_pdf(central, "x" * 200), "emergency"),
        (examination_pdf(feeble), "Not assessable"),
        (examination_pdf(UNSEEN), "resting face is missing"),
        (comparison_pdf(WEAK, LATER), "Left mouth corner"),
        (comparison_pdf(WEAK, UNSEEN), "With no resting face"),
        (comparison_pdf(WEAK, examination({"upper_teeth": {}})), "No verdict"),
        (course_pdf([UNSEEN, feeble, *[WEAK] * 40]), "2 / "),
    ):
        (tmp_path / "one.pdf").write_bytes(pdf)
        assert words in text_of(tmp_path / "one.pdf")


def test_a_session_is_graded_again_for_a_camera_found_to_mirror(tmp_path):
    grade = ExaminationReader(mirrored=True).read(session(tmp_path / "s", WEAK)).examination.grade
    assert (grade.house_brackmann, grade.affected) == (WEAK.grade.house_brackmann, "right")


def test_two_patients_never_share_a_report():
    with pytest.raises(HemifaceError, match="different patients"):
        one_patient([WEAK, replace(LATER, patient="P2")])


@pytest.mark.parametrize("text", ["01/02/2025 toxin", "2025-13-01", "toxin"])
def test_a_date_is_never_guessed(text):
    with pytest.raises(HemifaceError, match="2025-03-14"):
        parse_treatment(text)


def test_a_protocol_that_the_mosaic_network_cannot_grade_is_refused_before_it_starts():
    done = hemiface("exam", "absent.mp4", "--model", "mosaic", "--protocol", "nine_expressions")
    assert done.returncode == 1 and "lacks (snarl, lower_lip)" in done.stderr


def test_a_composite_may_be_typed_in_full_width_digits(tmp_path):
    (table := tmp_path / "grades.csv").write_text(
        "patient,grade,sunnybrook\nA,4,\uff14\uff12\n", "utf-8"
    )
    assert [(row.grade, row.sunnybrook) for row in read_grades(table)] == [(4, 42)]
