import shutil
import sqlite3
import sys
import threading
import time
from contextlib import closing
from itertools import islice
from math import nan
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from hemiface.bus.messages import Mark
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from hemiface.live.capture.clock import steady_s
from hemiface.live.capture.frame import Frame
from hemiface.store import film, places, ratings, writer
from hemiface.store.database import checkpoint, connect_to_write
from hemiface.store.metadata import DATABASE, METADATA, VIDEO
from hemiface.store.places import new_session_folder
from hemiface.store.ratings import Annotation
from hemiface.store.recorder import recorder_of
from hemiface.store.recorder_messages import Annotate, Start, Stop
from hemiface.store.recording import plan_recording
from hemiface.store.session import Session
from tests.faces import story
from tests.running import until
from tests.store.made import BEATS, SYNKINESIS, Run, number_of, numbered, replay
from tools.bench.kill_runs import fingerprint, video_times_s


def flags(events):
    return [event for event in events if event.kind == "involuntary" and event.ended]


def test_rows_and_pictures_match_across_skips_and_changes_of_rate_and_size(tmp_path):
    rng, run, sent, t_s = np.random.default_rng(0), Run(tmp_path / "s"), [], 0.0
    for seq in range(300):
        t_s += {50: 2.5, 51: 1e-4}.get(seq, 1 / 60 if seq < 100 else 1 / 7 if seq < 130 else 1 / 30)
        if seq in (50, 51) or rng.random() > 0.2:
            sent.append((seq, t_s, (65, 49) if seq < 200 else (96, 40)))
            run.step(seq, t_s, None, sent[-1][2])
    session = run.end()
    assert [(row.seq, row.t_s, row.size_px) for row in session.frames()] == sent
    assert video_times_s(session.folder / VIDEO) == pytest.approx(
        [t for _, t, _ in sent], abs=0.0016
    )
    for frame in rng.permutation(len(sent)).tolist():
        seq, t_s, size_px = sent[frame]
        picture = session.picture_at(t_s)
        assert (number_of(picture), picture.shape[1::-1]) == (seq, size_px)


def test_a_slow_encoder_holds_the_analysis_back_and_loses_nothing(tmp_path, monkeypatch):
    gate, add = threading.Event(), film.FilmWriter.add
    monkeypatch.setattr(film.FilmWriter, "add", lambda *given: gate.wait() and add(*given))
    run = Run(tmp_path / "s")
    playing = threading.Thread(target=run.play, args=[(3, None)])
    playing.start()
    until(lambda: len(run.results) > 20)
    playing.join(0.3)
    assert run.results[-1].t_s < 1  # so a kill now would lose under a second
    gate.set()
    playing.join()
    assert len(session := run.end()) == len(video_times_s(session.folder / VIDEO)) == 90


def test_replay_raises_the_very_events_with_skips_and_a_retaken_rest(tmp_path):
    run = Run(tmp_path / "s", video=False)
    # Rest is retaken with the brow up, which changes all that follows.
    for seq, (t_s, face) in enumerate(story(*BEATS, (3, {"brow": (4, 4)}), *BEATS[:2])):
        if seq == 295:
            run.core.retake_rest()
        if seq % 7:
            run.step(seq, t_s, face)
    session = run.end()
    assert len(flags(run.events)) >= 2 and sum(row.rest_retaken for row in session.frames()) == 1
    assert repr(replay(session)) == repr(session.raised_events()) == repr(run.events)
    assert repr([row.measures for row in session.frames()]) == repr(
        [r.measures for r in run.results]
    )
    assert session.pictures.get(0) is None and not (session.folder / VIDEO).exists()


def test_the_button_records_from_zero_into_the_patients_folder_and_replays():
    run, frames = Run(None), enumerate(story(*BEATS, *BEATS[:2], (0.5, SYNKINESIS)))
    with pytest.raises(HemifaceError, match="Nothing is being recorded"):
        run.command(Annotate("Spasm"))
    for seq, (t_s, face) in frames:
        if seq == 280:
            assert not places.data_folder().joinpath("patients").exists()
            run.command(Start("Ab/1", video=True, affected=None))
        run.step(seq, t_s, face)
    run.command(Stop())
    (folder,) = places.find_sessions(places.patient_folder("ab/1"))
    session = Session(folder)
    assert (session.span_s[0], session.ending, session.metadata.affected) == (0, "stopped", None)
    assert number_of(session.picture_at(0)) == 280
    assert repr(replay(session)) == repr(session.raised_events())
    (flag,) = (event for event in session.events() if event.kind == "involuntary")
    assert flag.id > max(event.id for event in flags(run.events)) and not flag.ended
    assert flag.onset_s + flag.duration_s == pytest.approx(session.span_s[1])
    assert places.last_session("AB/1", "imported", "monitor") == session.metadata
    assert places.last_session("AB/1", "examination") is None


