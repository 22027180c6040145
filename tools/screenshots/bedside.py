"""Pictures of a bed and a ward, from the real windows on simulated patients."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from math import inf
from pathlib import Path

from msgspec.msgpack import encode
from PySide6.QtWidgets import QWidget

from hemiface.bedside.logic import orders
from hemiface.bedside.ui.bed import BedScreen
from hemiface.bedside.ui.following import Bell, FollowedBed
from hemiface.bedside.ui.messenger import Messenger
from hemiface.bedside.ui.ward import WardWindow
from hemiface.bus.client import Client
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Result
from hemiface.live.sound.speaker import Speaker
from hemiface.screens.application import application
from hemiface.tracking.face import Face, Picture
from tools.screenshots.taking import save
from tools.simulate import Blink, Droop, Move, Scene, Script, Sleep, draw_patient, frames
from tools.simulate.script import Act
from tools.ward.replay import ReplayedBed
from tools.ward.rig import own_home

ACTS: dict[str, tuple[Act, ...]] = {
    "awake": (Blink(1.0),),
    "droop": (Blink(1.0), Droop(-9, inf, "left", 4.0)),
    "smile": (Move(-1, inf, "smile_open"),),
    "brows": (Move(-1, inf, "brow_raise"),),
    "asleep": (Sleep(-9, inf),),
    "ajar": (Sleep(-9, inf, 2.5),),
}
FPS = 8


@cache
def scene(name: str) -> list[tuple[Result, Picture | None, Face | None]]:
    if name == "away":
        return [(Result(0.0), None, None)]
    analyzer, patient = Analyzer(), draw_patient(3, "test", kind="healthy")
    script = Script(4.0, ACTS[name], sway_deg=1)
    filmed = frames(patient, script, Scene(face_px=230, roll_deg=14), FPS)
    return [(analyzer.step(t.face(), t.t_s), picture, t.face()) for picture, t in filmed]


class Actor:
    """A replayed bed that can be hurried through hours, then shown at its own pace."""

    def __init__(self, name: str, folder: Path, patient: str = "") -> None:
        self.bed, self.doing, self._count = ReplayedBed(name, folder, patient), "awake", 0

    def live(self, doing: str, seconds: float = 0.0) -> "Actor":
        self.doing = doing
        for _ in range(round(seconds * FPS)):
            self.step(pictured=False)
        return self

    def tell(self, order: orders.Order) -> "Actor":
        self.bed.mode.command(encode(order))
        return self

    def check(self) -> "Actor":
        self.live("awake", 2).tell(orders.StartCheck())
        for doing in ("awake", "smile", "brows", "asleep"):
            self.live(doing, 4).tell(orders.NextPrompt())
        return self

    def step(self, pictured: bool = True) -> None:
        self._count += 1
        if self.doing == "unplugged":
            self.bed.idle(self._count / FPS)
        elif self.doing != "lost":
            result, picture, face = scene(self.doing)[self._count % len(scene(self.doing))]
            self.bed.step(
                result, self._count / FPS, picture if pictured else None, face if pictured else None
            )
        if pictured and self.doing != "lost":
            self.bed.serve()

    def close(self) -> None:
        self.bed.close()


@contextmanager
def cast() -> Iterator[Callable[..., Actor]]:
    application()
    with own_home() as folder, ExitStack() as stack:
        yield lambda name, patient="": stack.enter_context(closing(Actor(name, folder, patient)))


def shoot(window: QWidget, actors: list[Actor], path: Path, seconds: float = 1.5) -> None:
    window.show()
    for _ in range(round(seconds * FPS)):
        for actor in actors:
            actor.step()
        for _ in range(5):
            application().processEvents()
            time.sleep(0.2 / FPS)
    save(window, path)


@contextmanager
def screen_of(actor: Actor) -> Iterator[BedScreen]:
    with closing(Client(actor.bed.address)) as client:
        screen = BedScreen(FollowedBed(client), Bell(Speaker()), Messenger("bed"))
        yield screen
        screen.close()


def bed(path: Path) -> None:
    with cast() as hire:
        actor = hire("Bed 4", "P-0412").live("awake", 300).live("droop", 20)
        with screen_of(actor) as screen:
            shoot(screen, [actor], path)


def handover(path: Path, quiet_s: float = 6000) -> None:
    """`quiet_s` is the length of the night's four uneventful stretches."""
    with cast() as hire:
        actor = hire("Bed 4", "P-0412").live("awake", 600).check()
        actor.live("awake", quiet_s).tell(orders.Pause(30))
        actor.live("away", 1800).live("awake", 30).tell(orders.Confirm())
        actor.live("awake", 1200).check().live("asleep", quiet_s).live("ajar", 300)
        actor.tell(orders.Acknowledge(1, "JM", "changed", "Ointment given")).live("ajar", 600)
        actor.live("asleep", quiet_s).live("away", 900).live("asleep", 30).tell(orders.Confirm())
        actor.live("asleep", quiet_s).live("droop", 900)
        with screen_of(actor) as screen:
            screen.page_button.click()
            shoot(screen, [actor], path)


def ward(path: Path, beds: int = 12) -> None:
    with cast() as hire:
        actors = [hire(f"Bed {number + 1}").live("asleep", 60) for number in range(beds)]
        actors[3].live("droop", 20)
        actors[8].live("ajar", 90)
        actors[5].live("away", 30)
        actors[1].tell(orders.Pause(15))
        actors[6].live("ajar", 90).tell(orders.Acknowledge(1))
        with closing(WardWindow((), (), Bell(Speaker()))) as window:
            shoot(window, actors, path, 1.0)
            actors[10].live("lost")
            shoot(window, actors, path, 2.5)
