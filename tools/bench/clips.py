"""The videos that are timed, as H.264: the simulated demo patient, and real people who move."""

import zlib
from itertools import islice
from pathlib import Path

import av
import cv2

from hemiface.assets import DEMO_CLIP
from hemiface.live.capture.video import Video
from tools.paths import cache_dir
from tools.scorecard import data

Size = tuple[int, int]  # the longer side first: an upright clip stays upright
VGA, FULL_HD, UHD = (640, 480), (1920, 1080), (3840, 2160)
FPS = 30
# People who talk, laugh and turn. Those who are reported are in the scorecard's held-out half.
TUNING = ("p11", "p30", "p31", "p33")
REPORTED = ("p17", "p34", "p35", "p36")
_TAKEN_FRAMES = 151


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


def moving(person: str, size: Size, seconds: int) -> Path:
    """A real clip's start, to and fro, with a key frame every second as a phone gives it."""
    once = _to_and_fro(person, size)

    def write(path: Path) -> None:
        with av.open(str(once)) as source, av.open(str(path), "w") as video:
            stream = video.add_stream_from_template(source.streams.video[0])
            packets = [each for each in source.demux(video=0) if each.size]
            for number in range(seconds * FPS):
                repeat, place = divmod(number, len(packets))
                old, packet = packets[place], av.Packet(bytes(packets[place]))
                assert old.pts is not None and old.dts is not None
                step = round(1 / (FPS * old.time_base))
                shift = repeat * len(packets) * step
                packet.stream, packet.time_base = stream, old.time_base
                packet.pts, packet.dts, packet.duration = old.pts + shift, old.dts + shift, step
                packet.is_keyframe = old.is_keyframe
                video.mux(packet)

    return data.prepared(f"{once.stem}-{seconds}s.mp4", write)


def _to_and_fro(person: str, size: Size) -> Path:
    def write(path: Path) -> None:
        source = next(each.path for each in data.clips() if each.person == person)
        with av.open(str(source)) as video:
            frames = list(islice(video.decode(video=0), _TAKEN_FRAMES))
        # Whole seconds in all, so that it can be cut and repeated without encoding it again.
        frames = frames[: len(frames) - (len(frames) - 1) % (FPS // 2)]
        width, height = size if frames[0].width > frames[0].height else size[::-1]
        options = {"preset": "veryfast", "crf": "20", "g": str(FPS), "sc_threshold": "0"}
        with av.open(str(path), "w") as video:
            stream = video.add_stream("libx264", FPS, options, width=width, height=height)
            for frame in (*frames, *frames[-2:0:-1]):
                whole = frame.to_ndarray(format="bgr24")
                scale = max(width / frame.width, height / frame.height)
                how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
                scaled = cv2.resize(whole, None, None, scale, scale, how)
                top, left = (len(scaled) - height) // 3, (scaled.shape[1] - width) // 2
                fitted = scaled[top : top + height, left : left + width].astype("u1")
                video.mux(stream.encode(av.VideoFrame.from_ndarray(fitted, "bgr24")))
            video.mux(stream.encode())

    return data.prepared(f"moving-{person}-{size[1]}.mp4", write)
