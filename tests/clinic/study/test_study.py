"""Simulated faces, made of points alone but for one folder of photos."""

import csv
import io
import json
import shutil
from datetime import date
from functools import cache
from itertools import islice
from pathlib import Path
from typing import get_args

import cv2
import pytest
from msgspec.structs import replace

from hemiface.assets import DEMO_CLIP
from hemiface.clinic.intake.adding import add_visits, inspect_drafts
from hemiface.clinic.intake.files import sort_visits
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.record import on_day
from hemiface.clinic.logic.treatment import Treatment, parse_injection
from hemiface.clinic.storage.scores import change_note, read_note, reveal, save_rating
from hemiface.clinic.storage.treatments import save_treatment
from hemiface.clinic.storage.visits import keep_unmeasured, keep_visit
from hemiface.clinic.study.gathering import StudyInputs, gather_study
from hemiface.clinic.study.reading import SourceIndex, sources_in
from hemiface.clinic.study.score_table import ScoreRow, read_scores
from hemiface.clinic.study.table import REASONS, study_tables
from hemiface.clinic.study.validation import validate
from hemiface.errors import HemifaceError
from hemiface.face.grading.estimate import Withheld
from hemiface.live.capture.video import Video
from hemiface.store.patients import Patient, add_patient
from hemiface.store.places import data_folder
from hemiface.vocabulary import Status
from tests.clinic.made import examination, poses
from tests.clinic.test_reports import text_of
from tests.running import face_picture, hemiface

ONSET = date(2025, 1, 3)


@cache
def made(left=1.0, right=1.0, **fields):
    return examination(poses(left, right), **fields)


def visit(patient, seen, day=14, hidden=False):
    folder = keep_visit(patient, replace(seen, taken_at=on_day(date(2025, 3, day))))
    change_note(folder, hidden=hidden)
    return folder


def gathered(*paths, table=None, codes=()):
    problems, rows = [], read_scores(table)[0] if table else ()
    return gather_study(StudyInputs(paths, codes, rows, device="cpu"), problems.append), problems


def tables(visits, **options):
    """The rows, each with "(reason)" in its empty cells, which must all be explained."""
    files = study_tables(visits, {}, **options).values()
    rows, missing, _, dictionary = (
        list(csv.DictReader(io.StringIO(each.decode("utf-8-sig")))) for each in files
    )
    why = {(m["patient"], m["visit_key"], m["column"]): m["reason"] for m in missing}
    assert why.keys() == {(r["patient"], r["visit_key"], k) for r in rows for k in r if not r[k]}
    assert set(why.values()) <= {entry["code"] for entry in dictionary} - {""}
    assert [entry["column"] for entry in dictionary if entry["table"] == "visits"] == list(rows[0])
    return [{k: r[k] or f"({why[r['patient'], r['visit_key'], k]})" for k in r} for r in rows]


def written(path, text):
    path.write_text(text, "utf-8")
    return path


def test_every_reason_of_the_core_has_its_meaning():
    assert {*get_args(Withheld), *get_args(Status)} - {"ok"} <= REASONS.keys()


def test_the_affected_side_holds_for_a_patient_who_has_recovered():
    visit(add_patient("L", "left"), made(0.3))
    visit(patient := add_patient("R", None), made(1, 0.3))
    visit(patient, made(), 20)
    left, right, recovered = tables(gathered()[0])
    assert left["smile_open_affected_mm"] == left["smile_open_left_mm"]
    assert right["smile_open_affected_mm"] == right["smile_open_right_mm"]
    for row in (left, right):
        assert float(row["smile_open_affected_mm"]) < float(row["smile_open_unaffected_mm"]) / 2
    assert (recovered["affected_side"], recovered["affected_side_from"]) == ("right", "inferred")
    assert (recovered["hb_estimate"], recovered["weak_side"]) == ("1", "(side_unknown)")


