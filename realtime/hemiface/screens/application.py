"""Starting Qt in our theme, at a scale that fits the screen."""

import os
import secrets
from collections.abc import Callable

from PySide6.QtCore import (
    QByteArray,
    QLibraryInfo,
    QLocale,
    QObject,
    Qt,
    QtMsgType,
    QTranslator,
    qInstallMessageHandler,
)
from PySide6.QtGui import QPixmap, QScreen
from PySide6.QtNetwork import QLocalServer, QLocalSocket
from PySide6.QtWidgets import QApplication, QWidget

from hemiface.language import current_language
from hemiface.screens import theme
from hemiface.screens.icons import icon_image

_VARIABLE = "HEMIFACE_IN_PLACE_OF"
_SCALE = "QT_SCALE_FACTOR"
_LEAST_ROOM_PX = (1280, 680)  # what the most crowded screen needs, with its title bar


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
    app.setWindowIcon(QPixmap.fromImage(icon_image("logo", 64)))
    app.setDesktopFileName("hemiface")
    app.setFont(theme.font())
    app.styleHints().colorSchemeChanged.connect(lambda: _follow_scheme(app))
    _follow_scheme(app)
    return app


def _follow_scheme(app: QApplication) -> None:
    system = "dark" if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    theme.apply(app, os.environ.get("HEMIFACE_THEME", system) == "dark")


def _share_that_fits(screen: QScreen) -> float:
    """The scale at which our windows fit. A dense screen can be magnified so much that they would
    not, as 1920×1080 is at 200%. They are then magnified less, but never made smaller than on an
    ordinary screen."""
    room = screen.availableSize()
    fitting = min(room.width() / _LEAST_ROOM_PX[0], room.height() / _LEAST_ROOM_PX[1])
    share = max(fitting, 1 / screen.devicePixelRatio())
    return share if share < 0.99 else 1.0


def translate_qt() -> None:
    """Puts Qt's own words, as in its file dialogs, into the present language."""
    app = application()
    translator = app.findChild(QTranslator) or QTranslator(app)
    app.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(f"qtbase_{current_language()}", folder):
        app.installTranslator(translator)


def present(window: QWidget) -> None:
    """Shows a window. It fills a screen that is too small for it, as a much magnified one is."""
    if take_place(window):
        return
    room = window.screen().availableSize()
    if window.size().boundedTo(room) == window.size():
        window.show()
    else:
        window.resize(window.size().boundedTo(room))
        window.showMaximized()
