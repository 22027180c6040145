"""Records that go between computers, through the commands."""

import csv
import json
import os
import shutil
import time
from collections import namedtuple
from datetime import date
from pathlib import Path

import keyring
import psutil
import pytest
from keyring.backend import KeyringBackend
from msgspec.structs import replace

from hemiface.clinic.caseload import acknowledge, case_of, caseload
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.scales import fngs
from hemiface.clinic.storage import scores
from hemiface.clinic.storage.examination import visits_of
from hemiface.clinic.storage.visits import keep_visit
from hemiface.errors import HemifaceError
from hemiface.lab.storage.reanalysis import reanalyse
from hemiface.practice.storage.practice import prescription, programme_path, save_programme
from hemiface.store import at_home, elsewhere
from hemiface.store.kept_passphrases import keep_passphrase, kept_passphrase
from hemiface.store.own_notes import OwnNote, add_note, notes_of
from hemiface.store.packs import contents
from hemiface.store.patients import Patient, list_patients, load_patient, sessions_of
from hemiface.store.places import data_folder, patient_folder, patient_mark
from hemiface.store.ratings import Annotation, FlagVerdict
from hemiface.store.scales import PatientScale, kept_scale_mm, set_scale
from hemiface.store.session import Session
from tests.clinic.made import examination, poses
from tests.running import face_picture, started, write_video
from tests.store.computers import exchange, on_disk, send
from tests.store.made import Run
from tools.samples.practice_weeks import programme, write_weeks

SCORE = "score --patient P1 --date 2025-03-14 --rater"


@pytest.fixture(autouse=True)
def visit(on):
    """A has P1 with one visit, and Q2. B has a copy."""
    on("a", "patient --patient Q2 --affected left")
    on("a", "patient --patient P1 --affected left")
    folder = keep_visit(Patient("P1", "left"), examination(poses(left=0.5)))
    scores.change_note(folder, hidden=True)
    save_programme(programme_path("P1"), programme())
    send(on, "a", "b")
    on("a")
    return scores.read_note(folder).key


def record(on, computer, code="P1"):
    found = on(computer, f"patient --patient {code} --json")
    for each in found["visits"]:
        del each["session"]
    return found


def grades(found):
    return {r["rater"]: r["entries"]["house_brackmann"] for r in found["visits"][0]["ratings"]}


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_edits_on_both_sides_are_all_kept_and_a_true_conflict_is_settled(on, visit):
    on("a", "patient --patient P1 --affected right")
    on("b", "patient --patient P1 --cause Zoster")
    on("a", f"{SCORE} Ito --grade 3 --face 40")
    on("b", f"{SCORE} Ito --grade 4 --sunnybrook 55 --saq 20")
    on("a", f"correct {visit} --patient P1 --date 2025-03-01")
    on("b", f"correct {visit} --patient P1 --swap-sides")
    for computer in "ab":
        on(computer)
        note = Annotation(rater="Ito", onset_s=0.0, label="Note", text=computer)
        Session(visits_of("P1")[0][0].folder).rate(None, note)
    assert "to be settled for P1" in exchange(on)
    found = record(on, "a")
    assert found == record(on, "b") and (found["affected"], found["cause"]) == ("right", "Zoster")
    assert [(each["face"], each["saq"]) for each in found["questionnaires"]] == [(40, 20)]
    session = Session(visits_of("P1")[0][0].folder)
    assert sorted(each.text for each in session.ratings(Annotation)) == ["a", "b"]
    assert session.metadata.mirrored and found["visits"][0]["taken_at"] == "2025-03-01"
    assert found["visits"][0]["ratings"][0]["entries"]["sunnybrook"] == 55
    assert prescription("P1").affected == "right" and case_of(Patient("P1")).conflicts == 1

    (conflict,) = found["conflicts"]
    assert sorted(each.split()[0] for each in conflict["choices"]) == ["III", "IV"]
    assert "House-Brackmann by Ito" in on("b", "patient --patient P1")
    on("b", f"settle --patient P1 {conflict['key']} 2")
    send(on, "b", "a")
    assert grades(record(on, "a"))["Ito"] == 7 - grades(found)["Ito"]
    assert "nothing to settle" in on("a", "settle --patient P1")
    assert exchange(on).count("nothing new") == 2


def test_a_correction_on_a_slow_clock_stands(on, monkeypatch, tmp_path):
    on("a", f"{SCORE} Ito --grade 6")
    send(on, "a", "b")
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9 - 7200)
    on("b", f"{SCORE} Ito --grade 2")
    for path in tmp_path.glob("b/**/*"):
        os.utime(path, (time.time(), time.time()))
    exchange(on)
    assert grades(found := record(on, "a")) == {"Ito": 2} and not found["conflicts"]


