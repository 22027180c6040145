"""A session's pictures, by frame or by time."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import JpegImagePlugin

from hemiface.live.capture.limits import PHOTO_PIXELS
from hemiface.store import film
from hemiface.store.metadata import VIDEO
from hemiface.store.part import Part
from hemiface.store.timeline import PartOffset
from hemiface.tracking.face import Picture

_SAME_S = 0.005  # the film's times are whole milliseconds, nudged apart where two would be equal


class Pictures:
    """Use it from one thread. `part_of` is `Session.part_of`."""

    def __init__(self, part_of: Callable[[int], tuple[Part, PartOffset]]) -> None:
        self._part_of = part_of
        self._reader: PartPictures | None = None

    def get(self, frame: int) -> Picture | None:
        """None where no picture was kept, or the film is damaged."""
        part, place = self._part_of(frame)
        if self._reader is None or self._reader.part is not part:
            self._reader = PartPictures(part)
        return self._reader.get(frame - place.frames)


class PartPictures:
    """Keeps the run of pictures that it is in, so a step either way is quick."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self._keyframes = dict(part.database.rows("SELECT frame, byte FROM keyframes"))
        self._starts = list(self._keyframes)
        self._reformatter = VideoReformatter()
        self._run = -1
        self._decoded: list[av.VideoFrame] = []
        self._rest: Iterator[av.VideoFrame] = iter(())

    def get(self, frame: int) -> Picture | None:
        database = self.part.database
        if self.part.metadata.photos:
            for (jpeg,) in database.rows("SELECT jpeg FROM photos WHERE frame = ?", frame):
                return _from_jpeg(jpeg)
        if (decoded := self._decode(frame)) is None:
            return None
        rows = database.rows(
            "SELECT t_s, width_px, height_px FROM frames WHERE frame IN (0, ?) ORDER BY frame",
            frame,
        )
        # After damage the count is off, and another moment's picture must not pass for this one.
        if decoded.time is None or abs(decoded.time - rows[-1][0]) > _SAME_S:
            return None
        return film.to_picture(decoded, rows[0][1:], rows[-1][1:], self._reformatter)

    def _decode(self, frame: int) -> av.VideoFrame | None:
        run = bisect_right(self._starts, frame) - 1
        if run < 0:
            return None
        if run != self._run:
            start, *after = (self._keyframes[each] for each in self._starts[run : run + 2])
            header_bytes = self._keyframes[self._starts[0]]
            path = self.part.folder / VIDEO
            self._rest = film.decode_run(path, header_bytes, start, after[0] if after else None)
            self._run, self._decoded = run, []
        while len(self._decoded) <= frame - self._starts[run]:
            if (decoded := next(self._rest, None)) is None:
                return None
            self._decoded.append(decoded)
        return self._decoded[frame - self._starts[run]]


def _from_jpeg(jpeg: bytes) -> Picture | None:
    """A session may come from anyone, so its bytes do not get to choose the decoder."""
    with (
        suppress(OSError, ValueError, TypeError, SyntaxError),
        JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg)) as image,
    ):
        if image.width * image.height <= PHOTO_PIXELS:
            return np.ascontiguousarray(np.asarray(image.convert("RGB"))[..., ::-1])
    return None
