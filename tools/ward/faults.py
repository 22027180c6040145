"""Fifty faults, dealt to a real bed with a droop up and to a ward that follows it over CURVE.

What shows is read from the pixels of their two displays.
"""

import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import cycle, islice
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from msgspec.msgpack import decode
from PIL import ImageGrab
from PySide6.QtGui import QColor

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.history import Handover
from hemiface.bedside.network.pairing import read_pairing
from hemiface.bedside.network.remote import RemoteClient
from hemiface.bedside.ui.panels import COLOURS
from hemiface.bedside.words import Tone
from hemiface.bus.address import running
from hemiface.bus.client import Client
from tools.bench.display import virtual_display
from tools.bench.table import Row
from tools.ward import rig
from tools.ward.camera import Camera, Failure, film

FAULTS = 50
SHOWN_S, FROZEN_SHOWN_S, RESUMED_S = 3.0, 20.0, 10.0
_GIVE_UP_S = 40.0
_PATCH = 150  # sampled pixels of a colour that make a sign, where a thin stripe makes 40
# Loaded by every process of the bed, so that its wall clock can be set and the machine's is not.
_CLOCK = """
import pathlib, time
real, step = time.time, pathlib.Path(__file__).with_name("step")
time.time = lambda: real() + float(step.read_text())
"""


class Fault(NamedTuple):
    name: str
    deal: Callable[[], psutil.Process | None]  # gives the process that must be replaced
    shows: Callable[[], bool]
    end: Callable[[], None] | None = None  # None where the cause is over once it is dealt
    within_s: float = SHOWN_S


class Outcome(NamedTuple):
    shown_s: float  # or when it was over, if that came first
    resumed_s: float
    kept: bool
    unseen: bool  # over before there was anything to show


