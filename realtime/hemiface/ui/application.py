"""The process that holds the windows."""

import gc
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pkgutil import resolve_name

import zmq
from PySide6.QtCore import QLocale, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QOpenGLContext, QPixmap, QScreen
from PySide6.QtWidgets import QApplication, QWidget

from hemiface.bus.address import Address
from hemiface.bus.client import Client
from hemiface.errors import HemifaceError
from hemiface.pipeline.watched import answer
from hemiface.ui import theme
from hemiface.ui.icons import logo

_ANSWER_MS = 100
_SCALE = "QT_SCALE_FACTOR"
_LEAST_ROOM_PX = (1280, 680)  # what the most crowded screen needs, with its title bar
_NO_WINDOW = (
    "The window cannot open, so this runs in the terminal: check the display and, on Linux, "
    "install libxcb-cursor0, libxkbcommon-x11-0, libegl1 and libgl1-mesa-dri."
)


def application(on_fatal: Callable[[], None] | None = None) -> QApplication:
    """Qt, in our theme. Qt aborts when it cannot reach the display, after calling `on_fatal`."""
    if isinstance(existing := QApplication.instance(), QApplication):
        return existing
    # Importing OpenCV points these at its own copy of Qt 5, and children inherit them.
    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        if "cv2" in os.environ.get(name, ""):
            del os.environ[name]
    os.environ.setdefault("LP_NUM_THREADS", "0")  # software OpenGL must not crowd out the analysis
    if on_fatal:
        qInstallMessageHandler(
            lambda kind, *_: on_fatal() if kind == QtMsgType.QtFatalMsg else None
        )
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)
    app = QApplication(["hemiface"])
    if (share := _share_that_fits(app.primaryScreen())) < 1:
        app.shutdown()  # Qt reads its scale only as it starts
        given = QLocale.c().toDouble(os.environ.get(_SCALE, ""))[0] or 1.0
        os.environ[_SCALE] = f"{given * share:.3f}"
        app = QApplication(["hemiface"])
    qInstallMessageHandler(None)
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    app.setPalette(theme.palette())
    app.setWindowIcon(QPixmap.fromImage(logo(64)))
    app.setDesktopFileName("hemiface")
    app.setFont(theme.font())
    app.setStyleSheet(theme.STYLE)
    return app


def _share_that_fits(screen: QScreen) -> float:
    """A dense screen can be magnified until our windows would not fit on it, as 1920×1080 is at
    200%. They are then magnified less, but never made smaller than on an ordinary screen."""
    room = screen.availableSize()
    fitting = min(room.width() / _LEAST_ROOM_PX[0], room.height() / _LEAST_ROOM_PX[1])
    share = max(fitting, 1 / screen.devicePixelRatio())
    return share if share < 0.99 else 1.0


def present(window: QWidget) -> None:
    """Shows a window. It fills a screen that is too small for it, as a much magnified one is."""
    room = window.screen().availableSize()
    if window.size().boundedTo(room) == window.size():
        window.show()
    else:
        window.resize(window.size().boundedTo(room))
        window.showMaximized()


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
        with suppress(EOFError, OSError):  # the parent has gone, and we are about to
            answer(pipe)

    for each in windows:
        present(each)
    timer = QTimer()
    timer.timeout.connect(show_life)
    timer.start(_ANSWER_MS)
    gc.freeze()
    app.exec()
