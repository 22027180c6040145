"""A window that its user closes as soon as it has drawn a picture."""

from PySide6.QtCore import QTimer

from hemiface.ui.monitor import MonitorWindow


class ClosingWindow(MonitorWindow):
    def __init__(self, client):
        super().__init__(client)
        self.drawn.connect(lambda _: QTimer.singleShot(0, self.close))