def test_annotations_are_on_the_disk_when_answered(tmp_path):
    run = Run(tmp_path / "s", rater=" Rater  A ")

    def stored():
        found = ratings.read(Session(tmp_path / "s").database, Annotation)
        return sorted((a.onset_s, a.duration_s, a.label, a.text, a.rater) for a in found)

    for seq, command in enumerate(
        (Annotate("Spasm", True), Annotate("Note", text="x", t_s=0.5), Annotate("Spasm", True))
    ):
        run.step(seq, float(seq), None)
        run.command(command)
        assert stored()[0] == (0, 2 if seq == 2 else None, "Spasm", "", "Rater A")
    with pytest.raises(HemifaceError, match="shorten"):
        run.command(Annotate("Note", text="x" * 30_000))
    run.command(Annotate("Artefact", True))
    run.step(3, 3.0, None)
    assert run.end().events() == []  # told to the feed, but not stored twice
    assert [each[:4] for each in stored()[1:]] == [(0.5, 0, "Note", "x"), (2, 1, "Artefact", "")]
    assert [event.ended for event in run.events] == [False, True, True, False, True]


class Peak(Struct):
    size_mm: float


def test_documents_are_a_log_with_versions(tmp_path):
    run = Run(tmp_path / "s", kind="examination")
    assert recorder_of(run.context).put("peak", Peak(np.float32(2)))
    assert Session(tmp_path / "s").get("peak", Peak) == Peak(2)
    with pytest.raises(HemifaceError, match="start to end"):
        run.command(Stop())
    session = run.end()
    session.put("peak", Peak(nan))
    assert repr(session.log("peak", Peak)) == repr([Peak(2.0), Peak(nan)])
    session.put("peak", Peak(3), version=2)
    with pytest.raises(HemifaceError, match="newer version"):
        session.get("peak", Peak)
    assert session.get("other", Peak) is None


def test_a_filling_disk_warns_then_stops_cleanly(tmp_path, monkeypatch, caplog):
    disk = SimpleNamespace(free=1 << 40)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    monkeypatch.setattr(writer, "SYNC_S", 0.01)
    run, frames = Run(tmp_path / "s"), enumerate(story((120, None)))

    def play_until(condition):
        for seq, (t_s, face) in frames:
            run.step(seq, t_s, face)
            if condition(state := run.recorder.state()):
                return state
            threading.Event().wait(0.005)
        raise AssertionError("waited in vain")

    disk.free = writer.WARN_BYTES // 2
    state = play_until(lambda state: state.warning)
    assert state.recording and "nearly full" in state.warning
    disk.free = writer.STOP_BYTES // 2
    assert "disk is full" in play_until(lambda state: not state.recording).warning
    kept = len(session := Session(tmp_path / "s"))
    for seq, (t_s, face) in islice(frames, 5):
        run.step(seq, t_s, face)
    assert len(run.end()) == kept == len(video_times_s(session.folder / VIDEO)) > 0
    assert (session.ending, session.video_fault(), len(caplog.records)) == ("disk_full", None, 2)


@pytest.mark.parametrize("left", [METADATA, DATABASE, VIDEO])
def test_a_session_or_its_remains_is_never_overwritten(session, left):
    for path in session.folder.iterdir():
        if path.name != left:
            path.unlink()
    before = fingerprint(session.folder)
    for attempt in (lambda: plan_recording("monitor", session.folder), lambda: Run(session.folder)):
        with pytest.raises(HemifaceError, match="never overwritten"):
            attempt()
    assert fingerprint(session.folder) == before


def test_a_restarted_run_goes_on_in_parts(session):
    for _ in range(2):
        Run(session.folder, resume=True).play((0.2, {})).end()
    assert [(part.metadata.part, len(part)) for part in [*session.parts][1:]] == [(2, 6), (3, 6)]


