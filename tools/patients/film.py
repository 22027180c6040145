"""A made patient's video: which frame is shown when, what is done to it, and the truth."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import msgspec
import numpy as np

from hemiface.private_files import write_whole
from hemiface.vocabulary import Side
from tools.paths import cache_dir
from tools.patients.alter import HEALTHY, Alterer, Palsy
from tools.patients.sitter import Picture, sitter

FORMAT_VERSION = 1


class Shot(NamedTuple):
    sitter: str
    frame: int
    rest_s: float = 0.0  # the moment of the clip that a weak side is pulled back toward
    palsy: Palsy = HEALTHY


class Happening(msgspec.Struct, frozen=True):
    """Something that is true of a stretch of the video."""

    what: str
    onset_s: float
    end_s: float
    verdict: str = ""  # of a repetition


class Truth(msgspec.Struct, frozen=True):
    person: str
    side: Side | None
    happenings: tuple[Happening, ...] = ()
    version: int = FORMAT_VERSION


class Film(NamedTuple):
    name: str
    fps: int
    shots: list[Shot]
    truth: Truth

    def pictures(self) -> Iterator[Picture]:
        height, width = picture_of(self.shots[0]).shape[:2]
        for shot in self.shots:
            yield _fitted(picture_of(shot), width, height)

    def until(self, t_s: float) -> "Film":
        """Whatever is found in this was found by then."""
        return self._replace(name=f"{self.name}-cut", shots=self.shots[: int(t_s * self.fps) + 1])

    def video(self) -> Path:
        """Made once, with its truth beside it as JSON."""
        path = cache_dir("patients/films") / f"{self.name}.{_digest(self.shots)[:6]}.mp4"
        if not path.exists():
            for outdated in path.parent.glob(f"{self.name}.*"):
                outdated.unlink()
            path.with_suffix(".json").write_bytes(msgspec.json.encode(self.truth))
            self._write(path.with_suffix(".partial"))
            path.with_suffix(".partial").replace(path)
        return path

    def _write(self, path: Path) -> None:
        with av.open(str(path), "w", format="mp4") as container:
            options = {"crf": "18", "preset": "ultrafast", "threads": "1"}
            stream = container.add_stream("libx264", self.fps, options)
            stream.height, stream.width = picture_of(self.shots[0]).shape[:2]
            for picture in self.pictures():
                planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).astype(np.uint8)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
            container.mux(stream.encode())


def through(name: str, from_s: float, to_s: float, fps: int) -> list[int]:
    """A clip's frames at their own pace, forward or back."""
    count = max(2, round(abs(to_s - from_s) * fps))
    return [sitter(name).index(t_s) for t_s in np.linspace(from_s, to_s, count, endpoint=False)]


def to_and_fro(name: str, from_s: float, to_s: float, seconds: float, fps: int) -> list[int]:
    """Frames that last `seconds`, and begin and end at `from_s`, so that nothing jumps."""
    trips = int(np.ceil(seconds / 2 / abs(to_s - from_s)))
    far_s = from_s + np.sign(to_s - from_s) * seconds / 2 / trips
    out = through(name, from_s, far_s, fps)
    return [*out, sitter(name).index(far_s), *out[:0:-1]] * trips


@lru_cache(maxsize=600)
def picture_of(shot: Shot) -> Picture:
    if shot.palsy.absent:
        return sitter(shot.sitter).picture(shot.frame)
    path = cache_dir("patients/frames") / f"{_digest(shot)}.jpg"
    if not path.exists():
        made = alterer(shot.sitter, shot.rest_s).picture(shot.frame, shot.palsy)
        write_whole(path, cv2.imencode(".jpg", made, [cv2.IMWRITE_JPEG_QUALITY, 97])[1].tobytes())
    return np.asarray(cv2.imread(str(path)))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


@lru_cache(maxsize=8)
def alterer(name: str, rest_s: float) -> Alterer:
    return Alterer(sitter(name), rest_s)


def _fitted(picture: Picture, width: int, height: int) -> Picture:
    """A visitor's clip has another size than the patient's."""
    if picture.shape[:2] == (height, width):
        return picture
    shift = (np.array([width, height]) - picture.shape[1::-1]) // 2
    move = np.column_stack([np.eye(2), shift])
    return np.asarray(cv2.warpAffine(picture, move, (width, height), None, 0, cv2.BORDER_REPLICATE))
