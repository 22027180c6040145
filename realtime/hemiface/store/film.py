"""video.mkv: H.264 in Matroska, with each picture at its capture time.

Every picture is a cluster of its own, so a file cut anywhere plays up to the cut. Matroska's own
index is written last and a kill loses it, so the database keeps each keyframe's byte instead.
"""

import io
import os
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter

from hemiface.private_files import private
from hemiface.tracking.face import Picture

TIME_BASE = Fraction(1, 1000)  # Matroska's own
# A seek decodes at most this many pictures.
KEYFRAME_EVERY = 20
# The quickest preset leaves the processor to the analysis. With zero latency, a kill loses no
# frames inside the encoder. At a lower quality, a second analysis would drift from the first.
_ENCODER = {
    "preset": "ultrafast",
    "tune": "zerolatency",
    "crf": "20",
    "g": str(KEYFRAME_EVERY),
}
MUXER = {"flush_packets": "1", "cluster_time_limit": "0", "cluster_size_limit": "0"}
# A session may come from anyone, so only the decoder of our own format is allowed to read it.
_READER = {"analyzeduration": "1", "fpsprobesize": "0", "codec_whitelist": "h264"}
_BUFFER_BYTES = 8 << 20  # holds the pictures between two flushes


def planes(picture: Picture, size_px: tuple[int, int]) -> np.ndarray:
    """A copy for the encoder, at the film's size, with a row or column added to make that even."""
    image: np.ndarray = picture
    if image.shape[1::-1] != size_px:
        image = cv2.resize(image, size_px, interpolation=cv2.INTER_AREA)
    width, height = size_px
    if width % 2 or height % 2:
        image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    return cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)


def add_stream(
    container: OutputContainer, size_px: tuple[int, int], options: dict[str, str]
) -> av.VideoStream:
    # The colour space is the one that OpenCV converts to. Players assume another for HD.
    stream = container.add_stream("libx264", 30, {**options, "colorspace": "smpte170m"})
    (stream.width, stream.height), stream.pix_fmt = size_px, "yuv420p"
    stream.time_base = stream.codec_context.time_base = TIME_BASE
    return stream


class FilmWriter:
    """A picture reaches the file when the next one is added, or on `close`."""

    def __init__(self, path: Path) -> None:
        self._file = open(path, "xb", _BUFFER_BYTES, opener=private)  # noqa: SIM115
        self._container = av.open(self._file, "w", "matroska", container_options=MUXER)
        self._stream: av.VideoStream | None = None
        self._last_ms = -1
        self.size_bytes = 0

    def add(self, picture: np.ndarray, t_s: float) -> int | None:
        """`picture` is from `planes`. For a keyframe, returns the byte at which it starts."""
        frame = av.VideoFrame.from_numpy_buffer(picture, "yuv420p")
        if self._stream is None:
            size_px = (frame.width, frame.height)
            self._stream = stream = add_stream(self._container, size_px, _ENCODER)
            stream.codec_context.thread_count = 0 if frame.width * frame.height > 1 << 21 else 1
        frame.pts = self._last_ms = max(round(t_s / TIME_BASE), self._last_ms + 1)
        frame.time_base = TIME_BASE
        (packet,) = self._stream.encode(frame)
        keyframe = packet.is_keyframe
        self._container.mux(packet)
        return self._file.tell() if keyframe else None

    def flush(self) -> None:
        self._file.flush()

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self) -> None:
        try:
            self._container.close()
            self.size_bytes = self._file.seek(0, os.SEEK_END)
            self.sync()
        finally:
            with suppress(OSError):  # a full disk has already raised
                self._file.close()


def decode_run(
    path: Path, header_bytes: int, start: int, end: int | None
) -> Iterator[av.VideoFrame]:
    """The pictures from one keyframe's byte to the next one's. It stops early at damage."""
    with suppress(OSError, av.FFmpegError, IndexError):
        with path.open("rb") as file:
            header = file.read(header_bytes)
            file.seek(start)
            run = io.BytesIO(header + file.read(-1 if end is None else end - start))
        # With no `seek`, FFmpeg does not look for the index that the header points to.
        stream = SimpleNamespace(read=run.read)
        with av.open(stream, "r", "matroska", _READER) as film:
            video = film.streams.video[0]
            if video.codec_context is None or video.codec_context.name != "h264":
                return
            video.codec_context.thread_count = 1
            video.codec_context.options = {"err_detect": "explode"}  # or it guesses at lost parts
            yield from film.decode(video)


def to_picture(
    frame: av.VideoFrame,
    film_px: tuple[int, int],
    size_px: tuple[int, int],
    reformatter: VideoReformatter,
) -> Picture:
    """Undoes `planes`."""
    image = reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()
    image = image[: film_px[1], : film_px[0]]
    return np.ascontiguousarray(image if size_px == film_px else cv2.resize(image, size_px))
