"""Borrowing a decoded frame's own planes, for the usual kinds of video."""

import re
from functools import cache

import av
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.planes import Planes

_PLANAR = re.compile(r"yuvj?4(20|22|44)p(10le)?")
_FULL_RANGE = 2
# Red's and blue's shares of luma, by ITU-T H.273's number. FFmpeg takes 2, unspecified, for BT.601.
_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)} | dict.fromkeys((2, 5, 6), (0.299, 0.114))


def planes_of(frame: av.VideoFrame) -> Planes | None:
    kind = _PLANAR.fullmatch(frame.format.name)
    if not kind or frame.colorspace not in _SHARES or frame.width % 2 or frame.height % 2:
        return None
    values = np.dtype("<u2" if kind[2] else "u1")
    yuv: tuple[np.ndarray, ...] = tuple(
        np.ndarray((p.height, p.width), values, p, strides=(p.line_size, values.itemsize))  # type: ignore[arg-type]
        for p in frame.planes
    )
    full = frame.color_range == _FULL_RANGE or kind[0].startswith("yuvj")
    return Planes(yuv, _to_bgr(frame.colorspace, full), 10 if kind[2] else 8)


@cache
def _to_bgr(colour_space: int, full_range: bool) -> NDArray[np.float32]:
    red, blue = _SHARES[colour_space]
    luma = np.array([blue, 1 - red - blue, red])
    to_yuv = np.array(
        [luma, ((1, 0, 0) - luma) / (2 - 2 * blue), ((0, 0, 1) - luma) / (2 - 2 * red)]
    )
    black, spans = (0, (255, 255, 255)) if full_range else (16, (219, 224, 224))
    matrix = np.linalg.inv(to_yuv) * 255 / spans
    return np.column_stack([matrix, -matrix @ (black, 128, 128)]).astype(np.float32)
