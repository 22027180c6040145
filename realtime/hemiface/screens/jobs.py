"""Long work, off the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from hemiface.errors import HemifaceError
from hemiface.language import tr
from hemiface.screens.dialogs import Question, show_message
from hemiface.store.session import Progress

Outcome = TypeVar("Outcome")
QUICK_S = 0.15  # work that is over by now shows no dialog


class CancelledError(Exception):
    """The user gave up waiting, and the work has cleared up after itself."""


class _Waiting(Question):
    """The progress dialog. After Cancel it stays open until the work has cleaned up."""

    def __init__(self, parent: QWidget | None, title: str) -> None:
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.share, self.cancelled = 0.0, False
        super().__init__(parent, title, "", "", tr("Cancel"), self.bar)

    def reject(self) -> None:
        self.cancelled = True
        self.no.setEnabled(False)

    def progress(self, share: float) -> None:
        """Called by the working thread."""
        self.share = share
        if self.cancelled:
            raise CancelledError


def wait_for(parent: QWidget | None, title: str, work: Callable[[Progress], Outcome]) -> Outcome:
    """Raises what the work raised, or `CancelledError`."""
    dialog = _Waiting(parent, title)

    def follow() -> None:
        dialog.bar.setValue(round(1000 * dialog.share))
        if future.done():
            dialog.accept()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, dialog.progress)
        if not wait([future], QUICK_S).done:
            timer = QTimer(dialog)
            timer.timeout.connect(follow)
            timer.start(40)
            dialog.exec()
            timer.stop()
            dialog.cancelled = True  # should the application be quitting
    dialog.deleteLater()
    return future.result()


def run_job(
    parent: QWidget | None, title: str, work: Callable[[Progress], Outcome]
) -> Outcome | None:
    """None if it was cancelled, or failed and the user has been told why."""
    try:
        return wait_for(parent, title, work)
    except CancelledError:
        return None
    except HemifaceError as error:
        show_message(parent, "That could not be done", str(error))
        return None


class Background(QObject):
    """Work off the window's thread. Only the result of the latest request is delivered."""

    _finished = Signal(int, object)

    def __init__(self, parent: QObject, done: Callable[[Any], None]) -> None:
        super().__init__(parent)
        self._done, self._asked, self.busy = done, 0, False
        self._finished.connect(self._pass_on)

    def ask(self, work: Callable[[], object]) -> None:
        self._asked, self.busy = self._asked + 1, True
        threading.Thread(target=self._work, args=(self._asked, work), daemon=True).start()

    def _work(self, number: int, work: Callable[[], object]) -> None:
        try:
            answer = work()
        except Exception as error:  # raised again on the window's thread
            answer = error
        with suppress(RuntimeError):  # the window has gone
            self._finished.emit(number, (answer,))

    def _pass_on(self, number: int, answers: tuple[object]) -> None:
        if number == self._asked:
            self.busy = False
            if isinstance(answers[0], Exception):
                raise answers[0]
            self._done(answers[0])
