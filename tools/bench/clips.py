"""The simulated demo patient as H.264, at any size and rate."""

import zlib
from pathlib import Path

import av
import cv2

from hemiface.assets import DEMO_CLIP
from hemiface.live.capture.video import Video
from tools.paths import cache_dir


def clip_720p(fps: int, frames: int | None = None) -> Path:
    return clip(1280, 720, fps, frames)


def clip(full_width: int, height: int, fps: int, frames: int | None = None) -> Path:
    """No frame is repeated, which would be unfairly cheap to decode: a higher rate plays faster."""
    name = f"{zlib.crc32(DEMO_CLIP.read_bytes()):x}-{full_width}x{height}-{fps}-{frames}.mp4"
    path = cache_dir("bench") / name
    if path.exists():
        return path
    draft = path.with_suffix(".draft")
    with av.open(str(draft), "w", format="mp4") as container:
        stream = container.add_stream("libx264", fps, options={"preset": "veryfast", "crf": "20"})
        stream.width, stream.height = full_width, height
        for number, (picture, _) in enumerate(Video.from_file(DEMO_CLIP)):
            if number == frames:
                break
            width = min(full_width, round(picture.shape[1] * height / picture.shape[0]))
            left, right = (full_width - width) // 2, (full_width - width + 1) // 2
            scaled = cv2.resize(picture, (width, height), interpolation=cv2.INTER_CUBIC)
            padded = cv2.copyMakeBorder(scaled, 0, 0, left, right, cv2.BORDER_REFLECT)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(padded.astype("u1"), "bgr24")))
        container.mux(stream.encode())
    return draft.replace(path)