def test_no_side_is_called_affected_in_doubt():
    visit(add_patient("A", "left"), made(1, 0.3))
    visit(add_patient("B", None, both_sides=True), made(0.3))
    visit(add_patient("C", None), made())
    visit(patient := add_patient("D", None), made(0.3))
    visit(patient, made(1, 0.3), 20)
    reasons = ["(side_in_doubt)", "(both_sides)", "(side_unknown)", *["(side_in_doubt)"] * 2]
    rows = tables(gathered()[0])
    assert [row["brow_raise_affected_mm"] for row in rows] == reasons
    assert all(float(row["brow_raise_left_mm"]) > 0 for row in rows)


def test_each_missing_value_has_its_own_reason():
    patient = add_patient("A", "left")
    visit(patient, made(0.8, without=("snarl",), covered=("smile_open",)), 1)
    visit(patient, made(0.3, without=("rest",)), 2)
    keep_unmeasured(patient, date(2025, 3, 3))
    visit(patient, made(0.8, without=("brow_raise", "eyes_gentle", "eyes_tight")), 4)
    partly, restless, unmeasured, browless = tables(gathered()[0])
    assert (partly["snarl_left_mm"], partly["smile_open_left_mm"]) == ("(not_taken)", "(covered)")
    assert float(partly["smile_open_fissure_left_mm"]) > 0 and partly["warnings"] == "none"
    assert browless["warnings"] == browless["hb_estimate"] == "(too_little_seen)"
    assert restless["hb_estimate"] == restless["pucker_left_mm"] == "(no_rest)"
    assert unmeasured["hb_estimate"] == unmeasured["warnings"] == "(no_pictures)"


def test_days_stand_in_for_dates(tmp_path):
    visit(add_patient("=A", "left", onset=ONSET), made(0.3, source="2025-03-14.mp4"))
    visit(add_patient("B", "left"), made(0.3))
    rows = tables(gathered()[0], dates=False)
    assert {r["patient"]: r["days_from_onset"] for r in rows} == {"'=A": "70", "B": "(no_onset)"}
    assert not any("2025-" in cell for row in rows for cell in row.values())


def test_a_hidden_estimate_stays_hidden_until_it_is_asked_for(tmp_path):
    folder = visit(add_patient("A", None), made(0.0), hidden=True)
    (row,) = tables(gathered()[0])
    assert row["hb_estimate"] == row["smile_open_left_mm"] == "(hidden)"
    assert (row["affected_side"], row["warnings"]) == ("(side_unknown)", "eye_not_closing")
    assert hemiface("study", "--out", tmp_path / "a").returncode == 0 and read_note(folder).hidden
    assert hemiface("study", "--out", tmp_path / "b.csv", "--reveal").returncode == 0
    (row,) = csv.DictReader((tmp_path / "b.csv").read_text().splitlines())
    assert int(row["hb_estimate"]) >= 5 and not read_note(folder).hidden
    assert (tmp_path / "b_missing.csv").stat().st_mode & 0o077 == 0


def test_a_copy_is_one_visit_and_a_damaged_one_is_named(tmp_path):
    folder = visit(patient := add_patient("A", "left"), made(0.3))
    save_rating(shutil.copytree(folder, tmp_path / "copy"), Entries(4), "Ann")
    (visit(patient, made(0.3), 20) / "session.json").write_text("{")
    old = shutil.copytree(Path(__file__).parents[1] / "version-1", tmp_path / "old")
    visits, problems = gathered(tmp_path, codes=["a"])
    assert {each.path for each in visits} == {folder, old} and len(tables(visits)) == 2
    assert next(each for each in visits if each.path == folder).scores[0].rater == "Ann"
    assert len(problems) == 1 and "damaged" in problems[0]


def test_a_record_from_another_computer_is_never_judged_without_what_it_holds(tmp_path):
    visit(add_patient("A", None, both_sides=True, onset=ONSET), made(0.3))
    visit(add_patient("B", "left"), made(0.3))
    toxin = Treatment(
        ONSET, "toxin", product="X", injections=(parse_injection("right forehead 2"),)
    )
    save_treatment("B", toxin)
    assert tables(gathered(codes=["B"])[0])[0]["treated"] == "right_brow"
    visits, problems = gathered((data_folder() / "patients").rename(tmp_path / "theirs"))
    both, treated = tables(visits)
    assert (both["hb_estimate"], both["days_from_onset"]) == ("(both_sides)", "70")
    assert treated["hb_estimate"] == "(unreadable)" and "treatments" in problems[0]


