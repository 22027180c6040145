"""Packs between data folders."""

import csv
import errno
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.storage.scores import read_ratings, save_rating
from hemiface.clinic.storage.visits import correct_day, keep_unmeasured
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result, Settings
from hemiface.face.measures.values import Measures
from hemiface.live.capture.frame import Frame
from hemiface.practice.logic.programme import Programme, Step, plain_exercise
from hemiface.practice.storage.practice import (
    REPETITION,
    practice_of,
    prescription,
    programme_path,
    save_programme,
)
from hemiface.store import at_home, elsewhere
from hemiface.store.metadata import DATABASE, describe, read_metadata
from hemiface.store.packs import copies, envelope, packing, passphrase
from hemiface.store.packs.errors import PackError
from hemiface.store.packs.manifest import Manifest, PackedFile
from hemiface.store.packs.merging import Choices
from hemiface.store.packs.packing import pack
from hemiface.store.packs.unpacking import unpack
from hemiface.store.patients import Patient, add_patient, load_patient, save_patient, side_of
from hemiface.store.places import PICTURES, data_folder, find_sessions, patient_folder, patient_mark
from hemiface.store.session import Session
from hemiface.store.writer import SessionWriter
from tests.running import hemiface
from tools.samples.practice_weeks import FIRST, repetition, write_weeks

CODE, SECRET = "Zq-417", "123 456 789 012 345 678"
PROGRAMME = Programme(
    "Own", (plain_exercise("pucker"),), "left", steps=(Step("massage", media="a.jpg"),)
)
REAL_SCRYPT = dict(passphrase._SCRYPT)


@pytest.fixture
def at(tmp_path, monkeypatch):
    """Moves to a computer by its name. The clinic has a patient, and keys are cheap to make."""
    monkeypatch.setitem(passphrase._SCRYPT, "n", 2)

    def move(computer):
        monkeypatch.setenv("HEMIFACE_HOME", str(tmp_path / computer))
        return patient_folder(CODE)

    folder = move("clinic")
    add_patient(CODE, "left")
    add_patient("Other", "right")
    save_programme(programme_path(CODE), PROGRAMME)
    at_home.save_home_settings(CODE, at_home.HomeSettings("es", "0632 960 481"))
    with SessionWriter(
        folder / "visit", describe("examination", CODE, "", Settings(), video=False)
    ):
        pass
    for name in ("media/a.jpg", "media/unused.jpg", "ratings/é 1.json", "empty"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(os.urandom(100_000) * (name != "empty"))
    return move


@pytest.fixture
def file(tmp_path):
    return tmp_path / "one.hemiface"


def tree(folder):
    paths = (p for p in folder.rglob("*") if p.is_file() and p.name != "records.lock")
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths}


@contextmanager
def changing_nothing(tmp_path, told):
    before = tree(tmp_path)
    with pytest.raises(HemifaceError, match=told):
        yield
    assert tree(tmp_path) == before


def test_a_programme_goes_home_alone_and_the_practice_comes_back_once(at, file):
    pack(file, SECRET, CODE.lower(), home=True)
    assert CODE.lower().encode() not in file.read_bytes().lower()
    home = at("home")
    assert unpack(file, "123456-789012 345678", own_computer=True).own_computer
    assert {path.name for path in home.iterdir()} == {
        *("programme.toml", "programmes", "media", "patient.json")
    }
    assert list(tree(home / "media")) == ["a.jpg"] and len(list(home.parent.iterdir())) == 1
    assert (prescription(CODE), side_of(CODE), at_home.language_for(CODE)) == (
        PROGRAMME,
        "left",
        "es",
    )
    assert not any(path.stat().st_mode & 0o077 for path in (file, *data_folder().rglob("*")))

    write_weeks(CODE, 2)
    pack(file, SECRET, CODE, home=True)
    clinic = at("clinic")
    first, after = unpack(file, SECRET), tree(clinic)
    again = unpack(file, SECRET)
    assert (first.sessions, first.replaced, first.kept, first.own_computer) == (2, 0, 0, False)
    assert (again.added, again.replaced, again.kept, tree(clinic)) == (0, 0, 0, after)
    assert len(practice_of(CODE)) == 2 and at_home.reported_until(clinic) == date.today()


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_newer_programme_is_never_overwritten_in_either_direction(at, file, tmp_path, by_hand):
    pack(old := tmp_path / "old.hemiface", SECRET, CODE, home=True)
    newer = replace(PROGRAMME, times_a_day=3)
    if by_hand:
        path = programme_path(CODE)
        path.write_text(path.read_text().replace("times_a_day = 1", "times_a_day = 3"))
    else:
        save_programme(programme_path(CODE), newer)
    at("home")
    unpack(old, SECRET)
    os.utime(programme_path(CODE), (2e9, 2e9))  # as after copying it to a new computer
    pack(file, SECRET, CODE, home=True)
    at("clinic")
    assert unpack(file, SECRET).practice_only and prescription(CODE) == newer
    pack(file, SECRET, CODE, home=True)
    at("home")
    assert unpack(file, SECRET).new_programme and not unpack(old, SECRET).new_programme
    assert prescription(CODE) == newer


