"""A few trial movements in front of the camera, started from the form. Nothing is stored."""

import threading

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QVBoxLayout

from hemiface.bus.address import Address
from hemiface.bus.client import Client
from hemiface.errors import HemifaceError
from hemiface.live.plan import Plan
from hemiface.live.run import LiveRun
from hemiface.practice.logic.programme import Programme
from hemiface.practice.mode import PRACTICE, Coaching, practice_plan
from hemiface.practice.ui.window import PracticeWindow
from hemiface.screens.layout import fill
from hemiface.screens.pages import Page, open_page
from hemiface.store.recording import Recording

_POLL_S = 0.1


class Trial(QObject):
    """A trial, which is shown as a page on top of `form`."""

    ended = Signal(object)  # the repetitions, or the HemifaceError that prevented them
    _bound = Signal(object)
    _over = Signal(object)

    def __init__(self, form: Page, camera: Plan, programme: Programme) -> None:
        super().__init__()
        self.window: PracticeWindow | None = None
        self._form, self._page, self._programme = form, Page(""), programme
        self._camera = camera
        self._cancelled = threading.Event()
        self._bound.connect(self._open)
        self._over.connect(self._close)
        self._thread = threading.Thread(target=self._run, name="trial")

    def start(self) -> None:
        self._thread.start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self) -> None:
        try:
            with LiveRun(
                practice_plan(self._camera, Recording(), Coaching(self._programme))
            ) as live:
                self._bound.emit(live.address)
                while (summary := live.poll(_POLL_S)) is None:
                    if self._cancelled.is_set():
                        live.stop()
            self._over.emit(summary.modes[PRACTICE].repetitions)
        except HemifaceError as error:
            self._over.emit(error)

    def _open(self, address: Address) -> None:
        if not self._cancelled.is_set():
            self.window = PracticeWindow(Client(address, pictures=True), self._programme)
            self.window.closed.connect(self.cancel)
            fill(self._page, QVBoxLayout(), [self.window])
            open_page(self._form, self._page)

    def _close(self, outcome: object) -> None:
        self._thread.join()
        if self.window is not None:
            self.window.close()
            self.window.client.close()
            self._page.go_back()
        self.ended.emit(outcome)
