"""The live pipeline, measured from outside as a subscriber or a viewer meets it."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
import psutil
import zmq

from hemiface.live.plan import Plan
from hemiface.live.run import LiveRun
from hemiface.screens.cli.running import run_live
from tools.bench.clips import REPORTED, TUNING, clip_720p, moving
from tools.bench.display import virtual_display
from tools.bench.table import Row
from tools.bench.timing import HEMIFACE, on_cores

BEDS = 15
STARTS = 5
MEMORY_MB = 1200
FLAT_MB = 20  # allocators wander by this much without leaking


@contextmanager
def subscriber() -> Iterator[tuple[str, zmq.Socket]]:
    """An endpoint to publish on, and a socket that waits there for `indices`."""
    with TemporaryDirectory() as folder, zmq.Context() as context:
        endpoint = f"ipc://{folder}/feed"
        with closing(context.socket(zmq.SUB)) as socket:
            socket.subscribe(b"indices")
            socket.connect(endpoint)
            yield endpoint, socket


def indices(socket: zmq.Socket, wait_ms: int) -> Iterator[dict[str, Any]]:
    while socket.poll(wait_ms):
        yield json.loads(socket.recv_multipart()[1])


def skipped_row(name: str, analysed: int, skipped: int, targeted: bool = True) -> Row:
    share = skipped / (analysed + skipped)
    measured = f"{share:.2%} ({skipped} of {analysed + skipped})"
    return Row(name, measured, "under 1%", met=share < 0.01) if targeted else Row(name, measured)


def latency_row(name: str, latencies_s: Any, target_ms: float, aim: str = "") -> Row:
    middle_ms, high_ms = 1000 * np.percentile(latencies_s, [50, 95])
    measured = f"{high_ms:.1f} ms (median {middle_ms:.1f})"
    return Row(name, measured, f"{target_ms:.1f} ms", aim, bool(high_ms <= target_ms))


def headless(seconds: float) -> list[Row]:
    rows = []
    for fps in (30, 60):
        clip, latencies_s = str(clip_720p(fps)), []
        with (
            subscriber() as (endpoint, socket),
            LiveRun(Plan(clip, duration_s=seconds, publish=endpoint, loop=True)) as live,
        ):
            while (summary := live.poll(0)) is None:
                latencies_s += [time.time() - each["captured_at"] for each in indices(socket, 100)]
        rows.append(skipped_row(f"{fps} fps: frames skipped", summary.analysed, summary.skipped))
        rows.append(latency_row(f"{fps} fps: capture to subscriber, p95", latencies_s, 1000 / fps))
    return rows


def window(seconds: float) -> list[Row]:
    plan = Plan(str(clip_720p(30)), duration_s=seconds, loop=True)
    with (
        TemporaryDirectory() as folder,
        virtual_display() as display,
        patch.dict(os.environ, display),
    ):
        log = Path(folder) / "latencies"
        summary = run_live(plan, False, True, "tools.bench.timed_window:TimedWindow", log)
        latencies_s = np.loadtxt(log)
    return [
        latency_row("30 fps: capture to drawn, p95", latencies_s, 2000 / 30, "33.3 ms"),
        latency_row("The same, against the ceiling for feedback", latencies_s, 100),
        Row("Pictures drawn", f"{len(latencies_s)} of {summary.analysed}"),
        skipped_row("Frames skipped", summary.analysed, summary.skipped, targeted=False),
    ]


def _real_720p(tuning: bool) -> str:
    return str(moving((TUNING if tuning else REPORTED)[-1], (1280, 720), 10))


def one_core(tuning: bool, seconds: float) -> list[Row]:
    """All of Hemiface shares one core. The display server and the subscriber may use the other."""
    command = [*HEMIFACE, "monitor", _real_720p(tuning), "--loop", "--duration", str(seconds)]
    latencies_s = []
    with virtual_display() as display, subscriber() as (endpoint, socket):
        command += ["--json", "--publish", endpoint]
        with on_cores(1):
            process = subprocess.Popen(command, env=os.environ | display, stdout=subprocess.PIPE)
        while process.poll() is None:
            latencies_s += [time.time() - each["captured_at"] for each in indices(socket, 100)]
        summary = json.loads(process.communicate()[0])
    analysed, skipped = summary["analysed"], summary["skipped"]
    return [
        Row(
            "The monitor's window on one core at 30 fps: skipped",
            f"{skipped} of {analysed + skipped}",
            "none",
            met=not skipped,
        ),
        latency_row("Its capture to subscriber, p95", latencies_s, 1000 / 30 / 2),
    ]


def beds(seconds: float) -> list[Row]:
    from tools.ward.capacity import bed_cost

    frame_s, memory_mb = bed_cost(15, seconds)
    carried = 1 / frame_s / 15
    measured = f"{carried:.1f} ({1000 * frame_s:.1f} ms a frame; {memory_mb:.0f} MB each)"
    name = "Beds that a core carries at 15 fps"
    return [Row(name, measured, str(BEDS), met=carried >= BEDS)]


def start() -> list[Row]:
    clip, times_s = str(clip_720p(30)), []
    for _ in range(STARTS):
        with subscriber() as (endpoint, socket):
            began_s = time.monotonic()
            command = [*HEMIFACE, "monitor", clip, "--headless", "--json", "--publish", endpoint]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                try:
                    next(each for each in indices(socket, 60_000) if each["status"] == "ok")
                    times_s.append(time.monotonic() - began_s)
                finally:
                    process.terminate()
    middle_s = float(np.median(times_s))
    measured = f"{middle_s:.2f} s (median of {STARTS}; slowest {max(times_s):.2f})"
    return [Row("Command to first measured frame", measured, "4 s", "2 s", middle_s <= 4)]


def memory(minutes: float) -> list[Row]:
    """Resident sizes summed, which counts shared pages in every process that maps them."""
    sizes_mb: list[float] = []
    with virtual_display() as display, subscriber() as (endpoint, socket):
        command = [
            *HEMIFACE,
            "monitor",
            str(clip_720p(30)),
            "--loop",
            "--json",
            "--publish",
            endpoint,
        ]
        environment = {**os.environ, **display}
        with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            try:
                for message in indices(socket, 60_000):
                    if message["t_s"] >= 60 * minutes:
                        break
                    if message["t_s"] >= len(sizes_mb):  # once a second
                        family = [process, *process.children(recursive=True)]
                        sizes_mb.append(sum(each.memory_info().rss for each in family) / 1e6)
                else:
                    raise RuntimeError("The monitor stopped before the end of the run.")
            finally:
                process.terminate()
    _, early, *_, late = (np.median(part) for part in np.array_split(sizes_mb, 5))
    peak_mb, growth_mb = max(sizes_mb), float(late - early)
    return [
        Row("Peak", f"{peak_mb:.0f} MB", f"under {MEMORY_MB} MB", met=peak_mb < MEMORY_MB),
        Row(
            f"Growth from the second fifth to the last of {minutes:g} minutes",
            f"{growth_mb:+.1f} MB",
            f"flat (under {FLAT_MB} MB)",
            met=growth_mb < FLAT_MB,
        ),
    ]
