"""Commands on a stand-in webcam, through OpenCV's real V4L2 back end."""

import json
import re
import subprocess
import sys
from contextlib import closing

import cv2
import numpy as np
import pytest

from hemiface.bus import address
from hemiface.bus.client import Client
from tests.hardware.conftest import USB_2
from tests.running import hemiface, started, until

fcntl = pytest.importorskip("fcntl")

SAVE_A_PICTURE = """
import itertools, sys, numpy
from hemiface.live.capture.camera import Camera
numpy.save(sys.argv[1], [picture for picture, _ in itertools.islice(Camera(0), 4)])
"""


def pictures(tmp_path):
    command = [sys.executable, "-c", SAVE_A_PICTURE, tmp_path / "seen.npy"]
    subprocess.run(command, check=True)
    return np.load(tmp_path / "seen.npy").astype(int)


def wait_until_measured():
    (monitor,) = until(address.running)
    with closing(Client(monitor)) as client:
        until(lambda: client.poll(0.05) and client.sample.result.measures.status == "ok")


def wait_for_line(stream, pattern):
    passed = []
    for line in stream:
        if re.search(pattern, line):
            return line
        passed.append(line)
    raise AssertionError(f"{pattern} is not in {passed}")


@pytest.mark.parametrize(
    ("modes", "chosen"),
    [
        (USB_2, "MJPG 1280 720 30"),
        (("MJPG 1280 720 60",), "MJPG 1280 720 30"),
        (("YUYV 640 480 30",), "YUYV 640 480 30"),
        (("YUYV 640 480 30", "YUYV 1280 720 10"), "YUYV 640 480 30"),
        (("YUYV 640 480 15", "YUYV 1280 720 15"), "YUYV 1280 720 15"),
        (("NV12 1280 720 30",), "NV12 1280 720 30"),
        (("GREY 640 360 30",), "GREY 640 360 30"),
    ],
)
def test_the_best_mode_is_chosen_and_its_picture_is_true(webcam, tmp_path, modes, chosen):
    webcam.offer(*modes)
    seen = pictures(tmp_path)
    assert webcam.streaming == chosen
    fourcc, width, height, _ = chosen.split()
    shown = webcam.picture(int(width), int(height))
    if fourcc == "GREY":
        shown = np.dstack([cv2.cvtColor(shown, cv2.COLOR_BGR2GRAY)] * 3)
    assert np.abs(seen - shown).mean() < 2


def test_frames_that_are_lost_on_the_cable_are_passed_over(webcam, tmp_path):
    webcam.begin("damaged")
    assert np.abs(pictures(tmp_path) - webcam.picture(1280, 720)).mean() < 2


def test_the_monitor_measures_then_tells_of_a_halved_rate_and_of_a_pulled_cable(webcam):
    with started("monitor", "0", "--headless") as run:
        wait_until_measured()
        webcam.begin("dim")
        wait_for_line(run.stderr, r"^Camera 0 gives only \d+ frames a second.*add light")
        webcam.unplug()
        assert run.stderr.read() == "Desk Cam is not plugged in: check its cable.\n"
        assert run.wait(120) == 1


@pytest.mark.parametrize(
    ("fault", "words"), [("absent", "was not found"), ("held", "busy"), ("format", "format")]
)
def test_a_camera_that_cannot_be_used_is_one_sentence(webcam, fault, words):
    with (webcam.root / "dev/video0").open() as node:
        if fault == "absent":
            webcam.unplug()
        elif fault == "held":
            fcntl.flock(node, fcntl.LOCK_EX)
        else:
            webcam.offer("H264 1280 720 30")
        run = hemiface("monitor", "0", "--headless")
    (said,) = (line for line in run.stderr.splitlines() if "has not been checked" not in line)
    assert run.returncode == 1 and words in said


def test_the_doctor_names_the_camera_and_finds_its_halved_rate(webcam):
    webcam.begin("dim")
    camera = json.loads(hemiface("doctor", "--json").stdout)["checks"][0]
    assert camera["found"].startswith("Desk Cam (number 0) gives 1280×720")
    assert 0 < camera["figures"]["fps"] < 24
    assert camera["fix"].startswith("Add light")


def test_a_bed_loses_its_camera_and_finds_it_again_under_another_number(webcam):
    with started("bedside", "0", "--headless") as bed:
        wait_until_measured()
        webcam.unplug()
        wait_for_line(bed.stdout, "Camera gone")
        webcam.plug(2)
        wait_until_measured()
        bed.terminate()
        assert bed.wait(120) == 0
