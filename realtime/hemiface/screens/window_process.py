"""The process that holds a live run's windows."""

import gc
import os
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pkgutil import resolve_name

import zmq
from PySide6.QtCore import QTimer
from PySide6.QtGui import QOpenGLContext
from PySide6.QtWidgets import QApplication, QWidget

from hemiface.bus.address import Address
from hemiface.bus.client import Client
from hemiface.errors import HemifaceError
from hemiface.live.processes.supervised import answer_pings
from hemiface.screens.application import application, present

_ANSWER_MS = 100
_NO_WINDOW = (
    "The window cannot open, so this runs in the terminal: check the display and, on Linux, "
    "install libxcb-cursor0, libxkbcommon-x11-0, libegl1 and libgl1-mesa-dri."
)


def run(pipe: Connection, window: str, addresses: Sequence[Address], *arguments: object) -> None:
    """Opens `window(client, *arguments)` on each monitor, and says when all are closed."""
    app = _start(pipe)
    clients = [Client(address, pictures=True) for address in addresses]
    _show(app, pipe, [resolve_name(window)(client, *arguments) for client in clients])
    for client in clients:
        client.close()
    zmq.Context.instance().term()  # lets the last commands leave
    pipe.send("closed")


def run_alone(pipe: Connection, window: str, *arguments: object) -> None:
    """Opens `window(*arguments)`, which finds its own monitors, and says when it is closed."""
    app = _start(pipe)
    _show(app, pipe, [resolve_name(window)(*arguments)])
    pipe.send("closed")


def _start(pipe: Connection) -> QApplication:
    def give_up() -> None:
        pipe.send(HemifaceError(_NO_WINDOW))
        os._exit(1)

    app = application(give_up)
    if not QOpenGLContext().create():
        give_up()
    return app


def _show(app: QApplication, pipe: Connection, windows: Sequence[QWidget]) -> None:
    def show_life() -> None:
        with suppress(EOFError, OSError):  # The parent has gone, so this process is about to exit.
            answer_pings(pipe)

    for each in windows:
        present(each)
    timer = QTimer()
    timer.timeout.connect(show_life)
    timer.start(_ANSWER_MS)
    gc.freeze()
    app.exec()