class Harness:
    def __init__(self, stack: ExitStack) -> None:
        self.folder = folder = stack.enter_context(rig.own_home())
        self.displays = [stack.enter_context(virtual_display()) for _ in range(2)]
        self.camera = stack.enter_context(closing(Camera()))
        for width_px in (480, 640):
            film(True, width_px)
        (folder / "sitecustomize.py").write_text(_CLOCK)
        self._set_clock(0)
        self.place, ticket = rig.free_place(), folder / "desk.pairing"
        subprocess.check_output([*rig.HEMIFACE, "pair", "desk", self.place, "--out", ticket])
        self.bed = self._start_bed()
        stack.callback(lambda: rig.kill(rig.family(self.bed)))
        self.ward = rig.launch("view", ticket, prefix=(), **self.displays[1])
        stack.callback(lambda: rig.kill(rig.family(self.ward)))
        self.local = stack.enter_context(closing(Client(rig.only_bed())))
        self.remote = stack.enter_context(closing(RemoteClient(self.place, read_pairing(ticket))))
        rig.wait_for(lambda: (state := rig.state_of(self.local)) and state.learnt == 1)
        self.camera.drooping = True
        self.droop = rig.wait_for(self._droop)

    def faults(self) -> Iterator[Fault]:
        blind = partial(self._on_both, "blind")
        noted = partial(self._on_both, "question")
        shows: dict[str, Callable[[], bool]] = {
            "analysis": blind,
            "capture": blind,
            "gateway": lambda: self._on(1, "blind"),
            "bed's window": lambda: not self._on(0, "droop"),
            "ward's window": lambda: not self._on(1, "droop"),
        }
        sourced: list[Failure] = ["unplugged", "repeating", "stalled"]
        others = [
            Fault(f"Camera {how}", partial(self._fail, how), blind, partial(self._fail, None))
            for how in sourced
        ]
        others.insert(1, Fault("Picture resized", self._resize, noted))
        others.insert(4, Fault("Wall clock stepped", self._step_clock, noted))
        for (role, sign), other in zip(shows.items(), others, strict=True):
            yield Fault(f"Killed: {role}", partial(self._hit, role, psutil.Process.kill), sign)
            yield other
            yield Fault(f"Frozen: {role}", partial(self._hit, role, psutil.Process.suspend), sign)
        # Here we stand in for systemd, which starts a dead or silent supervisor again.
        yield Fault(
            "Killed: supervisor",
            lambda: self.bed.kill(),
            blind,
            self._restart,
        )
        yield Fault("Frozen: supervisor", lambda: self.bed.suspend(), noted, self._restart)
        clocked, mended = partial(self._fail, "clocked"), partial(self._fail, None)
        yield Fault("Camera frozen under a clock", clocked, blind, mended, FROZEN_SHOWN_S)
        yield Fault(
            "Killed, then started with the camera off", self._cut, blind, self._restart_blind
        )

    def suffer(self, fault: Fault) -> Outcome:
        rig.wait_for(lambda: self._well(0.0) and not fault.shows())
        victim = fault.deal()
        dealt_s = ended_s = time.monotonic()
        shown_s, end = inf, fault.end
        while (now_s := time.monotonic()) < dealt_s + _GIVE_UP_S:
            if shown_s == inf and fault.shows():
                shown_s = time.monotonic() - dealt_s
            if end and (shown_s < inf or now_s > dealt_s + fault.within_s + SHOWN_S):
                end()
                end, ended_s = None, time.monotonic()
            mended = not victim.is_running() if victim else shown_s < inf
            if mended and not end and self._well(ended_s):
                break
            time.sleep(0.05)
        over_s = time.monotonic()
        return Outcome(
            min(shown_s, over_s - dealt_s), over_s - ended_s, self._kept(), shown_s == inf
        )

    def _start_bed(self) -> psutil.Popen:
        arguments = ("bedside", self.camera.url, "--listen", self.place)
        return rig.launch(*arguments, prefix=(), PYTHONPATH=str(self.folder), **self.displays[0])

    def _restart(self) -> None:
        rig.kill(rig.family(self.bed) or [self.bed])
        self.bed = self._start_bed()

    def _cut(self) -> None:
        self._fail("unplugged")
        self.bed.kill()

    def _restart_blind(self) -> None:
        self._restart()
        self.local.poll()
        rig.wait_for(lambda: (now := rig.state_of(self.local)) and now.mishap == "restarted")
        self._fail(None)

    def _droop(self) -> int | None:
        state = rig.state_of(self.local)
        up = state.advisories if state else ()
        return next((a.id for a in up if a.waiting and a.finding.label == "new_droop"), None)

    def _kept(self) -> bool:
        handover = decode(rig.order(self.local, orders.AskHandover()).body, type=Handover)
        actions = [(e.action, e.advisory.id if e.advisory else 0) for e in handover.entries]
        once = actions.count(("raised", self.droop)) == actions.count(("baseline_taken", 0)) == 1
        return once and self._droop() == self.droop

    def _well(self, since_s: float) -> bool:
        """Measuring since then, heard at the station, and with no sign of blindness left."""
        self.remote.poll()
        if not self.local.poll() or not (result := self.local.result):
            return False
        fresh = time.monotonic() - self.remote.silent_s > since_s + 0.1 and not self.remote.lost
        measured = fresh and result.measures.status == "ok"
        return measured and self._on_both("droop") and not any(self._on(n, "blind") for n in (0, 1))

    def _on(self, display: int, tone: Tone) -> bool:
        screen = ImageGrab.grab((0, 0, 1320, 230), xdisplay=self.displays[display]["DISPLAY"])
        pixels = np.asarray(screen)[::4, ::4]
        sign = QColor(COLOURS[tone][0])
        return (pixels == (sign.red(), sign.green(), sign.blue())).all(axis=2).sum() > _PATCH

    def _on_both(self, tone: Tone) -> bool:
        return self._on(0, tone) and self._on(1, tone)

    def _hit(self, role: str, how: Callable[[psutil.Process], None]) -> psutil.Process:
        analysis = psutil.Process(running()[0].pid)
        if role in ("analysis", "capture"):
            victim = analysis if role == "analysis" else analysis.parent()
        elif role == "gateway":
            victim = next(
                c
                for c in self.bed.children()
                if any(n.status == "LISTEN" for n in c.net_connections())
            )
        else:
            children = (self.bed if role == "bed's window" else self.ward).children()
            victim = next(
                c for c in children if "libQt6" in Path(f"/proc/{c.pid}/maps").read_text()
            )
        assert victim is not None
        how(victim)
        return victim

    def _fail(self, failure: Failure | None) -> None:
        self.camera.failure = failure

    def _resize(self) -> None:
        self.camera.width_px = 480 + 640 - self.camera.width_px

    def _step_clock(self) -> None:
        self._set_clock(-7200 if self._step_s > 0 else 7200)

    def _set_clock(self, step_s: float) -> None:
        self._step_s = step_s
        draft = self.folder / "step.draft"
        draft.write_text(str(step_s))
        draft.replace(self.folder / "step")


def run(count: int = FAULTS) -> list[Row]:
    outcomes: dict[tuple[str, float], list[Outcome]] = defaultdict(list)
    with ExitStack() as stack:
        harness = Harness(stack)
        for fault in islice(cycle(list(harness.faults())), count):
            outcomes[fault.name, fault.within_s].append(harness.suffer(fault))
    rows = []
    for (name, within_s), each in outcomes.items():
        shown_s, resumed_s = (max(times_s) for times_s in list(zip(*each, strict=True))[:2])
        unseen = sum(outcome.unseen for outcome in each)
        measured = f"shown in {shown_s:.1f} s, back in {resumed_s:.1f} s"
        measured += f"; {unseen} over before showing" * bool(unseen)
        met = shown_s <= within_s and resumed_s <= RESUMED_S
        rows.append(
            Row(f"{name}, worst of {len(each)}", measured, f"{within_s:g} s, 10 s", met=met)
        )
    lost = sum(not outcome.kept for each in outcomes.values() for outcome in each)
    return [
        *rows,
        Row(f"Droop, baseline or log lost in {count} faults", str(lost), "0", met=not lost),
    ]