@pytest.mark.parametrize("begun_by", ["programme", "session"])
def test_two_people_with_one_code_are_refused_and_can_be_kept_apart(on, begun_by, tmp_path):
    on("c")
    if begun_by == "programme":
        save_programme(programme_path("P1"), replace(programme(), name="Theirs"))
    else:
        write_weeks("P1", 1)
    set_scale("P1", PatientScale(50))
    on("c", "pack --patient P1 --home --out theirs.hemiface")
    before = on_disk(tmp_path / "a")
    with pytest.raises(HemifaceError, match="begun apart"):
        on("a", "unpack theirs.hemiface")
    assert on_disk(tmp_path / "a") == before
    send(on, "c", "a", "--patient P1", "--as P1-C")
    on("c", "patient --patient P1 --cause Theirs")
    assert send(on, "c", "a", "--patient P1", "--json")["patient"] == "P1-C"
    assert [(p.code, p.cause, kept_scale_mm(p.code)) for p in list_patients()[0]] == [
        *(("P1", "", None), ("P1-C", "Theirs", 50), ("Q2", "", None))
    ]


def test_a_visit_kept_elsewhere_takes_its_scores_and_a_backup_misses_it(on, tmp_path):
    Run(stick := tmp_path / "stick", patient="Q2", kind="examination").play((0.2, {})).end()
    send(on, "a", "b", "--patient Q2")
    on("b", "score --rater Ito --grade 3", *sessions_of(Patient("Q2")))
    send(on, "b", "a", "--patient Q2")
    assert sessions_of(Patient("Q2")) == [stick] and grades(record(on, "a", "Q2")) == {"Ito": 3}

    stick.rename(tmp_path / "unplugged")
    with started("pack", "--out", "all.hemiface") as process:
        said, told = process.communicate()
    assert process.returncode and "stick" in told and "every record" not in said + told
    assert "every record" in on("a", "pack --out all.hemiface --overwrite --forget-missing")
    assert not elsewhere.out_of_reach(patient_folder("Q2"))


def test_analyses_made_on_both_sides_are_kept_with_their_verdicts(on):
    Run(patient_folder("Q2") / "run", patient="Q2").play().end()
    send(on, "a", "b")
    for computer in "ab":
        on(computer)
        again = reanalyse(Session(patient_folder("Q2") / "run"), from_points=True)
        again.rate(None, FlagVerdict(computer, 2, 1, True))
    exchange(on)
    later = [Session(patient_folder("Q2") / "run", number) for number in (2, 3)]
    assert [[each.rater for each in one.ratings(FlagVerdict)] for one in later] == [["a"], ["b"]]
    assert len(list(later[1].frames())) == len(later[0]) > 100 and later[1].events()


def test_moves_and_deletions_outlast_an_old_backup_until_they_are_restored(on, visit, tmp_path):
    on("a", "patient --patient Zelda --affected left --cause Secret")
    key, *_ = on("a", "treat --patient P1 --product Hidden --inject 'left eye 2'").split()
    on("a", "pack --out old.hemiface")
    on("b", "unpack old.hemiface")
    on("a", f"correct {visit} --patient P1 --to-patient Q2")
    on("a", f"treat --patient P1 --remove {key}")
    on("a", "delete --patient Zelda --yes")
    told = on("a", "unpack old.hemiface")
    assert "the patient Zelda" in told and "a treatment of P1" in told
    assert "Deleted here too: the patient Zelda" in send(on, "a", "b")
    for computer in "ab":
        assert [len(record(on, computer, code)["visits"]) for code in ("P1", "Q2")] == [0, 1]
        assert not any(
            word in on_disk(tmp_path / computer).lower()
            for word in (b"zelda", b"secret", b'"product"')
        )

    on("a", "unpack old.hemiface --restore-deleted")
    send(on, "a", "b")
    assert record(on, "b", "Zelda")["cause"] == "Secret"
    assert [len(record(on, "b")[each]) for each in ("treatments", "visits")] == [1, 0]


def test_a_visit_moved_to_someone_unknown_here_waits_for_them(on, visit):
    on("b", f"{SCORE} Ito --grade 3")
    on("a", "patient --patient R3 --affected left")
    on("a", f"correct {visit} --patient P1 --to-patient R3")
    send(on, "a", "b", "--patient P1")
    assert [len(sessions_of(Patient(code))) for code in ("P1", "")] == [0, 1]
    send(on, "a", "b", "--patient R3")
    assert grades(record(on, "b", "R3")) == {"Ito": 3} and not sessions_of(Patient(""))


