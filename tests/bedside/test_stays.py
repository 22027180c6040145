"""What a bed keeps through restarts, changed options, full disks and damage."""

import json
import os
import shutil
import signal
import sqlite3
import time
from contextlib import closing, contextmanager
from datetime import date, timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from msgspec.msgpack import decode, encode
from msgspec.structs import replace

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import LogEntry
from hemiface.bedside.logic.bed import Bed
from hemiface.bedside.mode.supervisor import record_or_warn
from hemiface.bedside.mode.watch import UNSAVED, LiveBedMode, Setup
from hemiface.bedside.storage import store
from hemiface.bedside.storage.stay import BedFolder, end_stay
from hemiface.bedside.storage.store import StayStore
from hemiface.clinic.logic.treatment import TOXIN, Treatment, parse_injection
from hemiface.clinic.storage.treatments import save_treatment
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.face.event import Event
from hemiface.live.capture import clock
from hemiface.live.modes import Context
from hemiface.store.patients import Patient, add_patient, delete_patient
from hemiface.store.recording import Recording
from hemiface.store.stays import beds_folder
from tests.nights import FPS, LEFT_DROOP, SHUT, Night, leave_a_droop, results
from tools.ward.replay import ReplayedBed

CONTEXT = Context(SimpleNamespace(retake_rest=lambda: None), Settings(), "0", False, lambda _: None)


@contextmanager
def started(source, patient):
    with closing(BedFolder("Bed 7")) as place:
        stay = place.stay(source, patient)
        setup = Setup("Bed 7", place.path(stay), stay.patient, doubted=place.doubted)
        with closing(LiveBedMode(setup, CONTEXT)) as mode:
            yield place, stay, mode


def standing(mode):
    return [(each.finding.label, each.waiting) for each in mode.state().advisories]


