"""`hemiface analyze` on many files, on two cores against one."""

import subprocess
import time
from tempfile import TemporaryDirectory

import psutil

from tools.bench.clips import clip_720p
from tools.bench.live import HEMIFACE
from tools.bench.table import Row

FRAMES = 300
TARGET = 1.7


def run(seconds: float) -> list[Row]:
    """The whole command is timed, start-up and plots included, held to its cores."""
    count = 2 * max(1, round(seconds / 5))
    clips = [str(clip_720p(30, FRAMES))] * count
    us = psutil.Process()
    allowed = us.cpu_affinity()
    rows, taken_s = [], []
    try:
        for cores in (1, 2):
            us.cpu_affinity(allowed[:cores])
            with TemporaryDirectory() as out:
                began_s = time.monotonic()
                command = [*HEMIFACE, "analyze", *clips, "--out", out]
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
                taken_s.append(time.monotonic() - began_s)
            name = f"{count} videos of {FRAMES} 1280×720 frames, cores: {cores}"
            rows.append(Row(name, f"{taken_s[-1]:.1f} s ({count * FRAMES / taken_s[-1]:.0f} fps)"))
    finally:
        us.cpu_affinity(allowed)
    gain = taken_s[0] / taken_s[1]
    return [*rows, Row("Two cores against one", f"{gain:.2f}×", f"{TARGET}×", met=gain >= TARGET)]
