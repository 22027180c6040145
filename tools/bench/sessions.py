"""Recording, opening, seeking and exporting sessions. It needs about 6 GB of disk while it runs."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from hemiface.store.metadata import DATABASE, VIDEO
from hemiface.store.places import is_session
from hemiface.store.session import Session
from tools.bench.clips import clip_720p
from tools.bench.display import virtual_display
from tools.bench.live import FLAT_MB, skipped_row
from tools.bench.long_sessions import FPS, lengthen
from tools.bench.table import Row
from tools.bench.timing import HEMIFACE, timed
from tools.paths import cache_dir


def recording(minutes: float) -> list[Row]:
    with TemporaryDirectory(dir=cache_dir("bench")) as place:
        folder, sizes_mb = Path(place, "session"), []
        source = (str(clip_720p(FPS)), "--loop", "--duration", str(60 * minutes))
        command = [*HEMIFACE, "monitor", *source, "--headless", "--json", "--record", str(folder)]
        with psutil.Popen(command, stdout=subprocess.PIPE) as process:
            while not is_session(folder) and process.poll() is None:
                time.sleep(0.1)
            deadline_s = time.monotonic() + 60 * minutes - 2  # while every process is still there
            while time.monotonic() < deadline_s:
                family = [process, *process.children(recursive=True)]
                sizes_mb.append(sum(each.memory_info().rss for each in family) / 1e6)
                time.sleep(1)
            summary = json.loads(process.communicate()[0])
        stored, analysed = len(Session(folder)), summary["analysed"]
        video_mb, rows_mb = ((folder / n).stat().st_size / 1e6 / minutes for n in (VIDEO, DATABASE))
    _, early, *_, late = (float(np.median(part)) for part in np.array_split(sizes_mb, 5))
    return [
        skipped_row("Frames skipped", analysed, summary["skipped"]),
        Row("Analysed frames stored", f"{stored} of {analysed}", "all", met=stored == analysed),
        Row(
            f"Memory growth from the second fifth to the last of {minutes:g} minutes",
            f"{late - early:+.1f} MB (peak {max(sizes_mb):.0f})",
            f"flat (under {FLAT_MB} MB)",
            met=late - early < FLAT_MB,
        ),
        Row("Disk, each minute", f"{video_mb:.0f} MB of video, {rows_mb:.1f} MB of rows"),
    ]


def _seed(place: Path) -> Session:
    timed("import", clip_720p(FPS), "--out", place / "seed", "--json")
    return Session(place / "seed")


def review() -> list[Row]:
    with TemporaryDirectory(dir=cache_dir("bench")) as place:
        hour = lengthen(_seed(Path(place)), Path(place, "hour"), 1, video=True)
        _put_away(hour.folder)
        return _review(hour.folder)


def export() -> list[Row]:
    with TemporaryDirectory(dir=cache_dir("bench")) as name:
        place = Path(name)
        seed = _seed(place)
        hour = lengthen(seed, place / "hour", 1, video=False)
        night = lengthen(seed, place / "night", 10, video=False)
        # Side by side, since a machine's speed drifts by more than the margin of this target.
        with ThreadPoolExecutor(1) as pool:
            slow = pool.submit(_export, night.folder)
            quick = [_export(hour.folder)]
            while not slow.done():
                quick.append(_export(hour.folder))
        (hour_s, hour_mb), (night_s, night_mb) = np.mean(quick, axis=0).tolist(), slow.result()
    ratio = night_s / hour_s
    return [
        Row("Export of one hour, tables only (CPU time)", f"{hour_s:.1f} s, {hour_mb:.0f} MB"),
        Row("Export of ten hours without video", f"{night_s:.1f} s, {night_mb:.0f} MB"),
        Row("Ten hours over one", f"{ratio:.1f} times", "10 times", met=ratio <= 10),
    ]


def _put_away(folder: Path) -> None:
    """On the disk and out of the system's cache, as yesterday's session is."""
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.fsync(file)
            if sys.platform == "linux":
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _review(folder: Path) -> list[Row]:
    with virtual_display() as display:
        command = [sys.executable, "-m", "tools.bench.timed_review", str(folder), str(time.time())]
        done = subprocess.run(
            command, env={**os.environ, **display}, capture_output=True, check=True
        )
    open_s, *seeks_s = json.loads(done.stdout)
    middle_ms, worst_ms = 1000 * np.percentile(seeks_s, [50, 100])
    return [
        Row(
            "One hour: process start to first picture drawn",
            f"{open_s:.2f} s",
            "2 s",
            met=open_s <= 2,
        ),
        Row(
            f"One hour: seek to drawn, slowest of {len(seeks_s)}",
            f"{worst_ms:.0f} ms (median {middle_ms:.0f})",
            "200 ms",
            met=bool(worst_ms <= 200),
        ),
    ]


def _export(folder: Path) -> tuple[float, float]:
    """The command's CPU time and its peak memory."""
    out = folder.with_name(f"{folder.name}-export")
    command = [*HEMIFACE, "export", str(folder), "--out", str(out), "--no-video", "--overwrite"]
    peak_mb = cpu_s = 0.0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.status() != psutil.STATUS_ZOMBIE:
            peak_mb = max(peak_mb, process.memory_info().rss / 1e6)
            time.sleep(0.05)
        cpu_s = sum(process.cpu_times()[:2])
        if process.wait():
            raise RuntimeError("The export failed.")
    return cpu_s, peak_mb
