"""Long work, off the window's thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtWidgets import QWidget

from hemiface.errors import HemifaceError
from hemiface.sessions.session import Progress
from hemiface.ui import theme
from hemiface.ui.controls import Brush, Painted
from hemiface.ui.dialogs import Question, tell

Outcome = TypeVar("Outcome")
QUICK_S = 0.15  # work that is over by now shows no dialog


class _Cancelled(Exception):
    pass


class _Bar(Painted[float]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        brush.block(QRectF(0, 0, width, height), theme.RAISED, 6)
        brush.block(QRectF(0, 0, width * self.value, height), theme.ACCENT, 6)


class _Waiting(Question):
    """Cancelling only asks: it stays until the work has cleared up after itself."""

    def __init__(self, parent: QWidget | None, title: str) -> None:
        self.bar = _Bar(0.0)
        self.bar.setFixedHeight(12)
        self.share, self.cancelled = 0.0, False
        super().__init__(parent, title, "", "", "Cancel", self.bar)
        self.yes.hide()

    def reject(self) -> None:
        self.cancelled = True
        self.no.setEnabled(False)

    def progress(self, share: float) -> None:
        """Called by the working thread."""
        self.share = share
        if self.cancelled:
            raise _Cancelled


def run_job(
    parent: QWidget | None, title: str, work: Callable[[Progress], Outcome]
) -> Outcome | None:
    """None if it was cancelled, or failed and the user has been told why."""
    dialog = _Waiting(parent, title)
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, dialog.progress)
        if not wait([future], QUICK_S).done:
            timer = QTimer(dialog)
            timer.timeout.connect(
                lambda: dialog.accept() if future.done() else dialog.bar.set(dialog.share)
            )
            timer.start(40)
            dialog.exec()
            timer.stop()
            dialog.cancelled = True  # should the application be quitting
    dialog.deleteLater()
    try:
        return future.result()
    except _Cancelled:
        return None
    except HemifaceError as error:
        tell(parent, "That could not be done", str(error))
        return None
