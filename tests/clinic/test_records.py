"""A patient's record, through the commands, from simulated photos and the real tracker."""

import csv
import json
import shlex
import shutil
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from fhir.resources.R4B.bundle import Bundle

from hemiface.app import main
from hemiface.bedside.storage.stay import BedFolder, end_stay
from hemiface.clinic.intake.files import sort_visits
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.photos import posed
from hemiface.clinic.storage.examination import visits_of
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.storage.scores import save_rating
from hemiface.errors import HemifaceError
from hemiface.face.analysis.core import Core
from hemiface.face.analysis.result import Settings
from hemiface.live.modes import Context
from hemiface.practice.storage.practice import prescription
from hemiface.store.holdings import using
from hemiface.store.patients import Patient, list_patients
from hemiface.store.places import data_folder, patient_folder
from hemiface.store.recording import Recording
from hemiface.store.scales import kept_scale
from tests.clinic.test_reports import text_of
from tests.running import face_picture, write_video


@pytest.fixture
def cases(shared_data):
    return shared_data.parent / "cases"


@pytest.fixture
def run(capfd, tmp_path, monkeypatch, qt):
    """A command in this process, which spares each the loading of the networks."""
    monkeypatch.chdir(tmp_path)

    def command(line, *paths, status=None):
        capfd.readouterr()
        assert main.run([*shlex.split(line), *map(str, paths)]) == status
        printed = capfd.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return command


@pytest.fixture
def first(run, cases):
    run("patient --patient P1 --affected left --pictures")
    (added,) = run("add --patient P1 --date 2025-03-14 --json", cases / "toxin/before")["visits"]
    return Path(added["session"])


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def resources(path, kind):
    Bundle.model_validate_json(content := Path(path).read_bytes())
    found = (entry["resource"] for entry in json.loads(content)["entry"])
    return [each for each in found if each["resourceType"] == kind]


def everything():
    files = (path for path in data_folder().rglob("*") if path.is_file())
    return {str(path.relative_to(data_folder())): path.read_bytes() for path in files}


def test_a_treated_forehead_is_judged_against_the_visit_before_it(run, first, cases, tmp_path):
    treated, evened = cases / "toxin/other_brow_treated", cases / "toxin/brows_evened"
    assert run("grade --affected left --json", treated)["withheld"] == "brow_alone"
    assert run("grade --affected left --json", evened)["warnings"] == ["central"]
    run("treat --patient P1 --date 2025-03-14 --product X --inject 'right forehead 6'")
    later = "grade --patient P1 --date 2025-04-04 --json"
    result = run(later, treated)
    assert (result["house_brackmann"], result["affected"], result["warnings"]) == (3, "left", [])
    assert "right brow was injected 21 days before" in result["notes"][0]
    # This face has also lost the smile that it had, which a forehead does not explain.
    result = run(later, evened)
    assert (result["house_brackmann"], result["warnings"]) == (4, ["lost_movement"])
    assert "No injection on record explains" in result["advice"][0]

    shutil.copytree(evened, own := tmp_path / "own", copy_function=shutil.copyfile)
    own.chmod(0o700)
    shutil.copy(cases / "toxin/before/brow_raise.jpg", own)
    run("add --patient P1 --date 2025-03-13", own)
    shutil.rmtree(first)
    assert run(later, evened)["warnings"] == []


def test_another_persons_face_is_shown_first_and_their_visit_can_move(run, first, shared_data, qt):
    from hemiface.clinic.intake.adding import inspect_drafts
    from hemiface.clinic.ui.intake import IntakeForm

    stranger = sorted(shared_data.glob("london/001_*"))
    form = IntakeForm(None, inspect_drafts(sort_visits(stranger)), Patient("P1", "left"))
    shown = (*form.rows[0].faces._thumbnails, *form.known._thumbnails)
    assert [each.caption for each in shown] == ["Rest", "Open smile", "On record"]
    assert all(each.photo.jpeg for each in shown) and len(visits_of("P1")[0]) == 1

    run("score --patient P1 --rater Ito --grade 3", first)
    ((key, *_),), _ = visits_of("P1")
    run("patient --patient Q2 --affected left")
    run(f"correct {key} --patient P1 --to-patient Q2")
    (moved,), _ = visits_of("Q2")
    assert (moved.key, moved.examination.patient, moved.ratings[0].rater) == (key, "Q2", "Ito")
    assert visits_of("P1") == ([], []) and kept_scale("P1") is None
    assert not any(photo.jpeg for photo in photos_of(moved.folder))
    assert b"\xa2P1" not in (moved.folder / "session.sqlite").read_bytes()