@pytest.mark.parametrize(
    ("file", "given", "patient"),
    [
        ("P01/visit 2/rest.jpg", ".", "P01"),
        ("P01/2025-03-14/rest.jpg", "P01", "P01"),
        ("before/007/rest.jpg", ".", "007"),
        ("videos/P-014 2025-03-14.mp4", ".", "P-014"),
        ("12_week 6.mp4", ".", "12"),
        ("P01/6 months/IMG_0001.mov", "P01", "P01"),
        ("Preston/a/b/c/d/e/clip.mp4", ".", "Preston"),
    ],
)
def test_whose_a_folder_is(tmp_path, file, given, patient):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).touch()
    assert [each.patient for each in sources_in(tmp_path / given, pytest.fail)] == [patient]


def test_a_row_goes_to_its_own_visit_or_to_none(tmp_path):
    for name in ("007/visit 1", "007/visit 2", "8/visit 3"):
        shutil.move(visit(Patient(""), made(0.3), int(name[-1])), tmp_path / "data" / name)
    text = (
        "patient,visit,date,grade\n7,visit 1,,2\n7,,2025-03-02,3\n8,,,4\n"
        "9,visit 3,,5\n7,,,6\n7,,2025-03-09,6\n8,visit 3,,1\n"
    )
    visits, problems = gathered(tmp_path / "data", table=written(tmp_path / "t.csv", text))
    found = [(each.patient.code, [score.value for score in each.scores]) for each in visits]
    assert found == [("007", [2]), ("007", [3]), ("8", [4])]
    words = ("not in this study", "fits 2 visits", "no such visit", "already given")
    assert all(word in problem for word, problem in zip(words, problems, strict=True))


def test_a_rater_in_both_the_record_and_a_table_is_one_rater(tmp_path):
    save_rating(visit(add_patient("A", "left"), made(0.3)), Entries(4), "A. B.")
    visits, problems = gathered(table=written(tmp_path / "t.csv", "patient,HB AB\nA,4"))
    assert (tables(visits)[0]["hb_raters"], problems) == ("1", [])


def test_a_table_does_not_overrule_the_records_side(tmp_path):
    visit(add_patient("A", "left"), made(0.3))
    with pytest.raises(HemifaceError, match=r"line 2.*right here, and left"):
        gathered(table=written(tmp_path / "t.csv", "patient,side\nA,right"))


def test_photos_beside_a_table_and_the_same_photos_in_the_record(tmp_path):
    (folder := tmp_path / "P1" / "baseline").mkdir(parents=True)
    ((picture, _),) = islice(Video.from_file(DEMO_CLIP), 30, 31)
    cv2.imwrite(str(folder / "rest.png"), picture)
    (tmp_path / "P2.mp4").write_text("not a video")
    text = "patient,date,side,onset,grade\nP1,2025-03-14,left,2025-01-03,4\nP2,,,,3"
    visits, problems = gathered(tmp_path, table=written(tmp_path / "t.csv", text))
    photos, broken = tables(visits)
    assert (photos["days_from_onset"], photos["hb_clinician"]) == ("70", "4")
    assert 5 < float(photos["rest_fissure_affected_mm"]) < 15
    assert (broken["hb_estimate"], broken["hb_clinician"], len(problems)) == (
        "(unreadable)",
        "3",
        1,
    )

    (draft,) = inspect_drafts(sort_visits([folder]))
    draft.set_day(date(2025, 3, 14))
    (kept,) = add_visits([draft], add_patient("P1", "left"), video=False).sessions
    assert [each.path for each in gathered(folder, codes=["P1"])[0]] == [kept]


@pytest.fixture
def clinic():
    """Ann agrees with us, blind. Bo is one grade off, and then changes to ours on seeing it."""
    folders = []
    for number, share in enumerate((1.0, 0.7, 0.5, 0.3, 0.2, None)):
        seen = (
            made(share) if share else made(0.3, without=("brow_raise", "eyes_gentle", "eyes_tight"))
        )
        folder = visit(add_patient(f"Zed{number}", "left"), seen, hidden=True)
        ours = seen.grade.house_brackmann or 4
        save_rating(folder, Entries(ours, 50 + number, cheek=2, chin_neck=(3,) * 5), "Ann")
        save_rating(folder, Entries(ours + 1), "Bo")
        if number:
            reveal(folder)
            save_rating(folder, Entries(ours), "Bo")
        folders.append(folder)
    return folders


