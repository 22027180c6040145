"""How many beds one viewer follows, and what one bed costs."""

import os
import time
from contextlib import ExitStack, closing
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from hemiface.bedside.network.gateway import Gateway
from hemiface.bedside.network.pairing import Pairing, read_pairing
from hemiface.bedside.storage.stay import keyring
from hemiface.bus.address import running
from hemiface.bus.client import Client
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.live.processes.child import Child
from tools.bench.clips import clip_720p
from tools.bench.display import virtual_display
from tools.bench.table import Row
from tools.bench.timing import on_cores
from tools.evaluate import nights
from tools.simulate import truths
from tools.ward import rig
from tools.ward.replay import ReplayedBed

BEDS, FPS, SHARING = 32, 30, 5
BEHIND_S = 1.5  # a bed's state is sent twice a second, and asked for four times


def replay(pipe: Connection, folder: Path, places: list[str]) -> None:
    """Every bed's clock is the machine's monotonic one, so the viewer can tell a state's age."""
    night, analyzer = nights.quiet(100, "test"), Analyzer()
    trace = truths(night.patient, night.script, night.scene, 5)
    results = [analyzer.step(truth.face(), truth.t_s) for truth in trace]
    beds = [ReplayedBed(f"Bed {number + 1}", folder) for number in range(BEDS)]
    doors = [Gateway(bed.address, at, keyring()) for bed, at in zip(beds, places, strict=False)]
    pipe.send("ready")
    for step in count():
        due_s = time.monotonic() + 1 / FPS
        for number, bed in enumerate(beds):
            bed.step(results[(step // 6 + 20 * number) % len(results)], time.monotonic())
            bed.serve()
        for door in doors:
            door.serve(0)
        time.sleep(max(0.0, due_s - time.monotonic()))


def view(
    pipe: Connection, display: dict[str, str], pairings: list[Pairing], seconds: float
) -> None:
    os.environ.update(display)
    from PySide6.QtCore import QTimer

    from hemiface.bedside.ui.ward import WardWindow
    from hemiface.screens.application import application

    app, ages_s = application(), list[float]()
    window = WardWindow((), pairings)
    window.show()

    def shown() -> list[float]:
        beds = (tile.shown for tile in window.tiles.values())
        return [time.monotonic() - bed.state.now_s for bed in beds if bed]

    rig.wait_for(lambda: (app.processEvents(), len(shown()) == BEDS and max(shown()) < 3)[1])
    timer, began_s = QTimer(), time.process_time()
    timer.timeout.connect(lambda: ages_s.append(max(shown())))
    timer.start(70)
    QTimer.singleShot(round(1000 * seconds), app.quit)
    app.exec()
    pipe.send((ages_s, (time.process_time() - began_s) / seconds))


def run(seconds: float = 30.0) -> list[Row]:
    rows = []
    for name, remote in (("on this machine", False), ("over CURVE", True)):
        with ExitStack() as stack:
            folder = stack.enter_context(rig.own_home())
            display = stack.enter_context(virtual_display())
            places = [f"127.0.0.1:{port}" for port in rig.free_ports(BEDS * remote)]
            keyring().pair("desk", places, ticket := folder / "desk")
            beds = Child("tools.ward.capacity:replay", folder, places)
            stack.callback(beds.stop)
            beds.receive()
            viewer = Child(
                "tools.ward.capacity:view", display, [read_pairing(ticket)] * remote, seconds
            )
            stack.callback(viewer.stop)
            ages_s, load = viewer.receive()
        first_s, *_, last_s = (np.median(part) for part in np.array_split(ages_s, 4))
        measured = (
            f"{max(ages_s):.2f} s at worst; median {first_s:.2f} at first, {last_s:.2f} at last"
        )
        rows.append(
            Row(
                f"{BEDS} beds {name}: age of the oldest tile",
                measured,
                f"{BEHIND_S} s",
                met=max(ages_s) <= BEHIND_S,
            )
        )
        rows.append(Row("… the viewer's share of a core", f"{load:.0%}"))
    return rows


def bed_cost(fps: int, seconds: float) -> tuple[float, float]:
    """The CPU time a frame, and the memory in MB, of every process of a headless bed. Several share
    one core, since a bed that has the core's caches to itself costs less."""
    clip = clip_720p(fps)
    with rig.own_home(), ExitStack() as stack:
        with on_cores(1):
            launches = (
                rig.launched("bedside", clip, "--loop", "--headless") for _ in range(SHARING)
            )
            beds = list(map(stack.enter_context, launches))
        rig.wait_for(lambda: len(running()) == SHARING)
        clients = [stack.enter_context(closing(Client(each, samples=False))) for each in running()]

        def analysed() -> list[int]:
            return [(client.poll(), client.heartbeat.analysed)[1] for client in clients]

        rig.wait_for(lambda: min(analysed()) > 2 * fps)
        processes, readings = [each for bed in beds for each in rig.family(bed)], []
        for wait_s in (0, seconds):
            time.sleep(wait_s)
            readings.append((sum(sum(p.cpu_times()[:2]) for p in processes), sum(analysed())))
        memory_mb = sum(each.memory_full_info().pss for each in processes) / 1e6
    cpu_s, frames = np.diff(readings, axis=0)[0]
    return cpu_s / frames, memory_mb / SHARING