@contextmanager
def full_disk():
    """No file can grow, and files can still be renamed."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("source", "patient", "question"),
    [("9", "p-1", None), ("9", "", None), ("8", "", "same_patient"), ("9", "P-2", "same_patient")],
)
def test_no_changed_option_drops_a_droop(source, patient, question):
    leave_a_droop("9", "P-1")
    with started(source, patient) as (_, stay, mode):
        assert (standing(mode), stay.patient) == ([("new_droop", True)], "P-1")
        assert mode.state().question == question


def test_a_stopped_or_old_stay_goes_on_only_for_its_patient_or_its_droop():
    def begin(patient):
        with started("9", patient) as (place, stay, _):
            place.note(replace(stay, ended=True))
            return place.path(stay)

    assert begin("") != begin("")
    named = begin("P1")
    assert begin("P1") == named
    os.utime(named, (0, time.time() - 13 * 3600))
    assert len({named, begin("P1"), begin("P2"), begin("")}) == 4
    drooped = leave_a_droop("9", "P3")
    assert begin("P3") == drooped
    os.utime(drooped, (0, time.time() - 13 * 3600))
    assert begin("") == drooped


def test_the_next_patient_outlasts_a_restart_by_the_old_command():
    with started("9", "P-1") as (place, stay, _):
        later = place.next_stay(stay, "P-2", "left")
    with started("9", "P-1") as (_, stay, _):
        assert (stay.file, stay.patient, stay.affected) == (later.file, "P-2", "left")


def test_a_start_on_a_full_disk_watches_and_warns_and_its_new_patient_outlasts_a_crash(tmp_path):
    leave_a_droop("9", "P-1")
    with full_disk():
        with started("9", "P-1") as (place, stay, mode):
            assert (standing(mode), mode.state().warning) == ([("new_droop", True)], UNSAVED)
            recorder = record_or_warn(Recording(tmp_path / "night", "bedside"), CONTEXT)
            assert recorder.state().warning.startswith("Nothing is being recorded")
            mode.command(encode(orders.NewPatient()))
            place.next_stay(stay)
        with started("9", "P-1") as (_, stay, mode):
            assert (standing(mode), stay.patient, mode.state().learnt) == ([], "", 0)


def test_a_patient_cannot_be_deleted_while_their_bed_runs_or_should():
    path = leave_a_droop("9", "P-1")
    with started("9", "P-1"), pytest.raises(HemifaceError, match="is in Bed 7"):
        delete_patient(Patient("p-1"))
    with pytest.raises(HemifaceError, match="is in Bed 7"):
        delete_patient(Patient("P-1"))
    assert path.exists()
    end_stay(path.parent)
    delete_patient(Patient("P-1"))
    assert [each.name for each in path.parent.iterdir()] == ["lock"]


def test_a_stay_deleted_by_hand_is_saved_again():
    path = leave_a_droop("9", "P-1")
    with started("9", "P-1"):
        shutil.rmtree(path.parent)
    assert len(store.peek(path).bed.board.up) == 1


@pytest.mark.parametrize("damage", ["state", "file", "newer"])
def test_a_state_that_cannot_be_read_is_said_and_its_droop_is_taken_from_the_log(damage):
    path = leave_a_droop("9", "P-1")
    with closing(sqlite3.connect(path)) as database:
        newer = "PRAGMA user_version = 99"
        database.executescript(newer if damage == "newer" else "UPDATE state SET body = x'c1'")
    if damage == "file":
        path.write_bytes(b"damaged" * 999)
    with started("9", "P-1") as (_, _, mode):
        assert standing(mode) == [("new_droop", True)] * (damage == "state")
        assert (mode.state().warning, mode.close().log[-1].action) == ("", "state_lost")
    assert bool(list(path.parent.glob("*.unreadable"))) == (damage != "state")
    night = Night()
    night.bed = store.peek(path).bed
    night.t_s = night.bed.t_s
    assert night.play((25, SHUT)).state.question == "state_lost"


def test_a_stay_of_version_1_opens_whole():
    folder = beds_folder() / "bed-7"
    shutil.copytree(Path(__file__).with_name("stay_v1"), folder, copy_function=shutil.copyfile)
    old = json.loads((folder / "stay.json").read_text())
    with started("rtsp://nurse:secret@camera.invalid/1", "P-1") as (place, stay, mode):
        state, handover = mode.state(), mode._store.since(LogEntry, 0)
        assert (stay.file, state.patient, state.off) == (old["file"], "P-1", ("right_eye",))
        assert (state.advisories[0].id, state.advisories[0].finding.size_mm) == (2, 3.0)
        assert (state.learnt, state.unchanged_s) == pytest.approx((1, 86))
        assert [each.action for each in handover[:5]] == [
            *("baseline_taken", "raised", "cleared", "switched_off", "raised")
        ]
        assert mode._store.since(store.Minute, 0)[0].measured
    droop = store.peek(place.path(stay)).bed.droop
    assert (len(set(droop.postures)), len(droop.arrivals)) == (1, 1)
    assert old["command"] not in (folder / "stay.json").read_text()


def test_a_stay_of_version_2_opens_whole_and_is_watched_on():
    folder = beds_folder() / "bed-7"
    shutil.copytree(Path(__file__).with_name("stay_v2"), folder, copy_function=shutil.copyfile)
    with started("0", "P1") as (place, stay, mode):
        (stroke,), handover = mode.state().advisories, mode.command(encode(orders.AskHandover()))
        entries = mode._store.since(store.LogEntry, 0)  # a handover has only the last day's
    found = stroke.finding
    assert (found.side, found.size_mm, found.weak, stroke.waiting) == ("left", 3, ("mouth",), True)
    assert handover.checks[0].smile_mm == pytest.approx((9, 9), abs=0.8)
    assert "doctor called" in [each.note for each in entries]
    assert sum(each.action == "raised" for each in entries) == 2
    night = Night()
    night.bed = store.peek(place.path(stay)).bed
    night.t_s = night.bed.t_s
    assert night.bed.weakness.smiles.usual and night.bed.weakness.speech["corner out"].usual
    assert night.play((20, LEFT_DROOP)).state.tilt_mm == pytest.approx(-3, abs=0.4)


def test_a_toxin_that_is_setting_in_is_known_to_the_bed():
    add_patient("P-1", "right")
    for days, where in ((5, "left forehead 4"), (90, "right corner 2")):
        day = date.today() - timedelta(days)
        save_treatment("P-1", Treatment(day, TOXIN, "A", (parse_injection(where),)))
    with started("9", "P-1") as (_, _, mode):
        assert (mode.state().treated, mode._bed.affected) == ((("left", "brow"),), "right")


def test_nothing_that_is_kept_depends_on_a_stream_s_password():
    kept = []
    for word in ("one", "two"):
        with started(f"rtsp://nurse:{word}@camera.invalid:554/{word}?key=a@{word}", "P") as (
            place,
            *_,
        ):
            kept.append((place.folder / "stay.json").read_text())
    assert kept[0] == kept[1]
    assert json.loads(kept[0])["source"] == "rtsp://camera.invalid:554"


def test_what_is_logged_is_synced_to_the_disk(tmp_path):
    with closing(StayStore(tmp_path / "stay")) as saved:
        saved.save(Bed(), 1.0, [LogEntry(1.0, "raised")])
        assert saved._database().execute("PRAGMA synchronous").fetchone() == (2,)


def test_on_macos_the_bed_s_clock_counts_sleep(monkeypatch):
    clocks = SimpleNamespace(CLOCK_MONOTONIC=6, clock_gettime={6: 900.0}.get, monotonic=lambda: 1.0)
    monkeypatch.setattr(clock, "time", clocks)
    monkeypatch.setattr(clock, "sys", SimpleNamespace(platform="darwin"))
    assert clock.steady_s() == 900.0


def test_the_stream_tells_a_late_subscriber_what_stands_and_why_it_ended(run_dir):
    feed = Mock()

    def last(topic):
        bed.serve()
        bed.publisher.beat(last=True)
        return [call.args[1] for call in feed.send.call_args_list if call.args[0] == topic][-1]

    with closing(ReplayedBed("Bed 4", run_dir, "Smith", feed)) as bed:
        bed.serve()
        bed.publisher.event(Event(1, "blink", "blink", 0.0))
        blink = last("event")
        for number, result in enumerate(results((22, SHUT), (14, LEFT_DROOP), (16, None))):
            bed.step(result, number / FPS)
        bed.mode.command(encode(orders.Pause(5)))
        status = last("status")
        (droop,) = status["advisories"]
        assert (status["bed"], status["paused"], status["run"]) == ("Bed 4", True, blink["run"])
        assert (droop["label"], droop["waiting"], droop["bed"]) == ("new_droop", True, "Bed 4")
        assert (last("episode")["label"], last("episode")["reason"]) == ("no_face", "paused")
    ended = feed.send.call_args.args[1]
    assert (ended["id"], ended["reason"]) == (droop["id"], "stopped")
    assert droop["id"] != blink["id"]
    assert "Smith" not in str(feed.send.call_args_list)


def test_a_bed_in_the_middle_of_a_check_can_be_saved():
    night = Night().play((25, {})).tell(orders.StartCheck()).tell(orders.NextPrompt())
    night.play((2, {"smile": (9, 9)}), (2, {}))
    night.bed = decode(store._bytes(night.bed), type=Bed)
    for _ in range(3):
        night.tell(orders.NextPrompt())
    assert night.state.check.made("mouth")
