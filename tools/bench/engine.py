"""The whole analysis beside MediaPipe's two trackers: speed on one core, agreement and jitter."""

import math
import os
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.face.analysis.core import Core
from hemiface.live.capture.photo import read_photo
from hemiface.live.capture.video import Video
from hemiface.tracking.crop import Crop
from hemiface.tracking.face import Face, Picture
from hemiface.tracking.landmarks import MESH_NUMBERS, rows
from hemiface.tracking.mesh import CROP_PX, MARGIN, Mesh
from hemiface.tracking.patches import EYE_DISTANCE_MM, eye_distance_px
from hemiface.tracking.tracker import Tracker
from tools.bench.clips import clip
from tools.bench.live import HEMIFACE
from tools.bench.table import Row
from tools.evaluate.peers import PEERS, FaceMesh
from tools.paths import DATA

_CLIPS = ("rest_1080p.mp4", "smile.mp4", "talking_lbax4n.mpg")
_FPS = 30
_ROUNDS = 3
_TARGET = 3
_START_FRAMES = 30
_SCORED = rows("eye_inner", "eye_outer", "lid_upper", "lid_lower", "brow", "corner").ravel()


def run() -> list[Row]:
    cv2.setNumThreads(1)
    return [*speed(), *command_speed(), agreement(), *jitter()]


