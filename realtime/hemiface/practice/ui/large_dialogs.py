"""Asking, telling and waiting, in large type and in the present language."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QStandardPaths, QTimer
from PySide6.QtWidgets import QFileDialog, QLabel, QProgressBar, QWidget

from hemiface.language import tr
from hemiface.screens import theme
from hemiface.screens.choosing import unused
from hemiface.screens.dialogs import Question
from hemiface.store.session import Progress

Outcome = TypeVar("Outcome")
_POLL_MS = 40


class LargeQuestion(Question):
    """With no `yes` it only tells."""

    def __init__(
        self, parent: QWidget, title: str, detail: str, yes: str, no: str, *contents: QWidget
    ) -> None:
        super().__init__(parent, title, detail, yes, no, *contents, safe=bool(yes))
        self.setMinimumWidth(820)
        for label in self.findChildren(QLabel):
            if label.text() and label.text() in (title, detail):
                heading = label.text() == title
                label.setFont(
                    theme.font(theme.HEADLINE_PX if heading else theme.PATIENT_PX, heading)
                )
        for button in (self.yes, self.no):
            button.setStyleSheet(f"font-size: {theme.PATIENT_PX}px; min-height: 56px;")
        self.yes.setVisible(bool(yes))


def show_large_message(parent: QWidget, title: str, detail: str, *contents: QWidget) -> None:
    LargeQuestion(parent, title, detail, "", tr("Close"), *contents).exec()


class CancelledError(Exception):
    pass


def wait_for(parent: QWidget, title: str, work: Callable[[Progress], Outcome]) -> Outcome:
    """Raises what the work raised, or `CancelledError` once it has cleared up after itself."""
    bar = QProgressBar(maximum=1000, textVisible=False)
    bar.setStyleSheet(
        f"QProgressBar {{ background: {theme.RAISED}; border: none; }}"
        f"QProgressBar::chunk {{ background: {theme.ACCENT}; }}"
    )
    dialog = LargeQuestion(parent, title, "", "", tr("Cancel"), bar)
    done, cancelled = 0.0, False

    def progress(share: float) -> None:
        nonlocal done
        done = share
        if cancelled:
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, progress)
        timer = QTimer(dialog, interval=_POLL_MS)
        timer.timeout.connect(
            lambda: dialog.accept() if future.done() else bar.setValue(round(1000 * done))
        )
        timer.start()
        dialog.exec()
        timer.stop()
        cancelled = True
    dialog.deleteLater()
    return future.result()


def choose_file(parent: QWidget, title: str, suffix: str, new_name: str = "") -> Path | None:
    """One to open or, with a `new_name`, one to save. It starts among the user's documents."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folder = Path(documents) if Path(documents).is_dir() else Path.home()
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setNameFilters([f"{suffix[1:].capitalize()} (*{suffix})", tr("All files") + " (*)"])
    dialog.resize(dialog.screen().availableSize().boundedTo(parent.window().size()) * 0.8)
    if new_name:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix[1:])
        dialog.selectFile(unused(folder, new_name, suffix).name)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    chosen = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return Path(chosen[0]) if chosen else None
