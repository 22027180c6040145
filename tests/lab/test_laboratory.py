import json
import os
import shutil
import subprocess
import sys
from itertools import islice
from xml.etree import ElementTree

import numpy as np
import pytest

from hemiface.api import open_session
from hemiface.assets import DEMO_CLIP
from hemiface.errors import HemifaceError
from hemiface.live.capture.video import Video
from hemiface.live.lsl.bridge import _source_id
from hemiface.live.lsl.settings import lsl_settings
from hemiface.live.plan import Plan
from tests.running import HEMIFACE, environment, write_video
from tools.paths import REPO

# Loopback, and a link that leads nowhere, so that LSL has another interface to choose.
NETWORK = (
    "ip link set lo up && ip link add lab0 type veth peer name lab1 && "
    "ip addr add 192.0.2.1/24 dev lab0 && ip link set lab0 up && ip link set lab1 up"
)


def alone(*command, **options):
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", f'{NETWORK} && exec "$@"', "-"]
    return subprocess.run([*isolated, *command], capture_output=True, text=True, **options)


def test_an_inlet_gets_every_frame_at_its_capture_and_a_marker_is_recorded(tmp_path, run_dir):
    if not shutil.which("unshare") or alone("true").returncode:
        pytest.skip("needs a network namespace of its own, and so unshare and ip")
    # The demo's patient blinks at 1.7 s.
    pictures = [picture for picture, t_s in islice(Video.from_file(DEMO_CLIP), 70) if t_s < 2.3]
    clip = write_video(tmp_path / "Zelda.mp4", [np.zeros_like(pictures[0])] * 9 + pictures)
    (tmp_path / "empty.cfg").touch()
    variables = {**environment(), "LSLAPICFG": str(tmp_path / "empty.cfg")}
    peer = (sys.executable, "-m", "tests.lab.lsl_peer", clip, tmp_path / "s")
    done = alone(*peer, env=variables, cwd=REPO, timeout=200)
    assert done.returncode == 0, done.stderr
    told, session = json.loads(done.stdout), open_session(tmp_path / "s")
    assert told["code"] == 0 and "only on this machine" in told["errors"]
    assert "every interface" in told["errors"] and "acts on a patient" in told["errors"]
    assert told["answering"] == ["127.0.0.1"]
    assert told["found"] == ["Hemiface", "Hemiface details", "Hemiface events", "tones"]
    sent = [told[key] for key in ("measures", "events", "details", "described")]
    assert "Zelda" not in json.dumps(sent)

    channels = ElementTree.fromstring(told["described"][0]).iter("channel")
    channels = {c.findtext("label"): (c.findtext("unit"), c.findtext("side")) for c in channels}
    assert channels["excursion_brow_left_mm"] == ("millimeters", "left")
    assert channels["yaw_deg"] == ("degrees", "none")
    samples, stamps = map(np.array, zip(*told["measures"], strict=True))
    got = dict(zip(channels, samples.T, strict=True))
    # LSL gives an inlet nothing from before it joined, and the run does not wait for one.
    stored = {k: v[session["seq"] >= got["frame"][0]] for k, v in session.arrays().items()}
    assert got["frame"].tolist() == stored["seq"].tolist()
    np.testing.assert_array_equal(got["fissure_left_mm"], stored["fissure_left_mm"])
    assert np.isnan(got["excursion_brow_left_mm"]).any() and "ok" in stored["status"]
    assert np.abs(stamps - told["ahead_s"] - stored["captured_at"]).max() < 0.005

    details = [(json.loads(text), stamp) for (text,), stamp in told["details"]]
    events = {fields["name"]: (fields, stamp) for fields, stamp in details}
    # A marker is its name alone, or EEGLAB would give events the wrong ones.
    assert told["events"][-1] == [[details[-1][0]["name"]], details[-1][1]]
    onset, stamp = next(events[name] for name in events if name.startswith("onset/blink/"))
    assert stamp == pytest.approx(stamps[got["frame"] == onset["frame"]][0], abs=0.001)
    blink, stamp = next(events[name] for name in events if name.startswith("start/blink/"))
    assert stamp - blink["onset_s"] == pytest.approx(stamps[0] - got["t_s"][0], abs=0.001)
    assert blink["delay_s"] >= blink["duration_s"]

    (marker,) = session.annotations()
    assert (marker.rater, marker.label) == ("LSL tones", "=tone 顔")
    marked_at = session.metadata.started_at.timestamp() + marker.onset_s
    assert marked_at == pytest.approx(told["sent_at"], abs=1 / 30, rel=0)


@pytest.mark.parametrize("fault", ["missing", "old"])
def test_a_system_without_liblsl_is_told_what_to_install(tmp_path, fault):
    """pylsl raises these as it loads with no library, and as an old one is configured."""
    stand_ins = {
        "missing": "raise RuntimeError('LSL binary library file was not found.')",
        "old": "def set_config_content(content): raise NotImplementedError",
    }
    (tmp_path / "pylsl.py").write_text(stand_ins[fault])
    variables = environment()
    variables["PYTHONPATH"] = os.pathsep.join([str(tmp_path), variables.get("PYTHONPATH", "")])
    command = [*HEMIFACE, "demo", "--headless", "--lsl"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "liblsl 1.17.7 or later" in done.stderr and "PYLSL_LIB" in done.stderr


def test_the_source_id_lasts_and_tells_nothing_of_a_file_or_a_password():
    ids = [
        _source_id(Plan(source))
        for source in ("a.mp4", "b.mp4", "rtsp://me:a@cam/1", "rtsp://me:b@cam/1", "0", "1")
    ]
    assert ids[0] == ids[1] and ids[2] == ids[3] and len(set(ids)) == 4


@pytest.fixture
def configured(tmp_path, monkeypatch):
    def configure(text):
        (tmp_path / "lab.cfg").write_text(text, "utf-8")
        monkeypatch.setenv("LSLAPICFG", str(tmp_path / "lab.cfg"))
        return lsl_settings()

    return configure


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[tuning]\nTimerResolution = no number",
        "[multicast]\nResolveScope = machine\nTTLOverride = 9",
        "[lab]\nKnownPeers = {localhost, 127.0.0.1}",
        "[multicast]\n; ResolveScope = site",
    ],
)
def test_a_file_that_does_not_ask_for_the_network_keeps_to_this_machine(configured, text):
    assert configured(text) == (configured("").content, None, 16571, range(16572, 16604))
    assert "ResolveScope = machine" in configured(text).content


def test_the_laboratorys_own_word_is_followed(configured):
    wide = configured("\ufeff[multicast]\r\n  ResolveScope = link ; our switch\r\n")
    assert wide.widened_by and wide.content == "[multicast]\nResolveScope = link\n"
    peers = configured("[lab]\nKnownPeers = {emg-pc}")
    assert peers.widened_by and "ResolveScope = machine" in peers.content
    assert "SessionID = room 2" in configured("[lab]\nSessionID = room 2").content


@pytest.mark.parametrize(
    "text",
    [
        "[multicast]\nResolveScope = Machine",
        "[ports]\nBasePort = x",
        "[Lab]\nknownpeers = {a}",
        "ResolveScope = site",
    ],
)
def test_a_mistake_in_it_is_named_where_lsl_would_announce_to_the_site(configured, text):
    with pytest.raises(HemifaceError, match=r"lab\.cfg"):
        configured(text)