@pytest.mark.skipif(sys.platform == "win32", reason="cannot delete an open file")
@pytest.mark.parametrize("lost", ["", VIDEO, DATABASE])
def test_a_recording_that_is_deleted_as_it_runs_says_so(tmp_path, lost):
    run = Run(folder := tmp_path / "s").play((0.2, {}))
    (folder / lost).unlink() if lost else shutil.rmtree(folder)
    assert "was deleted or moved" in run.recorder.close().warning
    assert folder.exists() == bool(lost)


def test_nobody_can_commit_during_a_checkpoint(tmp_path):
    run, refusals = Run(tmp_path / "s").play((0.2, {})), []
    path = tmp_path / "s" / DATABASE

    def try_to_write(_statement):
        with closing(sqlite3.connect(path, 0)) as other:
            with pytest.raises(sqlite3.OperationalError, match="locked"):
                other.execute("BEGIN IMMEDIATE")
            refusals.append(other)

    with closing(connect_to_write(path)) as own, closing(connect_to_write(path)) as guard:
        assert own.execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
        own.set_trace_callback(try_to_write)
        checkpoint(own, guard)
    assert len(refusals) == 1 and len(run.end()) == 6


def test_the_log_does_not_grow_with_the_recording(tmp_path):
    session = Run(tmp_path / "s", video=False).end()
    path = session.folder / DATABASE
    with closing(connect_to_write(path, False)) as own, closing(connect_to_write(path)) as guard:
        own.execute("PRAGMA journal_mode = WAL")
        for _ in range(10):
            with own:
                own.execute("INSERT INTO photos (jpeg) VALUES (zeroblob(100000))")
            checkpoint(own, guard)
        assert Path(f"{path}-wal").stat().st_size < 200_000


def test_an_edit_waits_until_the_drive_itself_has_it(session):
    with session.database.writing() as connection:
        names = ("journal_mode", "synchronous", "fullfsync")
        found = [connection.execute(f"PRAGMA {name}").fetchone()[0] for name in names]
    assert found == ["delete", 3, 1]  # 3 is EXTRA


def test_markers_keep_their_own_times_even_from_before_the_first_frame(tmp_path):
    Run(tmp_path / "s", zero_at=time.time() - 100).play((0.1, {})).end()
    run, zero_s = Run(tmp_path / "s", resume=True), steady_s() - 10
    zero_at = time.time() - 10
    run.command(Mark("early", zero_s - 2))
    run.recorder.step(Frame(numbered(0), 0, 0.0, zero_at, zero_s), None, Result(0.0))
    run.command(Mark("late", zero_s + 4, rater="LSL tones"))
    for wrong_s in (steady_s() + 60, zero_s - 9999, nan):
        with pytest.raises(HemifaceError, match="which clock"):
            run.command(Mark("wrong", wrong_s))
    run.end()
    session = Session(tmp_path / "s")
    found = {a.label: session.zero_at + a.onset_s - zero_at for a in session.ratings(Annotation)}
    assert found == pytest.approx({"early": -2, "late": 4}, abs=1e-4)
    assert [event.label for event in run.events] == ["early"]


def test_pictures_are_stored_only_when_asked_for(tmp_path):
    assert plan_recording("monitor", None).folder is None
    assert not plan_recording("practice", None, always=True).video
    assert plan_recording("practice", tmp_path, always=True).video
    assert not plan_recording("practice", tmp_path, no_video=True).video


@pytest.mark.skipif(sys.platform == "win32", reason="has no such permissions")
def test_only_the_owner_can_read_it_while_it_is_written(tmp_path):
    run = Run(tmp_path / "a" / "s").play((0.5, {}))
    paths = list(tmp_path.glob("a/**/*"))
    assert len(paths) == 6 and not any(p.stat().st_mode & 0o077 for p in (tmp_path / "a", *paths))
    assert {path.name for path in run.end().folder.iterdir()} == {METADATA, DATABASE, VIDEO}


@given(st.text(max_size=300) | st.sampled_from(["..", "../x", "a/b", "CON", "C:\\x", "\udcff"]))
def test_any_patient_code_gives_one_safe_folder(code):
    folder = places.patient_folder(code)
    assert folder.parent == places.data_folder() / "patients"
    assert len(folder.name.encode()) < 200 and not set(folder.name) & set('./\\:*?"<>|\0')
    assert folder == places.patient_folder(f" {code} ") != places.patient_folder(f"{code}/")


def test_two_runs_that_start_together_get_a_folder_each():
    assert new_session_folder("P1", "practice") != new_session_folder("P1", "practice")
