"""The monitor's window, noting how long each picture took to reach the screen."""

from pathlib import Path

from hemiface.bus.client import Client
from hemiface.screens.monitor.window import MonitorWindow


class TimedWindow(MonitorWindow):
    def __init__(self, client: Client, log: Path) -> None:
        super().__init__(client)
        file = log.open("w", buffering=1)
        self.drawn.connect(lambda latency_s: file.write(f"{latency_s}\n"))