def test_a_record_is_all_of_one_patient_and_a_backup_everything_but_keys(at, file):
    stay = (
        data_folder() / "beds" / "bed-1" / f"20260101-{patient_mark(patient_folder(CODE))}.sqlite"
    )
    for path in (stay, data_folder() / "labels.json", data_folder() / "ward" / "keys.json"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
    pack(file, SECRET, CODE)
    everything, own = tree(data_folder()), tree(patient_folder(CODE))
    folder = at("other clinic")
    assert not unpack(file, SECRET).own_computer
    assert tree(folder) == own and len(list(data_folder().glob("[bp]*/*"))) == 2
    at("clinic")
    pack(file, SECRET)
    at("restored")
    unpack(file, SECRET)
    assert tree(data_folder()) == {k: v for k, v in everything.items() if not k.startswith("ward")}


def test_what_both_sides_changed_is_not_lost(at, file):
    pack(file, SECRET, CODE)
    theirs = at("other clinic")
    unpack(file, SECRET)
    (theirs / "empty").write_text("theirs")
    os.utime(theirs / "empty", (2e9, 2e9))
    pack(file, SECRET, CODE)
    ours = at("clinic")
    (ours / "empty").write_text("ours")
    assert unpack(file, SECRET).kept == 1
    assert sorted(path.read_text() for path in ours.glob("empty*")) == ["ours", "theirs"]


def test_long_practice_travels_without_its_frames_which_stay_where_they_are(at, file, monkeypatch):
    pack(file, SECRET, CODE, home=True)
    at("home")
    unpack(file, SECRET, own_computer=True)
    frame = Frame(np.zeros((8, 8, 3), np.uint8), 0, 0.0, 0.0)
    about = describe("practice", CODE, "", Settings("left"), video=False)
    with SessionWriter(patient_folder(CODE) / "long", about) as writer:
        writer.add(frame, None, Result(0.0, Measures()))
        writer.put(REPETITION, repetition(0.1))
    monkeypatch.setattr(copies, "WHOLE_BYTES", 0)

    def carry(sender, receiver, home):
        at(sender)
        pack(file, SECRET, CODE, home)
        folder = at(receiver) / "long"
        unpack(file, SECRET)
        return len(Session(folder)), len(practice_of(CODE)[0].repetitions)

    assert carry("home", "clinic", home=True) == (0, 1) and file.stat().st_size < 30_000
    Session(patient_folder(CODE) / "long").put("note", "seen")
    assert carry("clinic", "home", home=True) == (1, 1)
    assert carry("home", "second clinic", home=True) == (0, 1)
    assert carry("home", "second clinic", home=False) == (1, 1)


def test_a_session_recorded_elsewhere_is_packed_without_its_neighbours(
    at, file, tmp_path, monkeypatch
):
    away = write_weeks(CODE, 1)[0].rename(tmp_path / "Documents")
    (away / "letter.txt").write_text("Not ours")
    elsewhere.note(patient_folder(CODE), away)
    pack(file, SECRET)
    assert unpack(file, SECRET).added == 0
    folder = at("restored")
    unpack(file, SECRET)
    (session,) = folder.glob("recorded_*")
    assert tree(session) == {k: v for k, v in tree(away).items() if k != "letter.txt"}


def test_a_visit_whose_date_was_corrected_is_not_doubled_by_an_older_pack(at, file):
    visit = patient_folder(CODE) / "visit"
    pack(file, SECRET, CODE)
    correct_day(visit, FIRST.date())
    assert unpack(file, SECRET).added == 0
    assert read_metadata(visit).started_at.date() == FIRST.date()


def test_an_older_pack_does_not_bring_back_pictures_whose_consent_was_withdrawn(at, file):
    save_patient(Patient(CODE, "left", pictures=True))
    picture = patient_folder(CODE) / "visit" / PICTURES / "rest.jpg"
    picture.parent.mkdir()
    picture.write_bytes(b"picture")
    pack(file, SECRET, CODE)
    save_patient(Patient(CODE, "left"))
    os.utime(patient_folder(CODE) / "patient.json", (1e9, 1e9))  # so the pack's is the newer
    unpack(file, SECRET)
    assert not picture.exists() and not load_patient(CODE).pictures


def test_a_consent_that_cannot_be_read_costs_no_pictures(at, file, monkeypatch):
    monkeypatch.setenv("HEMIFACE_PASSPHRASE", SECRET)
    assert hemiface("pack", "--patient", "Other", "--out", file).returncode == 0
    save_patient(Patient(CODE, "left", pictures=True))
    picture = patient_folder(CODE) / "visit" / PICTURES / "rest.jpg"
    picture.parent.mkdir()
    picture.write_bytes(b"picture")
    (patient_folder(CODE) / "patient.json").write_text('{"code": ')
    before = tree(patient_folder(CODE))
    assert hemiface("unpack", file).returncode == 0
    assert "patient.json" in hemiface("patient", "--patient", CODE, "--affected", "left").stderr
    assert tree(patient_folder(CODE)) == before


def test_a_corrected_grade_takes_the_place_of_the_first(at, file, tmp_path):
    visit = keep_unmeasured(load_patient(CODE), date(2025, 3, 3))
    for grade in 6, 2:
        at("clinic")
        save_rating(visit, Entries(grade), "AB")
        pack(file, SECRET, CODE)
        folder = at("other clinic")
        unpack(file, SECRET)
    (rating,) = read_ratings(Session(folder / visit.name))
    assert rating.entries.house_brackmann == 2
    assert hemiface("study", folder / visit.name, "--out", tmp_path / "study").returncode == 0
    with (tmp_path / "study" / "visits.csv").open(encoding="utf-8-sig") as table:
        assert [row["hb_clinician"] for row in csv.DictReader(table)] == ["2"]


def test_two_people_who_were_given_one_code_are_not_merged_unasked(at, file, tmp_path):
    pack(file, SECRET, CODE)
    folder = at("another clinic")
    add_patient(CODE, "left")
    with changing_nothing(tmp_path, "begun apart"):
        unpack(file, SECRET)
    assert (
        unpack(file, SECRET, choices=Choices(same_patients=(CODE,))).sessions == 1
        and (folder / "visit").is_dir()
    )


def test_two_sessions_with_one_name_are_both_kept_and_never_doubled(at, file):
    write_weeks(CODE, 1)
    pack(file, SECRET, CODE, home=True)
    at("home")
    unpack(file, SECRET)
    shutil.rmtree(patient_folder(CODE) / f"{FIRST:%F}_practice")
    write_weeks(CODE, 1, FIRST + timedelta(hours=1))
    for sender, receiver in (("home", "clinic"), ("clinic", "home")) * 2:
        at(sender)
        pack(file, SECRET, CODE, home=True)
        at(receiver)
        unpack(file, SECRET)
        assert sorted(each.started_at.hour for each in practice_of(CODE)) == [10, 11]


def test_a_session_that_is_being_recorded_is_packed_with_its_log_and_completed_later(
    at, file, tmp_path
):
    about = describe("practice", CODE, "", Settings("left"), video=False)
    with SessionWriter(patient_folder(CODE) / "live", about) as writer:
        writer.put(REPETITION, repetition(0.1))
        pack(file, SECRET, CODE, home=True)
        writer.put(REPETITION, repetition(0.2))
    pack(later := tmp_path / "later.hemiface", SECRET, CODE, home=True)
    home = at("home")
    unpack(file, SECRET)
    assert set(tree(home / "live")) == {"session.json", DATABASE}
    assert len(practice_of(CODE)[0].repetitions) == 1
    unpack(later, SECRET)
    assert len(practice_of(CODE)[0].repetitions) == 2


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda content: content[:-1], "cut off or damaged"),
        (lambda content: content[: len(content) // 2], "cut off or damaged"),
        (
            lambda content: content[: content.index(b"\n---") + 49 + 16 + 65552],
            "cut off or damaged",
        ),
        (lambda content: content[:90], "cut off or damaged"),
        (lambda content: content + b"more", "cut off or damaged"),
        (lambda content: content[:70_000] + b"altered" + content[70_007:], "cut off or damaged"),
        (lambda content: content[:20], "not packed by Hemiface"),
        (lambda content: b"", "not packed by Hemiface"),
        (lambda content: content.replace(b"pack 2", b"pack 3", 1), "newer Hemiface"),
    ],
)
def test_a_spoilt_file_changes_nothing(at, file, tmp_path, spoil, told):
    pack(file, SECRET, CODE)
    file.write_bytes(spoil(file.read_bytes()))
    at("new")
    with changing_nothing(tmp_path, told):
        unpack(file, SECRET)


