"""A real recording through a cut stream and a kill."""

import os
import shutil
import signal
import sys
import time

import numpy as np
import pytest

from hemiface.api import open_session, subscribe
from hemiface.bus import address
from hemiface.store.places import is_session
from tests.running import hemiface, started, until
from tests.store.made import number_of
from tests.streams import FPS, RtspCamera

pytestmark = [
    pytest.mark.usefixtures("run_dir"),
    pytest.mark.skipif(sys.platform == "win32", reason="kills a process group"),
]


def more_frames(folder, count=15):
    until(lambda: is_session(folder))
    before = len(open_session(folder))
    until(lambda: len(open_session(folder)) >= before + count)


def test_a_cut_stream_and_a_killed_recorder_read_back_as_one_session(tmp_path):
    folder, noted_at = tmp_path / "s", {}

    def note(label, ago_s=0.0):
        noted_at[label] = time.time() - ago_s
        with subscribe() as monitor:
            monitor.annotate(label, at=noted_at[label])

    with RtspCamera() as camera:
        command = ("monitor", camera.url, "--headless", "--json", "--record", folder)
        with started(*command) as first:
            more_frames(folder)
            camera.cut(0.3)
            note("in the gap")
            until(lambda: any(g.reason == "no_pictures" for g in open_session(folder).gaps()))
            more_frames(folder)
            note("a little earlier", 0.25)
            assert open_session(folder).state == "recording"
            os.killpg(first.pid, signal.SIGKILL)
        until(lambda: open_session(folder).state == "interrupted" and not address.running())
        with started(*command) as second:
            more_frames(folder / "part-2")
            noted_at["by command"] = time.time()
            assert hemiface("mark", "by command", "--at", noted_at["by command"]).returncode == 0
            second.terminate()
            _, errors = second.communicate(timeout=60)
    assert second.returncode == 0 and "goes on after a gap" in errors

    whole = open_session(folder)
    zero_at, t_s = whole.metadata.started_at.timestamp(), whole["t_s"]
    assert whole.state == "finished" and (np.diff(t_s) > 0).all()
    assert np.abs(zero_at + t_s - whole["captured_at"]).max() < 0.001
    gaps = [gap for gap in whole.gaps() if gap.reason != "skipped"]
    assert {gap.reason for gap in gaps} == {"no_pictures", "restart"}
    assert {a.label: zero_at + a.onset_s for a in whole.annotations()} == pytest.approx(
        noted_at, abs=0.005, rel=0
    )
    pictures = {n: p for n in range(len(whole)) if (p := whole.picture(n)) is not None}
    errors_s = [zero_at + t_s[n] - camera.taken_at[number_of(p)] for n, p in pictures.items()]
    assert len(pictures) >= 45 and np.percentile(np.abs(errors_s), 80) < 1 / FPS


def test_a_run_whose_folder_is_removed_fails(tmp_path):
    with started("demo", "--loop", "--headless", "--record", tmp_path / "s") as run:
        more_frames(tmp_path / "s", 1)
        shutil.rmtree(tmp_path / "s")
        run.terminate()
        out, errors = run.communicate(timeout=60)
    assert run.returncode == 1 and "was deleted or moved" in errors
    assert "The session is in" not in out and not (tmp_path / "s").exists()