@pytest.mark.parametrize("whose", ["--home", "--clinic"])
def test_a_home_pack_adds_practice_and_notes_and_nothing_else(on, whose, monkeypatch):
    before, examined = record(on, "a"), visits_of("P1")[0][0].folder
    send(on, "a", "home", "--patient P1 --home", whose)
    save_programme(programme_path("P1"), replace(programme(), name="Easier"))
    on("home", "patient --patient P1 --affected right --cause Mine")
    add_note("P1", OwnNote(date(2026, 9, 7), "bad", "none", "It stings"))
    practice, disguised = write_weeks("P1", 2)
    Session(practice).put("examination", examination())
    for name in ("visit.json", "session.json"):
        shutil.copy(examined / name, disguised)
    shutil.copy(examined / "visit.json", practice)
    with monkeypatch.context() as patch:  # as a pack that someone had altered
        patch.setitem(contents.HOME_FIELDS, "from_home", ("",))
        patch.setattr(contents, "is_practice", lambda _: True)
        on("home", "pack --patient P1 --home --out back.hemiface")
    assert "1 new session" in on("a", "unpack back.hemiface")
    assert record(on, "a") == before and prescription("P1") == programme()
    assert Session(patient_folder("P1") / practice.name).get("examination", dict) is None
    assert [each.text for each in notes_of("P1")] == ["It stings"]
    assert case_of(Patient("P1")).note_standing


def test_nothing_stays_of_a_killed_unpack_or_a_merged_stay(on, tmp_path):
    left = [
        data_folder() / f".packing-{os.getpid()}-x" / "patients/p1/visit-pictures/rest.jpg",
        data_folder()
        / "beds/bed-1"
        / (stay := f"20260101-{patient_mark(patient_folder('P1'))}.sqlite"),
        data_folder() / "beds/bed-1" / f".replaced-17-{stay}",
    ]
    for path in left:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("their face")
    on("a", "delete --patient P1 --yes")
    assert b"their face" not in on_disk(tmp_path / "a")


def test_an_imported_video_is_kept_as_the_consent_says(on, tmp_path):
    def films(computer):
        return len(list(tmp_path.glob(f"{computer}/**/*.mkv")))

    clip = write_video(tmp_path / "clip.mp4", [face_picture()] * 3)
    on("a", "import --patient P1", clip)
    assert films("a") == 0
    on("a", "patient --patient P1 --pictures")
    on("a", "import --patient P1", clip)
    send(on, "a", "b")
    assert films("a") == films("b") == 1
    on("b", "patient --patient P1 --no-pictures")
    exchange(on)
    assert films("a") == films("b") == 0 and not load_patient("P1").pictures
    on("a", "import --patient P1 --video", clip)
    assert "not kept, but for 1 recording with video" in on("a", "patient --patient P1")


def test_a_score_is_blind_only_if_every_sighting_came_after_it(on, visit):
    on("b", f"{SCORE} First --grade 3")
    send(on, "b", "a")
    on("a", "summary --patient P1")
    on("b", f"{SCORE} Meanwhile --grade 3")
    exchange(on)
    on("b", f"{SCORE} Late --grade 3")
    ratings = record(on, "b")["visits"][0]["ratings"]
    assert [each["rater"] for each in ratings if each["blind"]] == ["First"]


