"""Windows that close themselves."""

import time

from PySide6.QtCore import QTimer

from hemiface.screens.monitor.window import MonitorWindow


class ClosingWindow(MonitorWindow):
    """Its user closes it as soon as it has drawn a picture."""

    def __init__(self, client):
        super().__init__(client)
        self.drawn.connect(lambda _: QTimer.singleShot(0, self.close))


class SlowWindow(MonitorWindow):
    """Logs how long after it was ready the source began."""

    def __init__(self, client, log):
        time.sleep(5)
        super().__init__(client)
        self._log, self._ready_at = log, time.time()

    def refresh(self, samples):
        if samples:
            began_at = samples[0].captured_at - samples[0].result.t_s
            self._log.write_text(str(began_at - self._ready_at))
            self.close()
