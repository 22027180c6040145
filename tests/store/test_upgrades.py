"""What 55bb6fd and 8fe5885 wrote, of a simulated face.

In 8fe5885's sample, clinic A sent a backup to B and a programme home. Both clinics then edited the
same files, and B's pack replaced four of A's. P2 and P3 were only ever named in commands.
"""

import csv
import json
import os
import shutil
import sys
import tarfile
from datetime import date
from itertools import count
from pathlib import Path

import pytest
from msgspec.structs import replace

from hemiface.clinic.storage.examination import visits_of
from hemiface.errors import HemifaceError
from hemiface.practice.storage.practice import (
    practice_of,
    prescription,
    programme_path,
    save_programme,
)
from hemiface.store import at_home, elsewhere, records
from hemiface.store.kept_passphrases import kept_passphrase
from hemiface.store.packs import passphrase
from hemiface.store.patients import Patient, list_patients, sessions_of
from hemiface.store.places import patient_folder
from hemiface.store.ratings import Annotation
from hemiface.store.scales import kept_scale
from hemiface.store.session import Session
from tests.store.computers import exchange, on_disk, send

SAMPLES, REAL_N = Path(__file__).with_name("upgrades"), passphrase._SCRYPT["n"]


@pytest.fixture(autouse=True)
def _samples(on, tmp_path):
    for release in SAMPLES.glob("*.tar.xz"):
        with tarfile.open(release) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from 3.11.4
            archive.extractall(tmp_path)
    (pointer,) = tmp_path.glob("a/patients/p2-*/elsewhere/session-*")
    moved = json.loads(pointer.read_text()) | {"path": bytes(tmp_path / "stick").hex()}
    pointer.unlink()
    elsewhere._file(pointer.parents[1], tmp_path / "stick").write_text(json.dumps(moved))


@pytest.fixture
def open_old(on, monkeypatch):
    def unpack(computer, name, how=""):
        with monkeypatch.context() as patch:
            patch.setitem(passphrase._SCRYPT, "n", REAL_N)
            return on(computer, f"unpack {how}", SAMPLES / f"{name}.hemiface")

    return unpack


def notes(code):
    sessions = map(Session, sessions_of(Patient(code)))
    return sorted(each.text for session in sessions for each in session.ratings(Annotation))


def check_clinic_a(on, computer):
    record = on(computer, "patient --patient P1 --json")
    assert (record["onset"], record["cause"], record["pictures"]) == ("2025-01-04", "Zoster", True)
    assert [(each["face"], each["saq"]) for each in record["questionnaires"]] == [
        *((40, None), (55, 20))
    ]
    (visit,), (treatment,) = record["visits"], record["treatments"]
    assert (visit["key"], treatment["key"]) == ("b0ea69639b00", "7eda096882fb")
    assert [
        (r["rater"], r["entries"]["house_brackmann"], r["blind"]) for r in visit["ratings"]
    ] == [*(("Ito", 2, ["house_brackmann", "eface"]), ("Late", 3, []))]
    assert visit["ratings"][0]["entries"]["eface_items"]["move_smile"] == 8
    assert not record["conflicts"] and on(computer, "summary --patient P1") == "As edited.\n"
    assert "by Ito was VI" in on(computer, "settle --patient P1 --history")
    assert len(list(patient_folder("P1").rglob("*.jpg"))) == 2 and kept_scale("P1")
    assert (at_home.language_for("P1"), kept_passphrase("P1")) == ("es", "sample")
    assert prescription("P1").name == "Synkinesis" and len(practice_of("P1")) == 1
    assert at_home.reported_until(patient_folder("P1")) == date(2027, 1, 1)
    assert [(p.code, p.affected) for p in list_patients()[0]] == [
        *(("P1", "left"), ("P2", "right"), ("P3", None))
    ]
    assert len(visits_of("P2")[0]) == 2 and notes("P2") == ["made at A", "made at B"]


