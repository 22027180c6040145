"""Reading a patient's practice without holding up a window."""

import threading
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from hemiface.coaching.progress import trends
from hemiface.errors import HemifaceError
from hemiface.sessions.places import find_sessions
from hemiface.sessions.practice import read_practice


class History(QObject):
    read = Signal(list, list)  # the trends, and a sentence for each problem

    def start(self, folder: Path) -> None:
        threading.Thread(target=self._read, args=(folder,), name="history", daemon=True).start()

    def _read(self, folder: Path) -> None:
        try:
            practices, problems = read_practice(find_sessions(folder))
        except HemifaceError as error:
            practices, problems = [], [str(error)]
        self.read.emit(trends(practices), problems)
