"""One window, though a live command draws in a process of its own: the command's window takes the
place of the one that started it, which comes back when that closes or dies."""

import os
import secrets

from PySide6.QtCore import QByteArray, QObject
from PySide6.QtNetwork import QLocalServer, QLocalSocket
from PySide6.QtWidgets import QApplication, QWidget

_VARIABLE = "HEMIFACE_IN_PLACE_OF"


class Place(QLocalServer):
    """A window's place on the screen, for the command that is run with `environment`."""

    def __init__(self, window: QWidget, parent: QObject) -> None:
        super().__init__(parent, socketOptions=QLocalServer.SocketOption.UserAccessOption)
        self._window = window
        self.listen(f"hemiface-{secrets.token_hex(8)}")
        self.newConnection.connect(self._give_way)
        geometry = bytes(window.saveGeometry().data()).hex()
        self.environment = {_VARIABLE: f"{geometry} {self.fullServerName()}"}

    def _give_way(self) -> None:
        other = self.nextPendingConnection()
        self.close()
        if not QApplication.activeModalWidget():
            geometry = self._window.saveGeometry()
            other.disconnected.connect(lambda: self._come_back(geometry))
            self._window.hide()

    def _come_back(self, geometry: QByteArray) -> None:
        self._window.restoreGeometry(geometry)
        self._window.show()
        self._window.activateWindow()


def take_place(window: QWidget) -> bool:
    """Shows a window in place of the one that started this command, if one did."""
    geometry, _, name = os.environ.pop(_VARIABLE, "").partition(" ")
    if name:
        window.restoreGeometry(bytes.fromhex(geometry))
        window.show()
        QLocalSocket(window).connectToServer(name)
    return bool(name)
