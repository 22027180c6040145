"""Clips, commands and waiting, for tests of the real processes."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache

import av
import psutil

from hemiface.assets import DEMO_CLIP
from hemiface.live.capture.video import Video

HEMIFACE = (sys.executable, "-m", "hemiface")


def until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


@cache
def face_picture():
    """The simulated patient at rest."""
    return next(iter(Video.from_file(DEMO_CLIP)))[0]


def write_video(
    path, pictures, times_s=None, rotation=0, flipped=False, codec="libx264", **options
):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 30, options={"preset": "ultrafast"})
        stream.height, stream.width = pictures[0].shape[:2]
        if times_s:
            stream.codec_context.time_base = Fraction(1, 600)
        if rotation or flipped:
            stream.set_display_rotation(rotation, hflip=flipped)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture.copy(), "bgr24")
            if times_s:
                frame.pts, frame.time_base = round(times_s[number] * 600), Fraction(1, 600)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def environment(display=None):
    kept = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return {**kept, **(display or {})}


def hemiface(*arguments):
    command = [*HEMIFACE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment(), timeout=120)


@contextmanager
def started(*arguments, display=None):
    """A command in a process group of its own, as a shell would start it."""
    with psutil.Popen(
        [*HEMIFACE, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=environment(display),
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in (*process.children(recursive=True), process):
                    each.kill()


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