def test_the_clinicians_scores_lead_everywhere(run, first, cases, qt):
    from hemiface.clinic.history import read_record
    from hemiface.clinic.ui.captions import session_row
    from hemiface.clinic.ui.compare_page import verdict_words

    later = cases / "toxin/other_brow_treated"
    (second,) = run("add --patient P1 --date 2025-06-01 --json", later)["visits"]
    run("score --patient P1 --date 2025-03-14 --rater Ito --grade II --sunnybrook 71")
    run("grade --rater ito --clinician-grade IV", second["session"])
    record = read_record(Patient("P1"))
    assert [session_row(entry).aside for entry in record.entries] == ["Grade IV", "Grade II"]
    assert verdict_words(record.change) == "Worse than on 14 Mar 2025: House-Brackmann II to IV"
    assert [line.name for line in record.charts[0].lines] == ["ito", "Our estimate"]
    warning, own, ours, *_ = run("compare --out pair.pdf", first, second["session"]).splitlines()
    assert warning.startswith("Warning") and ours.startswith("Our estimate")
    assert own == "By the clinician's scores: Worse. House-Brackmann II to IV (ito)."
    assert text_of("pair.pdf").index("By the clinician's") < text_of("pair.pdf").index("Our estim")
    run("report --patient P1 --out all")
    text = text_of("all/report.pdf")
    assert text.index("House-Brackmann II, Sunnybrook 71") < text.index("Sunnybrook, estimated")
    table = rows("all/examinations.csv")
    assert [row["hb_clinician"] for row in table] == ["2", "4"]
    assert list(table[0]).index("hb_clinician") < list(table[0]).index("hb_estimate")
    assert "by the clinician" in resources("all/fhir.json", "Observation")[0]["code"]["text"]


def test_a_score_is_blind_only_until_the_estimate_is_seen(run, cases):
    run("patient --patient P1 --affected left")
    run("add --patient P1 --date 2025-03-14 --score-first", cases / "toxin/before")
    score = "score --patient P1 --date 2025-03-14 --rater"
    run(f"{score} Ito --grade 3 --sunnybrook 0,1,0,4,4,4,4,4,1,1,1,1,1")
    run(f"{score} Okafor --eface '{'50 ' * 4}{'100 ' * 11}'")
    (listed,) = run("patient --patient P1 --json")["visits"]
    assert listed["hb_estimate"] is None
    assert run("grade --json", listed["session"])["house_brackmann"] == 3
    run(f"{score} ITO --grade 4")
    run(f"{score} Late --grade 3")
    (visit,), _ = visits_of("P1")
    scales = ("house_brackmann", "sunnybrook", "eface")
    assert {
        r.rater: [(r.entries.score(s), r.is_blind(s)) for s in scales if r.entries.score(s)]
        for r in visit.ratings
    } == {"Ito": [(4, False), (70, True)], "Okafor": [(87, True)], "Late": [(3, False)]}
    assert visit.ratings[0].blind.house_brackmann == 3
    assert not list(data_folder().rglob("*.jpg"))