def test_blind_scores_are_kept_apart_and_withheld_grades_are_counted(clinic):
    blind, sunnybrook, seen = validate(gathered()[0]).sections
    assert (blind.blinding, blind.visits, blind.ours.visits) == ("blind", 6, 5)
    assert (blind.ours.exact.value, blind.ours.within_one.value) == (0.5, 1)
    assert blind.ours.differences.bias.value == -0.5
    assert (blind.among_raters.exact.value, blind.among_raters_shared.visits) == (0, 5)
    assert blind.withheld == {"too_little_seen": 1}
    assert blind.within_one_of_all.value == pytest.approx(5 / 6)
    assert [row[6] for row in blind.confusion] == [0, 0, 0, 1, 1, 0]
    exact = {(pair.first, pair.second): pair.agreement.exact.value for pair in blind.pairs}
    assert exact == {(0, 1): 1, (0, 2): 0, (1, 2): 0}
    assert (seen.blinding, seen.visits, seen.ours) == ("seen", 5, None)  # four with an estimate
    assert sunnybrook.range_width >= 10  # Ann's chin and neck have not narrowed it


def test_the_pdf_names_nobody_and_reveals_nothing(clinic, tmp_path):
    table = written(tmp_path / "t.csv", "patient,HB Cy\nZed0,2\nZed1,2\nZed9,3")
    done = hemiface("validate", "--scores", table, "--out", tmp_path / "v.pdf", "--json")
    assert done.returncode == 1 and "Zed9" in done.stderr and read_note(clinic[0]).hidden
    found = json.loads(done.stdout)
    assert found["left_out"] == 1 and found["sections"][0]["raters"] == 3
    assert (found["sections"][-1]["blinding"], found["sections"][-1]["visits"]) == ("unstated", 1)
    text = text_of(tmp_path / "v.pdf")
    assert "House-Brackmann, scored blind" in text and "no estimate for 1 visit" in text
    for private in ("Zed", "Ann", "Mar 2025", "2025-03", read_note(clinic[0]).key, str(tmp_path)):
        assert private not in text + done.stdout


def test_codes_that_look_like_a_visit_or_a_date_are_different_patients(tmp_path):
    codes = ["20190312", "20200105", "OP-12", "OP-13", "P01"]
    for name in (*codes[:4], "P01/20190312", "20200105 post-op/P01"):
        (tmp_path / "cohort" / name).mkdir(parents=True)
        cv2.imwrite(str(tmp_path / "cohort" / name / "rest.jpg"), face_picture())
    assert hemiface("study", tmp_path / "cohort", "--out", tmp_path / "out").returncode == 0
    with (tmp_path / "out" / "visits.csv").open(encoding="utf-8-sig") as table:
        assert sorted({row["patient"] for row in csv.DictReader(table)}) == codes
    for code in codes[:4]:
        assert {each.patient for each in sources_in(tmp_path / "cohort" / code, print)} == {code}


def test_a_folder_with_one_video_is_named_as_that_visit(tmp_path):
    videos = "P01/visit 1/IMG_1.mov", "P01/visit 2/a.mp4", "P01/visit 2/b.mp4", "P02/visit 1/c.mp4"
    for video in videos:
        (tmp_path / video).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / video).touch()
    index = SourceIndex(list(sources_in(tmp_path, pytest.fail)))

    def named(patient, visit):
        return [s.path.name for s in index.named_by(ScoreRow("", patient, visit, *[None] * 3, ()))]

    assert (named("P01", "visit 1"), named("P02", "Visit 1")) == (["IMG_1.mov"], ["c.mp4"])
    assert named("P01", "visit 2") == named("P03", "visit 1") == []
    assert named("P01", "visit 2/b") == ["b.mp4"]
