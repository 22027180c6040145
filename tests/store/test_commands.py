"""The real processes."""

import json
import sys
from contextlib import closing

import psutil
import pytest

from hemiface.api import subscribe
from hemiface.bus import address, messages
from hemiface.bus.client import Client
from hemiface.errors import HemifaceError
from hemiface.face.analysis.core import Core
from hemiface.face.analysis.result import Settings
from hemiface.lab.logic.review import Review
from hemiface.lab.storage.reanalysis import reanalyse
from hemiface.store.importing import import_video, write_photos
from hemiface.store.metadata import VIDEO, describe
from hemiface.store.recorder_messages import RECORDER, RecorderState
from hemiface.store.session import Session
from hemiface.tracking.landmarks import row
from tests.running import face_picture, hemiface, started, until, write_video
from tests.store.made import read_table, replay
from tools.bench.kill_runs import examine, fingerprint, record_and_kill, video_times_s

pytestmark = pytest.mark.usefixtures("run_dir")


def test_a_live_run_is_recorded_annotated_replayed_and_exported(tmp_path):
    folder, seen = tmp_path / "s", []
    options = ("--record", folder, "--patient", "P/1", "--affected", "left", "--duration", 6)
    with started("demo", "--headless", "--json", *options) as process:
        (found,) = until(address.running)
        with subscribe() as monitor, closing(Client(found)) as client:
            for result in monitor:
                if not seen:
                    client.command(messages.CORE, messages.RETAKE_REST)
                    monitor.annotate("=1+1", "顔")
                seen.append(result)
        out, errors = process.communicate(timeout=60)
    summary, session = json.loads(out), Session(folder)
    assert (process.returncode, errors, summary["modes"][RECORDER]["folder"]) == (
        0,
        "",
        str(folder),
    )
    assert (session.metadata.patient, session.metadata.affected) == ("P/1", "left")
    rows = {stored.t_s: stored for stored in session.frames()}
    assert video_times_s(folder / VIDEO) == pytest.approx(list(rows), abs=0.001)
    assert len(rows) == summary["analysed"] and any(each.rest_retaken for each in rows.values())
    assert all(repr(rows[each.t_s].measures) == repr(each.measures) for each in seen)
    assert repr(replay(session)) == repr(session.raised_events()) != "[]"

    before = fingerprint(folder)
    again = hemiface("demo", "--headless", "--record", folder)
    assert again.returncode == 1 and "never overwritten" in again.stderr
    done = hemiface("export", folder, "--out", tmp_path / "out", "--start", 5, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert "teaching.mp4" in json.loads(done.stdout)["files"] and fingerprint(folder) == before
    last_s = video_times_s(tmp_path / "out" / "teaching.mp4")[-1]
    assert last_s == pytest.approx(max(rows) - 5, abs=0.002)
    assert "顔" in [event["text"] for event in read_table(tmp_path / "out" / "events.csv")]


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
@pytest.mark.parametrize("after_s", [0, 1.3, 2.1])
def test_a_killed_run_lacks_at_most_its_last_second(tmp_path, after_s):
    killed = record_and_kill(tmp_path / "s", after_s)
    outcome = examine(tmp_path / "s", tmp_path / "out", killed, film=False)
    # On a starved machine, the three frames that are being written can span more than a second.
    assert outcome.lost_s <= 1 or outcome.lost_frames <= 3
    assert outcome.missing_notes == 0


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_monitoring_goes_on_when_a_write_is_refused(tmp_path):
    with started("demo", "--loop", "--headless", "--json", "--record", tmp_path / "s") as process:
        (found,) = until(address.running)
        with closing(Client(found)) as client:

            def recording():
                client.poll(0.05)
                return (state := client.mode(RECORDER, RecorderState)) and state.recording

            until(lambda: recording() and len(Session(tmp_path / "s")))
            room = (tmp_path / "s" / VIDEO).stat().st_size + 100_000
            psutil.Process(found.pid).rlimit(psutil.RLIMIT_FSIZE, (room, room))
            until(lambda: not recording())
            stopped = client.sample.seq
            until(lambda: client.poll(0.05) and client.sample.seq > stopped + 10)
        process.terminate()
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 1
    assert errors.startswith("Recording stopped") and len(errors.splitlines()) == 1
    session = Session(tmp_path / "s")
    assert len(Review(session).times_s) > 0 and session.pictures.get(len(session) - 2) is not None


def test_a_video_is_imported_and_analysed_again(tmp_path):
    times_s = [0, 0.1, 0.15, 0.5, 0.55, 0.6]
    clip = write_video(tmp_path / "a.mp4", [face_picture()[:, ::-1]] * 6, times_s)
    done = hemiface("import", clip, "--mirrored", "--patient", "P", "--video", "--json")
    first = Session(json.loads(done.stdout)["session"])
    assert first.arrays("t_s")["t_s"] == pytest.approx(times_s)
    assert abs(first.picture_at(0.5).astype(int) - face_picture()).mean() < 4
    done = hemiface("reanalyze", first.folder, "--affected", "right", "--json")
    second = Session(first.folder, json.loads(done.stdout)["analysis"])
    assert (second.analysis.made_from, second.analysis.settings.affected) == ("video", "right")
    old, new = (each.arrays("fissure_left_mm")["fissure_left_mm"] for each in (first, second))
    assert new == pytest.approx(old, abs=0.5)
    told = json.loads(hemiface("review", first.folder, "--json").stdout)
    assert (told["frames"], told["analyses"], told["ending"]) == (6, [1, 2], "finished")


def test_photos_make_a_session_and_a_cut_video_leaves_none(tmp_path):
    core, pictures = Core(), [face_picture(), face_picture()[11:, 20:]]
    metadata = describe("examination", "", "photos", Settings(), photos=True)
    session = write_photos(tmp_path / "s", metadata, [(p, *core.photo(p)) for p in pictures])
    assert [session.picture_at(t_s).shape for t_s in (0, 1)] == [each.shape for each in pictures]
    review = Review(reanalyse(session))
    before_mm = review.traces[1, 2]
    x_px, y_px = review.frame(1)[0].face.points[row("lid_upper", "left"), :2]
    review.correct(review.correction(1, "lid_upper_left", x_px, y_px - 4))
    assert not review.from_rest and review.traces[1, 2] > before_mm + 0.5

    clip = write_video(tmp_path / "a.mkv", [face_picture()[:64, :64]] * 90)
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 2 // 3])
    with pytest.raises(HemifaceError, match="cut off"):
        import_video(clip, tmp_path / "cut", core)
    assert not (tmp_path / "cut").exists()