def test_a_folder_opens_whole_with_what_was_set_aside_and_so_does_its_backup(on, tmp_path):
    check_clinic_a(on, "a")
    assert not list(tmp_path.glob("a/**/.replaced-*"))
    send(on, "a", "restored")
    check_clinic_a(on, "restored")


def test_what_was_exported_keeps_its_numbers_and_ids(on):
    on("a", "report --patient P1 --out all")
    with Path("all/examinations.csv").open(encoding="utf-8-sig") as table:
        assert [row["redcap_repeat_instance"] for row in csv.DictReader(table)] == ["9204"]
    assert "c8b9c2b6-f265-5334-9540-ccd30cac939c" in Path("all/fhir.json").read_text()


def test_computers_that_shared_patients_still_know_them_as_one(on):
    on("b", "treat --patient P2 --date 2025-05-01 Taping")
    exchange(on)
    for computer in "ab":
        check_clinic_a(on, computer)
        assert "Taping" in on(computer, "patient --patient P2")
    on("a")
    save_programme(programme_path("P1"), replace(prescription("P1"), name="Newer"))
    assert send(on, "a", "home", "--patient P1 --home", "--json")["new_programme"]
    assert prescription("P1").name == "Newer"
    assert "nothing new" in send(on, "home", "b", "--patient P1 --home")


def test_old_packs_merge_with_an_upgraded_folder(on, open_old):
    on("a", "treat --patient P1 --remove 7eda096882fb")
    on("a", "patient --patient P1 --no-pictures")
    on("a", "delete --patient P2 --yes")
    told = open_old("a", "backup")
    assert "the patient P2" in told and "a treatment of P1" in told
    assert "nothing new" in open_old("a", "practice")
    record = on("a", "patient --patient P1 --json")
    assert (record["onset"], record["treatments"], record["pictures"]) == ("2025-01-04", [], False)
    assert record["visits"][0]["ratings"][0]["entries"]["house_brackmann"] == 2
    assert not list(patient_folder("P1").rglob("*.jpg")) and not patient_folder("P2").exists()
    open_old("new home", "programme", "--home")
    assert at_home.language_for("P1") == "es"
    assert "nothing new" in send(on, "new home", "a", "--patient P1 --home")


def test_the_first_version_opens_and_its_patients_are_nobody_elses(on, tmp_path):
    shutil.copytree(tmp_path / "first", tmp_path / "copy")
    on("copy", "score --patient P1 --date 2025-02-01 --grade 4")
    send(on, "copy", "first")
    assert "House-Brackmann IV" in on("first", "patient --patient P1") and notes("P1") == ["first"]
    with pytest.raises(HemifaceError, match="begun apart"):
        send(on, "first", "a", "--patient P1")
    # One clip was imported for both patients, and nothing tells those two sessions apart.
    on("first", "patient --patient P3 --affected left")
    on("first", "correct --to-patient P3", *sessions_of(Patient("P1")))
    send(on, "first", "copy")
    assert [len(sessions_of(Patient(code))) for code in ("P1", "P2", "P3")] == [0, 1, 1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_step_of_the_upgrade_loses_nothing(on, tmp_path):
    def upgrade():
        for code in ("P1", "P2"):
            with records.editing_patient(patient_folder(code)):
                for session in patient_folder(code).glob("2*"):
                    records.upgrade_session(session)

    results = set()
    for fatal in count():
        shutil.copytree(tmp_path / "a", home := tmp_path / "killed")
        on("killed")
        if not os.fork():
            changes, kinds = count(), ("os.rename", "os.remove", "os.rmdir")
            sys.addaudithook(lambda e, _: e in kinds and next(changes) == fatal and os._exit(9))  # noqa: B023
            upgrade()
            os._exit(0)
        killed = os.wait()[1]
        upgrade()
        assert b".replaced-" not in on_disk(home)
        results.add(
            (
                *(path.read_bytes() for path in sorted(home.glob("patients/**/[pv]*t.json"))),
                *notes("P2"),
            )
        )
        shutil.rmtree(home)
        if not killed:
            break
    assert fatal > 10 and len(results) == 1
