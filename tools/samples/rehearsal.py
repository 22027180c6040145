"""A simulated patient who sits at the examination's real window, and does what it says."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from multiprocessing import Pipe
from pathlib import Path
from typing import cast

from PySide6.QtTest import QTest

from hemiface.bus.client import Client
from hemiface.bus.server import Server
from hemiface.clinic.logic.protocol import load_protocol
from hemiface.clinic.mode.examination import Examine
from hemiface.clinic.ui.exam.window import ExamWindow
from hemiface.face.analysis.core import Core
from hemiface.live.analysis_process import Loop
from hemiface.live.capture.frame import Frame
from hemiface.live.capture.ring import RingReader
from hemiface.live.plan import Plan
from hemiface.live.publisher import Publisher
from hemiface.screens.application import application
from hemiface.store.recording import Recording
from hemiface.vocabulary import Movement
from tools.simulate import Patient, Scene, draw_patient, peak, still

PATIENT = draw_patient(5, "train", kind="synkinetic", grade=3)
_FPS = 6


class Rehearsal:
    """Stands in for the camera. Its clock waits for the window, however loaded the machine.

    `director` is advanced once a frame, and the run ends when it does.
    """

    whole = True  # as a ring says when its frames have ended as they should

    def __init__(self, patient: Patient, session: Path, scene: Scene, code: str = "") -> None:
        self.refuses: set[Movement] = set()
        self.t_s = 0.0
        self._patient, self._session, self._scene, self._code = patient, session, scene, code
        self._protocol = load_protocol()
        self._effort, self._seq = 0.0, 0
        self._making: Movement = "rest"

    def run(self, director: Callable[["Rehearsal"], Iterator[object]]) -> None:
        application()
        keep = Recording(self._session, "examination", self._code, video=False)
        plan = Plan(modes=(keep, Examine(self._protocol)))
        ours, _theirs = Pipe()
        with (
            closing(Server(secrets.token_hex(3))) as server,
            closing(Client(server.address, True)) as client,
        ):
            self.window = ExamWindow(client, self._protocol, self._session)
            self.window.show()
            self._director = director(self)
            loop = Loop(Core(device="cpu"), server, Publisher(server, None, "simulated", "cpu"))
            try:
                loop.run(plan, cast(RingReader, self), ours)
            finally:
                self.window.hide()
                self.window.client.sample = None  # so that closing asks nothing
                self.window.close()

    def until(self, condition: Callable[[], object], within_s: float = 120) -> Iterator[None]:
        deadline_s = self.t_s + within_s
        while not condition():
            assert self.t_s < deadline_s, f"stuck at {self.window.state}"
            yield

    def take(self, _wait_s: float) -> Frame:
        window = self.window
        deadline_s = time.monotonic() + 5  # the first frames may come before the subscription
        while self._seq and time.monotonic() < deadline_s:
            window.client.poll(0.01)
            if window.client.sample and window.client.sample.seq == self._seq - 1:
                break
        window.refresh([])
        QTest.qWait(0)
        if next(self._director, self) is self:
            raise EOFError

        asked = {pose.say: pose.movement for pose in self._protocol.poses}
        wanted = asked.get(window.words.value[0], "rest")
        if self._effort == 0:
            self._making = wanted
        trying = self._making == wanted and wanted not in ("rest", *self.refuses)
        self._effort = min(max(self._effort + (0.5 if trying else -0.5), 0), 1)
        controls = peak(self._patient, self._making, self._effort)
        self.t_s, self._seq = self._seq / _FPS, self._seq + 1
        picture = still(self._patient, controls, self._scene).picture
        return Frame(picture, self._seq - 1, self.t_s, time.time())
