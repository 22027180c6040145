"""A real person's clip, cropped to the head, with MediaPipe's own mesh on every frame."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from tools.paths import DATA, REAL, cache_dir

Picture = NDArray[np.uint8]
Points = NDArray[np.floating[Any]]  # (478, 3) in pixels; or more axes in front

RATE = 15  # frames a second, about: every n-th frame is kept
EYES_APART_MM = 63.0  # the usual adult's, which gives every size its scale
_MOST_PIXELS_BETWEEN_EYES = 90
_CROP_IN_EYE_DISTANCES = 4.4
_OODLBEE = "oodlbee/paresis_detection/temp/temp_video_20240121_102104.mp4"


@dataclass(frozen=True)
class Sitter:
    """The frames of one clip in which the mesh found a face."""

    name: str
    fps: float
    jpegs: list[NDArray[np.uint8]]
    points: Points

    @property
    def person(self) -> str:
        return person_of(self.name)

    @property
    def duration_s(self) -> float:
        return len(self.jpegs) / self.fps

    def index(self, t_s: float) -> int:
        return min(round(t_s * self.fps), len(self.jpegs) - 1)

    def picture(self, index: int) -> Picture:
        return np.asarray(cv2.imdecode(self.jpegs[index], cv2.IMREAD_COLOR))


def person_of(name: str) -> str:
    return name.partition("-")[0]


def sources() -> dict[str, Path]:
    """Each whole face's clip by its name: `p10`, and `p10-2` for that person's second."""
    found = {"oodlbee": REAL / "footage" / _OODLBEE}
    found |= {path.stem: path for path in (DATA / "clips").glob("*.mp[4g]")}
    with (DATA / "footage.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["kind"] in ("ordinary", "exercises"):
                name = row["person"] + ("-2" if row["person"] in found else "")
                found[name] = REAL / "footage" / row["repository"] / row["path"]
    return found


@lru_cache(maxsize=8)
def sitter(name: str) -> Sitter:
    path = cache_dir("patients/sitters") / f"{name}.npz"
    if not path.exists():
        _prepare(sources()[name], path)
    with np.load(path) as kept:
        jpegs = np.split(kept["jpegs"], kept["ends"][:-1])
        return Sitter(name, float(kept["fps"]), jpegs, kept["points"])


def _prepare(source: Path, path: Path) -> None:
    from tools.evaluate.peers import FaceMesh

    tracker = FaceMesh(video=True)
    jpegs, points = [], []
    with av.open(str(source)) as container:
        rate = float(container.streams.video[0].guessed_rate or RATE)
        step = max(1, round(rate / RATE))
        frames = (frame for n, frame in enumerate(container.decode(video=0)) if n % step == 0)
        upright = (np.rot90(f.to_ndarray(format="bgr24"), round(f.rotation / 90)) for f in frames)
        for picture in cropped(upright):
            if (mesh := tracker.mesh(picture)) is not None:
                jpegs.append(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 97])[1])
                points.append(mesh)
    ends = np.cumsum([len(jpeg) for jpeg in jpegs])
    np.savez(path, fps=rate / step, jpegs=np.concatenate(jpegs), ends=ends, points=points)


def cropped(pictures: Iterable[NDArray[Any]]) -> Iterator[Picture]:
    """One box for the whole clip, about the first face, so that the head still moves in it."""
    from tools.evaluate.peers import FaceMesh

    finder, box = FaceMesh(), None
    for picture in pictures:
        if box is None:
            if (mesh := finder.mesh(np.ascontiguousarray(picture))) is None:
                continue
            apart = float(np.linalg.norm(mesh[468] - mesh[473]))
            x, y = mesh[:, :2].mean(axis=0)
            half = apart * _CROP_IN_EYE_DISTANCES / 2
            box = np.s_[
                max(0, int(y - half)) : int(y + half), max(0, int(x - half)) : int(x + half)
            ]
            scale = min(1.0, _MOST_PIXELS_BETWEEN_EYES / apart)
        height, width = (round(n * scale / 2) * 2 for n in picture[box].shape[:2])
        yield np.asarray(cv2.resize(picture[box], (width, height), interpolation=cv2.INTER_AREA))
