"""The patient's camera, as a mirror."""

import os
import time
from collections.abc import Callable
from functools import partial
from math import ceil

from PySide6.QtCore import QRectF, QTimer, Signal
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QWidget

from hemiface.language import phrase, tr
from hemiface.live.capture import devices
from hemiface.live.capture.devices import Device
from hemiface.live.viewfinder import Viewfinder, wait_for_all
from hemiface.practice.ui.gauges import DETAIL_PX, RADIUS_PX, card
from hemiface.practice.ui.step_panel import as_image
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Button, Painted, Paragraph
from hemiface.screens.dialogs import Question
from hemiface.screens.jobs import Background
from hemiface.screens.layout import across
from hemiface.screens.source_preview import SourcePreview
from hemiface.screens.tiles import Tile
from hemiface.store.preferences import load_preferences, remember
from hemiface.tracking.face import Picture

COUNT_S = 8.0
_SOURCE_VARIABLE = "HEMIFACE_SOURCE"
_DRAW_MS, _LIST_MS = 60, 3000
_ZOOM = 1.15  # a webcam shows more of the room than of the face
NO_CAMERA = phrase("No camera was found. Plug one in.")


class HandCheck(Question):
    """Once it is accepted, `mirrored` is the answer. `newest` gives pictures as the camera does."""

    def __init__(self, parent: QWidget, newest: Callable[[], Picture | None]) -> None:
        self.mirrored = False
        self._newest = newest
        self.words, self.preview = Paragraph(size_px=30), SourcePreview()
        self.words.setFixedHeight(90)
        # Seen from the front, a right hand is on the left of the picture.
        self.plain, self.mirror = (
            Tile(icon, "", name, partial(self._answer, icon.endswith("right")))
            for icon, name in (
                ("hand_on_the_left", tr("The hand is on the left of the picture")),
                ("hand_on_the_right", tr("The hand is on the right of the picture")),
            )
        )
        for tile in (self.plain, self.mirror):
            tile.setFixedWidth(200)
            tile.setCheckable(True)
        self.again = Button(tr("Take the picture again"), self._restart)
        self.again.setAutoDefault(False)
        middle = across(self.plain, (self.preview, 1), self.mirror)
        middle.setMinimumHeight(280)
        title = tr("One check, the first time only")
        parts = (self.words, middle, self.again)
        super().__init__(parent, title, "", tr("Go on"), tr("Cancel"), *parts)
        self.setMinimumWidth(1040)
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._tick)
        self._restart()

    def _restart(self) -> None:
        self._until_s = time.monotonic() + COUNT_S
        for button in (self.plain, self.mirror, self.again, self.yes):
            button.setEnabled(False)
            button.setChecked(False)
        self._timer.start()

    def _tick(self) -> None:
        picture, now_s = self._newest(), time.monotonic()
        self.preview.show_picture(picture)
        if picture is None:
            self._until_s = now_s + COUNT_S
        if now_s < self._until_s:
            ask = tr("Hold your RIGHT hand up beside your head. The picture stops in {count}.")
            self.words.set(ask.format(count=ceil(self._until_s - now_s)))
            return
        self._timer.stop()
        self.words.set(tr("Put your hand down. Press the drawing that looks like the picture."))
        for button in (self.plain, self.mirror, self.again):
            button.setEnabled(True)

    def _answer(self, mirrored: bool) -> None:
        self.mirrored = mirrored
        self.plain.setChecked(not mirrored)
        self.mirror.setChecked(mirrored)
        self.yes.setEnabled(True)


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