def test_a_visit_needs_no_camera(run):
    run("patient --patient P1 --affected both --onset 2024-12-01 --cause Lyme")
    run("score --patient P1 --date 2025-01-05 --grade V --face 41,5 --fdi-physical -10")
    run("treat --patient P1 --date 2025-01-05 --product X --inject 'left chin 2'")
    with pytest.raises(HemifaceError, match="units are not those of Y"):
        run("treat --patient P1 --as-last-time --product Y")
    assert "2 units of X (left 2)" in run("treat --patient P1 --as-last-time")
    assert run("summary --patient P1").startswith(
        "Facial palsy on both sides since 1 Dec 2024 (Lyme). Seen on 5 Jan 2025. The clinician "
        "scored House-Brackmann V. The patient's own totals: FaCE 41.5, FDI physical -10."
    )
    run("report --patient P1 --out all")
    (row,) = rows("all/examinations.csv")
    assert (row["hb_clinician"], row["hb_estimate"], row["face_total"]) == ("5", "", "41.5")
    assert len(resources("all/fhir.json", "Procedure")) == len(rows("all/treatments.csv")) == 2


def test_corrections_are_kept_marked_and_used(run, first):
    def smile():
        return run("grade --json", first)["poses"]["smile_open"]

    old, shot = smile(), posed([photo.shot for photo in photos_of(first)])["smile_open"]
    x, y = shot.face.points[17, :2].tolist()
    run(f"correct --point 'smile_open corner_left {x} {y - 6}'", first)
    assert smile()["manual"] and smile()["left_mm"] > old["left_mm"] + 1
    run("report --out all", first)
    assert rows("all/examinations.csv")[0]["poses_manual"] == "smile_open"
    assert "Open smile (manual)" in text_of("all/report.pdf")
    run("correct --reset", first)
    assert smile() == old

    run("correct --flip brow_raise.jpg", first)
    assert run("grade --json", first)["withheld"] == "mixed_photos"
    run("correct --flip brow_raise --swap-sides --date 2025-02-01 --pose snarl.jpg=none", first)
    result = run("grade --json", first)
    assert result["withheld"] != "mixed_photos" and result["taken_at"] == "2025-02-01"
    assert smile()["right_mm"] == pytest.approx(old["left_mm"], abs=0.01)
    assert result["missing"] == ["snarl"] and len(list(first.rglob("*.jpg"))) == 8
    run("patient --patient P1 --no-pictures")
    assert not list(data_folder().rglob("*.jpg"))


def test_a_visit_from_photos_has_no_time_and_its_pdf_has_the_code(run, first):
    from hemiface.clinic.ui.reports import file_name

    run("report --out all", first)
    assert "12:00" not in text_of("all/report.pdf")
    assert rows("all/examinations.csv")[0]["exam_datetime"] == "2025-03-14"
    assert {o["effectiveDateTime"] for o in resources("all/fhir.json", "Observation")} == {
        "2025-03-14"
    }
    assert file_name("../P 1", "course", date(2025, 3, 14)) == "P_1-course-2025-03-14"


def test_daily_smiles_are_nine_dated_visits_on_one_scale(run, cases, tmp_path):
    told = run("report --out all --json", cases / "daily_smiles")
    table = rows("all/examinations.csv")
    assert [row["exam_datetime"] for row in table] == [f"2026-02-0{n}" for n in range(1, 10)]
    assert all(float(row["smile_corner_lr_mm"]) > 2 and not row["warnings"] for row in table)
    assert [week["days"] for week in told["smile_trend"]["weeks"]] == [1, 7, 1]
    assert "mm a week" in text_of("all/report.pdf")
    with pytest.raises(HemifaceError, match="a course of 9 visits"):
        run("grade", cases / "daily_smiles")

    run("patient --patient P1 --affected right")
    run("add --patient P1", cases / "daily_smiles")
    seen = [each for visit in visits_of("P1")[0] for each in visit.examination.seen.values()]
    assert [each.eye_distance_mm for each in seen] == [kept_scale("P1").eye_distance_mm] * 9
    assert run("add --patient P1 --json", cases / "daily_smiles", status=1) == {"visits": []}


