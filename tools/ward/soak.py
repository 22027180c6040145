"""Long runs, to show that memory, open files and latency stay flat."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing
from statistics import median
from typing import NamedTuple

import numpy as np
import psutil

from hemiface.bedside.logic import orders
from hemiface.bedside.network.pairing import read_pairing
from hemiface.bedside.network.remote import RemoteClient
from hemiface.bedside.storage.stay import keyring
from hemiface.bus.client import Client
from hemiface.face.analysis.analyzer import Analyzer
from tools.bench.live import FLAT_MB
from tools.bench.table import Row
from tools.evaluate import nights
from tools.simulate import truths
from tools.ward import rig
from tools.ward.camera import Camera
from tools.ward.replay import ReplayedBed

FRAMES, HOURS = 100_000, 12.0
_POINTS_FPS = 5
_READINGS = 100
_FLAT_LATENCY = 1.25


class Reading(NamedTuple):
    memory_mb: float
    files: float
    latency_ms: float


def _read(processes: Sequence[psutil.Process], latencies_s: list[float]) -> Reading:
    memory_mb = sum(each.memory_info().rss for each in processes) / 1e6
    reading = Reading(memory_mb, sum(p.num_fds() for p in processes), 1000 * median(latencies_s))
    latencies_s.clear()
    return reading


def _rows(name: str, readings: list[Reading]) -> list[Row]:
    """The second fifth against the last: the first is warming up."""
    _, early, *_, late = (Reading(*np.median(part, axis=0)) for part in np.array_split(readings, 5))
    return [
        Row(
            f"{name}: memory",
            f"{early.memory_mb:.0f} to {late.memory_mb:.0f} MB",
            f"within {FLAT_MB} MB",
            met=late.memory_mb < early.memory_mb + FLAT_MB,
        ),
        Row(
            f"{name}: open files",
            f"{early.files:.0f} to {late.files:.0f}",
            "no more",
            met=late.files <= early.files,
        ),
        Row(
            f"{name}: latency",
            f"{early.latency_ms:.2f} to {late.latency_ms:.2f} ms",
            "within 25%",
            met=late.latency_ms < _FLAT_LATENCY * early.latency_ms,
        ),
    ]


def frames(count: int = FRAMES) -> list[Row]:
    """The real command on a stream that sends each frame as soon as the last is analysed, with a
    station watching its pictures."""
    pace, readings, latencies_s = threading.Semaphore(0), [], []
    with rig.own_home() as folder, closing(Camera(pace)) as camera:
        camera.width_px, place = 320, rig.free_place()
        keyring().pair("desk", [place], folder / "desk")
        with (
            rig.launched("bedside", camera.url, "--headless", "--listen", place) as bed,
            closing(Client(rig.only_bed())) as client,
            closing(RemoteClient(place, read_pairing(folder / "desk"), True)) as station,
        ):
            rig.wait_for(client.poll)
            processes, analysed, measured = rig.family(bed), 0, 0
            while analysed < count:
                pace.release()
                for sample in client.poll(1.0):
                    analysed += 1
                    measured += sample.result.measures.status == "ok"
                    latencies_s.append(time.time() - sample.captured_at)
                station.poll()
                if len(latencies_s) >= count // _READINGS:
                    readings.append(_read(processes, latencies_s))  # raises if one was restarted
    name = f"{count:,} frames"
    return [Row(f"{name}: with a face measured", f"{measured:,}"), *_rows(name, readings)]


def points(hours: float = HOURS) -> list[Row]:
    """A simulated patient's true points at 5 a second, through the analyzer, the watch, the store
    and the bus. Latency is the CPU time of a step."""
    quiet, asleep = nights.quiet(100, "test"), nights.asleep(24, "test")
    story = [
        truth.face()
        for script in (quiet.script, asleep.script)
        for truth in truths(quiet.patient, script, quiet.scene, _POINTS_FPS)
    ] + [None] * 200
    steps, readings, latencies_s = round(hours * 3600 * _POINTS_FPS), [], []
    with (
        rig.own_home() as folder,
        closing(ReplayedBed("Bed 1", folder)) as bed,
        closing(Client(bed.address)) as client,
    ):
        analyzer = Analyzer()
        for step in range(steps):
            began_s = time.thread_time()
            bed.step(
                analyzer.step(story[step % len(story)], step / _POINTS_FPS), step / _POINTS_FPS
            )
            bed.serve()
            latencies_s.append(time.thread_time() - began_s)
            if step % 100 == 0 and (state := rig.state_of(client)):
                for each in (each for each in state.advisories if each.waiting):
                    client.command(orders.MODE, orders.Acknowledge(each.id))
            if len(latencies_s) >= steps // _READINGS:
                readings.append(_read([psutil.Process()], latencies_s))
    return _rows(f"{hours:g} hours of points", readings)
