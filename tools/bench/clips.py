"""The simulated demo patient as 1280×720 H.264, at any rate."""

import zlib
from pathlib import Path

import av
import cv2

from hemiface.assets import DEMO_CLIP
from hemiface.capture.video import Video
from tools.paths import cache_dir

WIDTH, HEIGHT = 1280, 720


def clip_720p(fps: int, frames: int | None = None) -> Path:
    """No frame is repeated, which would be unfairly cheap to decode: a higher rate plays faster."""
    path = cache_dir("bench") / f"{zlib.crc32(DEMO_CLIP.read_bytes()):x}-{fps}-{frames}.mp4"
    if path.exists():
        return path
    draft = path.with_suffix(".draft")
    with av.open(str(draft), "w", format="mp4") as container:
        stream = container.add_stream("libx264", fps, options={"preset": "veryfast", "crf": "20"})
        stream.width, stream.height = WIDTH, HEIGHT
        for number, (picture, _) in enumerate(Video.from_file(DEMO_CLIP)):
            if number == frames:
                break
            width = min(WIDTH, round(picture.shape[1] * HEIGHT / picture.shape[0]))
            left, right = (WIDTH - width) // 2, (WIDTH - width + 1) // 2
            scaled = cv2.resize(picture, (width, HEIGHT), interpolation=cv2.INTER_CUBIC)
            padded = cv2.copyMakeBorder(scaled, 0, 0, left, right, cv2.BORDER_REFLECT)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(padded.astype("u1"), "bgr24")))
        container.mux(stream.encode())
    return draft.replace(path)