def test_two_photos_compare_and_one_is_measured(run, cases):
    smiles = [cases / f"toxin/{visit}/smile_open.jpg" for visit in ("before", "smile_lost")]
    assert run("compare --json --out pair.pdf", *smiles)["verdict"] == "worse"
    assert run("compare --json --out shown.pdf --pictures", *smiles[::-1])["verdict"] == "better"
    assert [
        b"/Image" in Path(n).read_bytes().replace(b"/ImageB", b"").replace(b"/ImageC", b"")
        for n in ("pair.pdf", "shown.pdf")
    ] == [False, True]
    assert run("compare --json", smiles[0], smiles[0])["verdict"] == "similar"
    (photo,) = run("measure --json", smiles[0])["photos"]
    left, right = photo["emotrics"]["commissure_mm"]
    assert photo["pose"] == "smile_open" and 25 < left < right < 45


@pytest.mark.parametrize("names", [("001_rest", "001_smile"), ("IMG_0412", "IMG_0411")])
def test_a_rest_and_a_smile_are_both_used(run, shared_data, tmp_path, names):
    for pose, name in zip(("rest", "smile"), names, strict=True):
        shutil.copy(shared_data / f"london/001_{pose}.jpg", tmp_path / f"{name}.jpg")
    done = {m: p for m, p in run("grade . --json")["poses"].items() if p["outcome"] == "done"}
    assert [pose.partition("_")[0] for pose in done] == ["rest", "smile"]


def test_deletion_lists_and_removes_what_was_recorded_elsewhere(run, first, tmp_path):
    (away := tmp_path / "stick").mkdir()
    (away / "theirs.txt").write_text("not ours")
    context = Context(Core(device="cpu"), Settings(), "made", False, print)
    recorder = Recording(away, patient="P1")(context)
    with pytest.raises(HemifaceError, match="is being recorded"):
        run("delete --patient P1 --yes")
    recorder.close()
    save_rating(away, Entries(3))
    with using("P1"), pytest.raises(HemifaceError, match="record open"):
        run("delete --patient P1 --yes")
    listed = run("delete --patient p1")
    assert "9 pictures" in listed and f"in {away}" in listed and first.exists()
    run("delete --patient p1 --yes")
    assert [path.name for path in away.iterdir()] == ["theirs.txt"]
    assert set(everything()) == {"ledger.json", "open/records.lock"}
    assert b"P1" not in everything()["ledger.json"]
    with pytest.raises(HemifaceError):
        save_rating(first, Entries(3))
    assert not patient_folder("P1").exists()


def test_a_folder_that_now_holds_someone_else_is_not_deleted(run, tmp_path):
    context = Context(Core(device="cpu"), Settings(), "made", False, print)
    for code in ("P1", "Q2"):
        shutil.rmtree(tmp_path / "again", ignore_errors=True)
        Recording(tmp_path / "again", patient=code)(context).close()
    run("delete --patient P1 --yes")
    shutil.copytree(tmp_path / "again", tmp_path / "backup/copy")
    run("delete --patient Q2 --yes --search backup")
    assert not list(tmp_path.rglob("session.*"))


def test_patients_who_were_only_in_a_bed_are_listed_and_deleted(run):
    for bed, code in (("Bed 1", "Zq-1"), ("Bed 2", "")):
        with closing(BedFolder(bed)) as place:
            place.path(place.stay("0", code)).touch()
        end_stay(place.folder)
    assert list_patients() == ([Patient("Zq-1"), Patient("")], [])
    for code in ("Zq-1", "''"):
        assert "The log of a stay" in run(f"delete --patient {code} --yes")
    assert list_patients() == ([], [])
    assert {Path(name).name for name in everything()} == {"lock", "ledger.json", "records.lock"}
    assert b"Zq" not in everything()["ledger.json"]


def test_a_name_that_starts_with_a_birth_date_is_asked_about(run, cases, tmp_path):
    shutil.copytree(cases / "toxin/before", child := tmp_path / "2018-04-02 Smith")
    (draft,) = sort_visits([child])
    assert (draft.taken_at, draft.dating.perhaps) == (None, date(2018, 4, 2))
    run("patient --patient P1 --affected left")
    with pytest.raises(HemifaceError, match="add --date"):
        run("add --patient P1", child)


