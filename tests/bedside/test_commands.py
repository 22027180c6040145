"""The bedside's commands, and their promises of privacy."""

import csv
import json
import re
import shutil
import subprocess
from math import inf

import pytest

from hemiface.assets import DEMO_CLIP
from hemiface.face.analysis.result import Settings
from hemiface.store.metadata import describe
from hemiface.store.writer import SessionWriter
from tests.nights import leave_a_droop
from tests.running import hemiface, started, until
from tools.paths import REPO
from tools.patients.alter import Palsy
from tools.patients.nights import Night, Stretch
from tools.simulate import Droop, Scene, Sleep, draw_patient, frames, resting
from tools.simulate.video import write_video
from tools.ward import network, privacy
from tools.ward.rig import family, free_place


def test_analyze_adds_the_advisories_of_a_sleeper_lying_on_their_side(shared_data, tmp_path):
    script = resting(0, 68, Sleep(-9, inf, 0, 2.5), Droop(30, inf, "left", 3.5))
    scene = Scene((400, 320), face_px=180, roll_deg=70)
    filmed = frames(draw_patient(3, "train", kind="healthy"), script, scene, 2)
    write_video(tmp_path / "night.mp4", (picture for picture, _ in filmed), 2)
    done = hemiface("analyze", tmp_path / "night.mp4", "--bedside", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    with (tmp_path / "out" / "events.csv").open(encoding="utf-8-sig") as file:
        slow, droop, eye = (row for row in csv.DictReader(file) if row["kind"] == "advisory")
    assert slow["label"] == "too_slow"
    assert (droop["label"], droop["side"], droop["region"]) == ("new_droop", "left", "mouth")
    assert 35 < float(droop["onset_s"]) < 60
    assert (eye["label"], eye["side"], eye["region"]) == ("eye_exposure", "right", "eye")


def test_a_real_face_recovers_has_a_visitor_and_relapses(shared_data, tmp_path):
    patient, visitor = Stretch("rest_1080p", 0.1, 1.6), Stretch("talking_lbax4n", 0.1, 1.1)
    night = Night().stay(patient, 24, Palsy("left", droop_mm=5)).stay(patient, 21)
    night.stay(visitor, 20, Palsy("right", droop_mm=5)).stay(patient, 9)
    relapse_s = night.t_s
    video = night.stay(patient, 21, Palsy("left", droop_mm=3.5)).film("course").video()
    done = hemiface("analyze", video, "--bedside", "--json", "--out", tmp_path / "out")
    review = json.loads(done.stdout)["files"][0]["bedside"]
    found = [each["finding"] for each in review["advisories"] if each["finding"]["side"]]
    found = [each for each in found if each["label"] != "eye_exposure"]  # the loop has no blink
    assert [(each["label"], each["side"]) for each in found] == [
        ("improved", "left"),
        ("new_droop", "left"),
    ]
    assert "same_patient" in dict(review["questions"]).values()
    assert relapse_s - 9 < found[1]["since_s"] < relapse_s + 5


def test_a_bed_that_is_ended_with_a_droop_standing_tells_the_ward(run_dir, inbox):
    leave_a_droop(str(DEMO_CLIP), "P-1")
    options = "--bed", "Bed 7", "--headless", "--duration", 0.2, "--escalate", inbox.url
    assert "Still standing: New left droop." in hemiface("bedside", DEMO_CLIP, *options).stdout
    assert inbox.received[-1]["title"] == "Bed 7: The watch has ended"


def test_bedside_prints_only_json_when_asked(run_dir):
    done = hemiface("bedside", DEMO_CLIP, "--headless", "--json", "--duration", 0.5, "--bed", "4a")
    assert (done.returncode, done.stderr) == (0, "")
    report = json.loads(done.stdout)["modes"]["bedside"]
    assert (report["state"]["name"], report["log"][0]["action"]) == ("4a", "started")


def test_a_restart_with_its_recording_and_the_camera_off_carries_on_and_sends_the_droop(
    run_dir, tmp_path, inbox, monkeypatch
):
    source = f"http://nurse:secret@{free_place()}/"
    leave_a_droop(source, "P-1")
    about = describe("bedside", "P-1", "camera", Settings(), mirrored=False, video=False)
    SessionWriter(tmp_path / "night", about, 1).close("finished")
    monkeypatch.setenv("HEMIFACE_NOTIFY", f"{inbox.url}/t0ken")
    options = "--bed", "Bed 7", "--record", tmp_path / "night", "--headless"
    with started("bedside", source, *options) as bed:
        until(lambda: inbox.received or bed.poll() is not None)
        assert inbox.received[0]["title"] == "Bed 7: New left droop"
        assert not any("t0ken" in str(each.cmdline()) for each in family(bed))
        bed.terminate()
        said = "".join(bed.communicate())
    assert (bed.returncode, (tmp_path / "night" / "part-2").is_dir()) == (0, True), said
    assert "Left and right not checked" in said and "t0ken" not in said
    done = hemiface("view", "--headless", "--duration", 0.1)
    assert "Bed 7: Not running since " in done.stdout and "New left droop" in done.stdout


def test_a_bed_that_cannot_keep_the_computer_awake_says_so(run_dir, monkeypatch):
    monkeypatch.setenv("WAKEPY_FORCE_FAILURE", "1")
    with started("bedside", DEMO_CLIP, "--loop", "--headless") as bed:
        assert any("Computer may go to sleep" in line for line in bed.stdout)


def test_revoking_an_unknown_station_says_who_is_paired(tmp_path):
    assert hemiface("pair", "desk", "10.0.0.5:5570", "--out", tmp_path / "p").returncode == 0
    done = hemiface("revoke", "dsk")
    assert done.returncode == 1
    assert done.stderr == "dsk is not paired with this machine, which has: desk.\n"


def test_across_namespaces_only_a_paired_key_gets_in():
    if reason := network.why_not():
        pytest.skip(reason)
    untimed = [row for row in network.run() if not row.name.startswith("Cut link")]
    assert [row for row in untimed if not row.met] == []


def test_another_user_reaches_nothing_and_no_port_is_open():
    if reason := privacy.why_not_other_user():
        pytest.skip(reason)
    assert [row for row in privacy.other_user() if not row.met] == []


def test_by_default_no_process_names_a_network_address():
    assert privacy.outward("7 connect(3, {sa_family=AF_INET6, sin6_port=htons(443)}, 28) = 0")
    if reason := privacy.why_not_trace():
        pytest.skip(reason)
    assert [row for row in privacy.traced(2, analyze=False) if not row.met] == []


def test_systemd_accepts_the_unit_in_the_docs(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    (unit,) = re.findall(r"```ini\n(.*?)```", (REPO / "docs/ward.md").read_text("utf-8"), re.S)
    path = tmp_path / "hemiface-bed@4.service"
    path.write_text(re.sub(r"ExecStart=\S+", f"ExecStart={shutil.which('true')}", unit))
    done = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert (done.returncode, path.name in done.stderr) == (0, False), done.stderr