def speed() -> list[Row]:
    """Mean CPU time of all threads, so that any helper thread counts as time on the one core."""
    core, spent_s, frames = Core(device="cpu"), defaultdict[str, float](float), 0
    for owner, name, stage in (
        (core.tracker.mesh, "named", "mesh"),
        (core.tracker, "reader", "reader"),
        (core.tracker, "track", "track"),
    ):
        setattr(owner, name, _timed(getattr(owner, name), spent_s, stage))
    process = _timed(core.process, spent_s, "whole")
    for name in _CLIPS * _ROUNDS:
        first, *pictures = _pictures(name)
        peers = {name: peer(video=True) for name, peer in PEERS.items()}
        for peer in peers.values():  # Each finds the face before the clock starts.
            peer(first)
        core.reset()
        before = spent_s.copy()
        core.process(first, 0.0)
        spent_s.clear()
        spent_s.update(before)
        for number, picture in enumerate(pictures, 1):
            process(picture, number / _FPS)
        for name, peer in peers.items():
            landmarks = _timed(peer.landmarks, spent_s, name)
            for picture in pictures:
                landmarks(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        frames += len(pictures)

    ms = {stage: 1000 * seconds / frames for stage, seconds in spent_s.items()}
    stages = {
        "checks by the mesh": ms["mesh"],
        "patches and our network": ms["reader"],
        "lock, sight and steadying": ms["track"] - ms["mesh"] - ms["reader"],
        "measures, events and grade": ms["whole"] - ms["track"],
    }
    landmarker, face_mesh = ms["Face Landmarker"] / ms["whole"], ms["Face Mesh"] / ms["whole"]
    return [
        *(Row(f"{name} alone", f"{ms[name]:.2f} ms") for name in PEERS),
        Row("whole analysis", f"{ms['whole']:.2f} ms, {1000 / ms['whole']:.0f} frames a second"),
        *(Row(f"  {stage}", f"{value:.2f} ms") for stage, value in stages.items()),
        Row(
            "rate against the Face Landmarker",
            f"{landmarker:.2f}×",
            f"{_TARGET}×",
            met=landmarker >= _TARGET,
        ),
        Row("rate against Face Mesh", f"{face_mesh:.2f}×"),
    ]


def command_speed() -> list[Row]:
    """All that `hemiface analyze` spends on a frame. A very short video gives its start-up."""
    whole, start = clip(640, 480, _FPS), clip(640, 480, _FPS, _START_FRAMES)
    began_s = time.process_time()
    frames = sum(1 for _ in Video.from_file(whole))
    decoding_ms = 1000 * (time.process_time() - began_s) / frames
    _analyze_s(start)  # fills the caches
    ours_ms, peer_ms = [], []
    for _ in range(_ROUNDS):
        ours_ms.append(1000 * (_analyze_s(whole) - _analyze_s(start)) / (frames - _START_FRAMES))
        spent_s = defaultdict[str, float](float)
        landmarks = _timed(PEERS["Face Landmarker"](video=True).landmarks, spent_s, "peer")
        for picture, _ in Video.from_file(whole):
            landmarks(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        peer_ms.append(1000 * spent_s["peer"] / frames)
    ours, peer = median(ours_ms), median(peer_ms)
    return [
        Row("analyze on 640×480 video", f"{ours:.2f} ms, of which decoding {decoding_ms:.2f}"),
        Row("  the Face Landmarker alone", f"{peer:.2f} ms"),
        Row("  rate against it", f"{peer / ours:.2f}×", f"{_TARGET}×", met=peer >= _TARGET * ours),
        Row("  rate against it, when it must decode too", f"{(peer + decoding_ms) / ours:.2f}×"),
    ]


def _analyze_s(video: Path) -> float:
    """The CPU time of the command and its workers."""
    before = os.times()
    with TemporaryDirectory() as out:
        command = [*HEMIFACE, "analyze", str(video), "--out", out, "--cores", "1", "--cpu"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def agreement() -> Row:
    mesh, photos = Mesh(), sorted((DATA / "london").glob("*.jpg"))[::5]
    percent = 100 * float(np.mean([disagreement(mesh, read_photo(path)) for path in photos]))
    name = f"mesh against MediaPipe's on the same crops ({len(photos)} real faces)"
    return Row(name, f"{percent:.3f}% of the eye distance", "0.1%", met=percent <= 0.1)


def disagreement(mesh: Mesh, picture: Picture) -> float:
    """Mean distance in 3D as a share of the eye distance, on the crop that MediaPipe would cut.

    MediaPipe does not give out its crop, but in video it follows from the last frame's points.
    """
    reference = FaceMesh(video=True, refined=False)
    last, wanted = reference.mesh(picture), reference.mesh(picture)
    assert last is not None and wanted is not None
    low, high = last[:, :2].min(axis=0), last[:, :2].max(axis=0)
    left, right = last[MESH_NUMBERS[rows("eye_outer")[:, 0]]]
    angle_rad = math.atan2(left[1] - right[1], left[0] - right[0])
    x, y = (low + high) / 2
    crop = Crop(x, y, MARGIN * (high - low).max(), angle_rad)
    matrix, flags = crop.matrix(CROP_PX), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = cv2.warpAffine(picture, matrix, (CROP_PX, CROP_PX), None, flags, cv2.BORDER_REPLICATE)
    points = mesh(np.asarray(pixels, np.uint8))[0]
    points[:, :2] = points[:, :2] @ matrix[:, :2].T + matrix[:, 2]
    points[:, 2] *= crop.size_px / CROP_PX
    distance_px = np.linalg.norm(points - wanted, axis=1).mean()
    return float(distance_px) / eye_distance_px(wanted.take(MESH_NUMBERS, 0, mode="clip"))


def jitter() -> list[Row]:
    photo = cv2.resize(
        read_photo(DATA / "london" / "001_rest.jpg"),
        None,
        fx=0.6,
        fy=0.6,
        interpolation=cv2.INTER_AREA,
    )
    noise = np.random.default_rng(0).normal(0, 4, (60, *photo.shape))
    stills = {
        "a real face sitting still": _pictures("rest_1080p.mp4"),
        "a real photo with sensor noise": list((photo + noise).clip(0, 255).astype(np.uint8)),
    }
    found = []
    for name, pictures in stills.items():
        tracker, plain = Tracker("cpu"), FaceMesh(video=True)
        ours = _jitter_mm([tracker.track(each, k / _FPS) for k, each in enumerate(pictures)])
        theirs = _jitter_mm([plain(each) for each in pictures])
        measured = f"{ours:.3f} mm against {theirs:.3f}: {ours / theirs:.2f}×"
        found.append(Row(f"jitter on {name}", measured, "1×", "0.5×", ours <= theirs))
    return found


def _jitter_mm(faces: list[Face | None]) -> float:
    """The root mean square step between frames of the scored points, less the head's own."""
    points: NDArray = np.array([face.points for face in faces if face])
    steps = np.diff(points[5:, _SCORED, :2], axis=0) * EYE_DISTANCE_MM / eye_distance_px(points[0])
    return float(np.sqrt(steps.var(axis=1).sum(axis=1).mean()))


def _pictures(name: str) -> list[Picture]:
    video = Video.from_file(DATA / "clips" / name)
    pictures = [picture for picture, _ in islice(video, 100)]
    video.close()
    return pictures


def _timed(
    function: Callable[..., Any], spent_s: dict[str, float], stage: str
) -> Callable[..., Any]:
    def timed(*arguments: Any) -> Any:
        began_s = time.process_time()
        result = function(*arguments)
        spent_s[stage] += time.process_time() - began_s
        return result

    return timed