@pytest.mark.parametrize("graded", ["before", "after"])
def test_an_estimate_printed_from_the_photos_has_been_seen(on, graded, shared_data, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for pose in ("rest", "smile"):
        shutil.copy(shared_data / f"london/001_{pose}.jpg", photos)
    lines = ["grade photos --patient Q2", "add photos --patient Q2 --date 2025-03-14 --score-first"]
    for line in lines if graded == "before" else lines[::-1]:
        on("a", line)
    on("a", "score --patient Q2 --date 2025-03-14 --grade 1")
    assert record(on, "a", "Q2")["visits"][0]["ratings"][0]["blind"] == []


def test_two_scores_at_once_both_succeed(on):
    line = ("score", "--patient", "Q2", "--date", "2025-03-14", "--grade", "3", "--rater")
    with started(*line, "Ito") as one, started(*line, "Okafor") as another:
        assert (one.wait(), another.wait()) == (0, 0)
    found = record(on, "a", "Q2")
    assert len(found["visits"]) == 1 and grades(found) == {"Ito": 3, "Okafor": 3}


def test_redcaps_instances_hold_no_date_and_fhirs_ids_outlast_a_restore(on, qt):
    def exported(computer):
        on(computer, "report --patient P1 --out all --overwrite")
        entries = json.loads(Path("all/fhir.json").read_text())["entry"]
        numbers = {
            r["visit_key"]: r["redcap_repeat_instance"] for r in rows("all/examinations.csv")
        }
        return numbers, [(each["fullUrl"], each["resource"]["identifier"]) for each in entries]

    assert exported("a") == exported("b")  # B was restored from a backup of before any export
    for computer in "ab":
        on(computer, "score --patient P1 --date 2025-06-01 --grade 2")
    apart = exported("a")[0] | exported("b")[0]
    exchange(on)
    assert exported("a")[0] == apart and len(set(apart.values())) == 3
    tagged = {
        r["Variable / Field Name"] for r in rows("all/data_dictionary.csv") if r["Identifier?"]
    }
    assert "rater" in tagged


def test_no_folders_name_leaves_in_a_study_without_dates(on, shared_data, tmp_path):
    for name, person in (("Jane Doe", "001"), ("P-014", "001")):
        (folder := tmp_path / "cohort" / name).mkdir(parents=True)
        pose = "rest" if name == "P-014" else "smile"
        shutil.copy(shared_data / f"london/{person}_{pose}.jpg", folder / f"{pose}.jpg")
    on("a", "study cohort --out study --days-from-onset")
    assert b"jane" not in on_disk(tmp_path / "study").lower()
    assert sorted(row["patient"][:5] for row in rows("study/visits.csv")) == ["P-014", "patie"]


class Ring(KeyringBackend):
    priority, kept = 1, {}

    def get_password(self, *key):
        return self.kept.get(key)

    def set_password(self, service, name, password):
        self.kept[service, name] = password

    def delete_password(self, *key):
        del self.kept[key]


def test_a_passphrase_goes_into_the_keyring_and_opens_its_patients_file(on, monkeypatch, tmp_path):
    keep_passphrase("P1", "sample")
    assert b"sample" in on_disk(tmp_path / "a")  # there is no keyring
    monkeypatch.setattr(keyring.core, "_keyring_backend", Ring())
    assert kept_passphrase("P1") == "sample" and b"sample" not in on_disk(tmp_path / "a")
    send(on, "a", "b")
    assert kept_passphrase("P1") == "sample" and b"sample" not in on_disk(tmp_path / "b")
    send(on, "a", "home", "--patient P1 --home", "--home")
    on("home", "pack --patient P1 --home --out back.hemiface")
    monkeypatch.delenv("HEMIFACE_PASSPHRASE")
    assert on("b", "unpack back.hemiface --json")["patient"] == "P1"
    for computer in "ab":
        on(computer, "delete --patient P1 --yes")
    assert not Ring.kept


def test_an_empty_computer_is_asked_whose_it_is(on):
    assert "own computer?" in send(on, "a", "new", "--patient P1 --home")
    assert at_home.owner() is None and prescription("P1")


def test_recording_to_a_network_drive_is_refused(on, monkeypatch, tmp_path):
    disk = namedtuple("disk", "mountpoint fstype opts")
    disks = [disk("/", "ext4", "rw"), disk(str(tmp_path / "share"), "cifs", "rw")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: disks)
    with pytest.raises(HemifaceError, match="network drive"):
        on("a", "monitor --headless --record share/today")
    assert not (tmp_path / "share").exists()


def test_eface_is_typed_in_its_usual_order_and_totals_stay_within_their_scales(on):
    on("a", f"{SCORE} Ito --eface 90,20,18,30,0,4,0,11,12,13,0,100,100,100,100")
    items = record(on, "a")["visits"][0]["ratings"][0]["entries"]["eface_items"]
    assert [items[f"move_{name}"] for name in ("fold_depth", "fold_angle", "smile")] == [11, 12, 13]
    with pytest.raises(HemifaceError, match="0 to 100"):
        on("a", f"{SCORE} Ito --sunnybrook=-400")
    total = fngs(examination(poses(left=0.0)).performance, "left", Entries(), ()).total
    assert 19 <= total.low <= total.high == 24


def test_a_warning_stands_in_the_caseload_until_it_is_acknowledged_anywhere(on):
    keep_visit(Patient("Q2", "left"), examination(poses(left=0.0)))
    (_, row), problems = caseload()
    assert row.standing and (row.last_visit, problems) == (date(2025, 3, 14), [])
    assert caseload()[0][1] == row
    send(on, "a", "b")
    acknowledge("Q2", "Ito")
    send(on, "b", "a")
    assert not caseload()[0][1].standing
    keep_visit(Patient("Q2", "left"), examination(poses(left=0.0)))
    assert caseload()[0][1].standing