def test_a_wrong_passphrase_or_another_patients_file_changes_nothing(at, file, tmp_path):
    pack(file, SECRET, CODE, home=True)
    at("home")
    with changing_nothing(tmp_path, "passphrase does not open"):
        unpack(file, SECRET + "9")
    with changing_nothing(tmp_path, "not this patient's"):
        unpack(file, SECRET, only_for="Other")


@pytest.mark.parametrize(
    ("kind", "path", "size", "told"),
    [
        ("backup", "../outside", 1, "outside its folder"),
        ("backup", "TMP/outside", 1, "outside its folder"),
        ("backup", "patients\\..\\..\\outside", 1, "outside its folder"),
        ("backup", "C:/outside", 1, "outside its folder"),
        ("backup", "ward/keys.json", 1, "cannot be there"),
        ("record", "OWN/../other/patient.json", 1, "outside its folder"),
        ("record", "patients/other/patient.json", 1, "outside its folder"),
        ("record", "preferences.json", 1, "outside its folder"),
        ("record", "OWN/large", 1 << 41, "over 1 TB"),
        ("record", "OWN/large", 1 << 30, "cut off"),
        ("record", "OWN/small", 0, "more than it says"),
    ],
)
def test_a_file_that_oversteps_is_refused(at, file, tmp_path, kind, path, size, told):
    path = path.replace("OWN", f"patients/{patient_folder(CODE).name}").replace(
        "TMP", str(tmp_path)
    )
    manifest = Manifest(kind, date.today(), [PackedFile(path, size, 1 << 61)], CODE)
    with file.open("wb") as opened:
        envelope.seal(iter([msgspec.json.encode(manifest), b"\nx"]), opened, SECRET, bytes(16))
    with changing_nothing(tmp_path, told):
        unpack(file, SECRET)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_reported_and_leaves_the_earlier_pack(at, file, tmp_path, monkeypatch):
    pack(file, SECRET)
    full = partial(open, "/dev/full", "wb")
    monkeypatch.setattr(packing, "open", lambda *_, **__: full(), raising=False)
    with changing_nothing(tmp_path, os.strerror(errno.ENOSPC)):
        pack(file, SECRET)
    usage = shutil.disk_usage(tmp_path)._replace(free=1 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with changing_nothing(tmp_path, "MB of room"):
        unpack(file, SECRET)


# Packs or unpacks in one child after another, each of which dies at a later change to a file.
KILLING = """
import os, shutil, sys
from itertools import count
from pathlib import Path
from hemiface.store.packs import packing, passphrase, unpacking
passphrase._SCRYPT["n"] = 2
work, start, file, secret = sys.argv[1:]
for fatal in count():
    os.environ["HEMIFACE_HOME"] = home = shutil.copytree(start, f"{start}-{fatal}")
    out = Path(shutil.copy(file, f"{home}.hemiface"))
    if not os.fork():
        events = count()
        changes = ("os.rename", "os.link", "os.utime", "os.remove")
        sys.addaudithook(lambda name, _: name in changes and next(events) == fatal and os._exit(9))
        packing.pack(out, secret) if work == "pack" else unpacking.unpack(out, secret)
        os._exit(0)
    if not os.wait()[1]:
        break
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("work", ["pack", "unpack"])
def test_a_kill_at_any_step_loses_nothing_and_the_next_run_completes(at, file, tmp_path, work):
    pack(file, SECRET)
    shutil.copytree(tmp_path / "clinic", tmp_path / "start")
    write_weeks(CODE, 2)
    save_programme(programme_path(CODE), replace(PROGRAMME, name="Newer"))
    pack(file, SECRET)
    before, whole = tree(tmp_path / "start"), tree(tmp_path / "clinic")
    subprocess.run(
        [sys.executable, "-c", KILLING, work, tmp_path / "start", file, SECRET],
        check=True,
        timeout=120,
    )
    killed = sorted(tmp_path.glob("start-*/"))
    assert len(killed) > 2
    for folder in killed:
        own = at(folder.name)
        left = tree(folder)
        assert all(left[name] in (before[name], whole[name]) for name in before)
        assert all((session / DATABASE).exists() for session in find_sessions(own))
        unpack(folder.with_suffix(".hemiface"), SECRET)  # the earlier pack or the new, but whole
        unpack(file, SECRET)
        assert tree(folder) == whole


def test_a_pack_of_the_first_format_opens(at, monkeypatch):
    monkeypatch.setattr(passphrase, "_SCRYPT", REAL_SCRYPT)
    at("home")
    assert unpack(Path(__file__).with_name("version-1.hemiface"), SECRET).may_be_own
    assert prescription("P1").steps[0].step == "massage"


def test_the_commands(at, file, monkeypatch):
    monkeypatch.setenv("HEMIFACE_PASSPHRASE", "Correct Horse")
    assert (
        "programme and the practice"
        in hemiface("pack", "--patient", CODE, "--home", "--out", file).stdout
    )
    assert "add --overwrite" in hemiface("pack", "--out", file).stderr
    at("second clinic")
    told = json.loads(hemiface("unpack", file, "--clinic", "--json").stdout)
    assert (told["patient"], told["new_programme"], told["own_computer"]) == (CODE, True, False)
    with pytest.raises(PackError, match="not a file"):
        unpack(file.parent, SECRET)
