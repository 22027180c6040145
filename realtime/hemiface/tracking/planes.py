"""A video's picture as its decoder left it. Only the pixels that are looked at are converted."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import Picture

BLACK_YUV = (0, 128, 128)


@dataclass(frozen=True, slots=True)
class Planes:
    """An upright picture's luma and two planes of chroma, which may be half as wide or high.

    `to_bgr` is the 3×4 map from their values, at 8 bits, to blue, green and red.
    """

    yuv: tuple[NDArray[Any], ...]
    to_bgr: NDArray[np.float32]
    bits: int = 8

    @property
    def shape(self) -> tuple[int, int, int]:
        height, width = self.yuv[0].shape
        return height, width, 3

    def grey(self) -> "Planes":
        """Its luma alone, which converts to one channel."""
        gain, *chroma, offset = self.to_bgr[1].tolist()
        return Planes(self.yuv[:1], np.array([[gain, offset + 128 * sum(chroma)]], "f4"), self.bits)

    def part(self, rows: slice, columns: slice, halved: bool = False) -> Picture:
        """Luma and chroma side by side in each pixel. The slices' ends must be even."""
        parts = []
        size = ((columns.stop - columns.start) >> halved, (rows.stop - rows.start) >> halved)
        for plane in self.yuv:
            down, across = (self.shape[axis] // plane.shape[axis] for axis in (0, 1))
            own = plane[rows.start // down : rows.stop // down]
            own = np.ascontiguousarray(own[:, columns.start // across : columns.stop // across])
            if down == across == 2 and not halved:  # as FFmpeg does, and far faster than `resize`
                own = _merged([own, own]).reshape(len(own), -1).repeat(2, axis=0)
            elif own.shape[::-1] != size:
                own = cv2.resize(own, size, interpolation=cv2.INTER_LINEAR)
            parts.append(_eight_bits(own, self.bits))
        return _merged(parts) if parts[1:] else parts[0]


View = Picture | Planes


def whole(view: View) -> Picture:
    if not isinstance(view, Planes):
        return view
    height, width, _ = view.shape
    mixed = view.part(slice(0, height), slice(0, width))
    return np.asarray(cv2.transform(mixed, view.to_bgr), np.uint8)


def brightness(view: View, rows: slice, columns: slice) -> NDArray[np.uint8]:
    """Some pixels' luma, or their green, which is most of it."""
    if isinstance(view, Planes):
        return _eight_bits(view.yuv[0][rows, columns], view.bits)
    return view[rows, columns, 1]


def _merged(planes: list[NDArray[Any]]) -> NDArray[Any]:
    """Of contiguous planes. OpenCV writes aligned memory past the processor's cache, which takes
    ten times as long, so this starts one value off."""
    room = np.empty(planes[0].size * len(planes) + 64, planes[0].dtype)
    start = -room.ctypes.data % 64 // room.itemsize + 1
    out = room[start : start + len(room) - 64].reshape(*planes[0].shape, len(planes))
    cv2.merge(planes, out)
    return out


def _eight_bits(values: NDArray[Any], bits: int) -> NDArray[np.uint8]:
    return values if bits == 8 else (values >> (bits - 8)).astype(np.uint8)