def test_an_undated_video_gets_no_date(run, tmp_path):
    video = write_video(tmp_path / "clip.mp4", [face_picture()] * 20)
    session = run("import --patient P1 --no-video --json", video)["session"]
    for name, path in (("file", video), ("session", session)):
        run(f"report --out {name}", path)
        assert rows(f"{name}/examinations.csv")[0]["exam_datetime"] == ""
        assert not any(
            "effectiveDateTime" in o for o in resources(f"{name}/fhir.json", "Observation")
        )
        assert "Undated" in text_of(f"{name}/report.pdf")
    run("correct --date 2025-03-14", session)
    assert visits_of("P1")[0][0].examination.when == date(2025, 3, 14)


def test_exports_keep_their_keys_and_have_a_dictionary_and_a_system(run, first, cases):
    def keys(out, *paths):
        run(f"report --patient P1 --out {out}", *paths)
        numbers = {
            r["visit_key"]: r["redcap_repeat_instance"] for r in rows(f"{out}/examinations.csv")
        }
        assert len(set(numbers.values())) == len(numbers)
        return numbers.items(), {o["id"] for o in resources(f"{out}/fhir.json", "Observation")}

    same_day = run("add --patient P1 --date 2025-03-14 --json", cases / "toxin/smile_lost")
    alone = keys("alone", same_day["visits"][0]["session"])
    both = keys("both")
    run("score --patient P1 --date 2024-01-01 --grade 5")
    run("correct --date 2025-01-20", first)
    later = keys("later")
    assert all(a < b < c for a, b, c in zip(alone, both, later, strict=True))

    described = [row["Variable / Field Name"] for row in rows("later/data_dictionary.csv")]
    assert described == [n for n in rows("later/examinations.csv")[0] if "redcap_" not in n]
    (one,), (other,) = (resources(f"{out}/fhir.json", "Patient") for out in ("alone", "later"))
    assert one["identifier"] == other["identifier"]
    assert one["identifier"][0]["system"].startswith("urn:uuid:")
    run("report --patient P1 --out own.json --identifier-system https://clinic.example/ids")
    assert resources("own.json", "Patient")[0]["identifier"][0]["system"].endswith("/ids")


def test_what_was_typed_stays_as_typed_and_opens_right_in_excel(run):
    run("patient --patient Müller_李 --affected left")
    run("score --patient Müller_李 --date 2025-01-05 --rater =cmd --grade 3")
    run("report --patient Müller_李 --treatment '2025-03-14 =2+2' --out all")
    assert "=2+2" in text_of("all/report.pdf")
    for name in ("examinations", "ratings", "treatments"):
        assert Path(f"all/{name}.csv").read_bytes().startswith(b"\xef\xbb\xbfrecord_id")
        assert rows(f"all/{name}.csv")[0]["record_id"] == "Müller_李"
    assert rows("all/treatments.csv")[0]["treatment"] == "'=2+2"
    assert rows("all/ratings.csv")[0]["rater"] == "'=cmd"


def test_a_data_folder_of_the_released_version_opens_whole(run):
    shutil.copytree(Path(__file__).parents[1] / "app/version-1", data_folder(), dirs_exist_ok=True)
    stored = everything()
    assert list_patients() == ([Patient("P-55", "left")], []) and prescription("P-55")
    (old, new), problems = visits_of("P-55")
    assert (old.examination.when, f"{new.examination.when:%F %R}") == (
        date(2025, 3, 14),
        "2025-04-04 00:30",
    )
    assert old.examination.entries == Entries(3, 58, 1, 2, (0, 0, 1, 0, 2), "Botulinum toxin")
    assert (problems, len(old.examination.done), old.ratings[0].is_blind("sunnybrook")) == (
        [],
        9,
        False,
    )
    run("report --patient P-55 --out course.pdf")
    assert "Botulinum toxin" in text_of("course.pdf") and everything() == stored

    run(f"score {old.key} --patient P-55 --rater Ito --grade 2")
    run(f"correct {old.key} --patient P-55 --date 2025-03-01")
    (again, _), _ = visits_of("P-55")
    assert (again.key, [r.entries.house_brackmann for r in again.ratings]) == (old.key, [3, 2])
