"""The patient's camera, as a mirror."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QTimer, Signal
from PySide6.QtGui import QPainter, QPainterPath

from hemiface.language import phrase, tr
from hemiface.live.capture import devices
from hemiface.live.capture.devices import Device
from hemiface.live.viewfinder import Viewfinder, wait_for_all
from hemiface.practice.ui.gauges import DETAIL_PX, RADIUS_PX, card
from hemiface.practice.ui.step_panel import as_image
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Painted
from hemiface.screens.jobs import Background
from hemiface.store.preferences import load_preferences, remember
from hemiface.tracking.face import Picture

_SOURCE_VARIABLE = "HEMIFACE_SOURCE"
_DRAW_MS, _LIST_MS = 60, 3000
_ZOOM = 1.15  # a webcam shows more of the room than of the face
NO_CAMERA = phrase("No camera was found. Plug one in.")


class CameraMirror(Painted[str]):
    """Its value is the text that is shown in place of a picture. The camera is on only while it is
    needed."""

    listed = Signal()

    def __init__(self) -> None:
        super().__init__("")
        self.cameras: list[Device] = []
        self.camera: Device | None = None
        self.picture: Picture | None = None
        self._given = os.environ.get(_SOURCE_VARIABLE, "")
        self._finder: Viewfinder | None = None
        self._closing: list[Viewfinder] = []
        self._wanted = self._mirrors = False
        self._listing = Background(self, self._list)
        for interval_ms, action in ((_DRAW_MS, self._follow), (_LIST_MS, self._look_for_cameras)):
            timer = QTimer(self, interval=interval_ms)
            timer.timeout.connect(action)
            timer.start()
        self._list(devices.list_cameras())

    @property
    def source(self) -> str:
        """As a command takes it; empty if there is none."""
        return self._given or (self.camera.source if self.camera else "")

    @property
    def unchecked(self) -> bool:
        return self.camera is not None and self.camera.identity not in load_preferences().mirrors

    def set_active(self, wanted: bool) -> None:
        self._wanted = wanted
        self._mirrors = bool(self.camera and load_preferences().mirrors.get(self.camera.identity))
        if not wanted:
            self._stop()
        elif self._finder is None and self.source:
            self._finder = Viewfinder(self.source)

    def use(self, camera: Device | None) -> None:
        if camera != self.camera:
            self.camera = camera
            self._stop()
        self.set_active(self._wanted)

    def pick(self, index: int) -> None:
        remember(camera=self.cameras[index].name)
        self.use(self.cameras[index])

    def released(self) -> Callable[[], None]:
        """Returns a function that waits until the camera is free. Call that on another thread."""
        return partial(wait_for_all, tuple(self._closing))

    def draw(self, brush: Brush, width: int, height: int) -> None:
        card(brush, width, height)
        if self.picture is None:
            brush.paragraph(QRectF(30, 0, width - 60, height), self.value, DETAIL_PX, theme.BLIND)
            return
        image, rounded = as_image(self.picture), QPainterPath()
        rounded.addRoundedRect(QRectF(0, 0, width, height), RADIUS_PX, RADIUS_PX)
        brush.setClipPath(rounded)
        scale = _ZOOM * max(width / image.width(), height / image.height())
        brush.translate(width / 2, height / 2)
        brush.scale(scale if self._mirrors else -scale, scale)
        brush.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        brush.drawImage(-image.width() // 2, -image.height() // 2, image)

    def _look_for_cameras(self) -> None:
        if self._wanted and not self._listing.busy:
            if self._finder and self._finder.problem:  # it may be free by now
                self._stop()
            self._listing.ask(devices.list_cameras)

    def _list(self, cameras: list[Device]) -> None:
        changed, self.cameras = cameras != self.cameras, [] if self._given else cameras
        usual = sorted(self.cameras, key=lambda each: each.name != load_preferences().camera)
        self.use(devices.device_of(self._given) if self._given else next(iter(usual), None))
        if changed:
            self.listed.emit()

    def _stop(self) -> None:
        if self._finder:
            self._finder.stop()
            self._closing, self._finder = [*self._closing[-3:], self._finder], None

    def _follow(self) -> None:
        finder = self._finder
        if (picture := finder.picture if finder else None) is not self.picture:
            self.picture = picture
            self.update()
        if not self.source:
            self.set(tr(NO_CAMERA))
        elif finder and finder.problem:
            self.set(tr("The camera cannot be used. Close other programs that use it."))
        else:
            self.set("" if picture is not None else tr("One moment"))
