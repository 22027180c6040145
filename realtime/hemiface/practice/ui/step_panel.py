"""A timed step: the therapist's words, their picture or clip, and the time that is left."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from math import ceil
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hemiface.errors import HemifaceError
from hemiface.language import tr
from hemiface.practice.logic.programme import Step
from hemiface.practice.ui.gauges import fitted
from hemiface.practice.words import words_of
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Brush, Painted, Paragraph
from hemiface.screens.layout import across, card, fill
from hemiface.tracking.face import Picture

_WORDS_PX, _FRAME_MS = 46, 30


def as_image(picture: Picture) -> QImage:
    height, width = picture.shape[:2]
    return QImage(picture.tobytes(), width, height, 3 * width, QImage.Format.Format_BGR888).copy()


def centred(image: QImage, room: QRectF) -> QRectF:
    box = QRectF(room)
    box.setSize(image.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(room.center())
    return box


def _pictures(path: Path) -> Iterator[Picture]:
    """Each when it is asked for. A clip repeats, and one that cannot be read gives nothing."""
    from hemiface.live.capture.photo import is_photo, read_photo
    from hemiface.live.capture.video import Video

    with suppress(HemifaceError):
        if is_photo(path):
            yield read_photo(path)
            return
        shown = True
        while shown:
            shown, start_s = False, time.monotonic()
            with closing(Video.from_file(path)) as video:
                for picture, t_s in video:
                    shown = True
                    yield picture
                    while time.monotonic() < start_s + t_s:
                        yield picture


class Media(Painted[str]):
    """A clip plays without its sound, which would talk over the voice."""

    def __init__(self) -> None:
        super().__init__("")
        self.image: QImage | None = None
        self._picture: Picture | None = None
        self._coming: Iterator[Picture] = iter(())
        timer = QTimer(self, interval=_FRAME_MS)
        timer.timeout.connect(lambda: self._advance() if self.isVisible() else None)
        timer.start()

    def play(self, path: Path | None) -> None:
        self.image, self._coming = None, _pictures(path) if path else iter(())
        self._advance()
        self.setVisible(self.image is not None)

    def _advance(self) -> None:
        if (picture := next(self._coming, self._picture if self.image else None)) is None:
            return
        if picture is not self._picture:
            self._picture, self.image = picture, as_image(picture)
            self.update()

    def draw(self, brush: Brush, width: int, height: int) -> None:
        if self.image is not None:
            brush.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            brush.drawImage(centred(self.image, QRectF(0, 0, width, height)), self.image)


class Countdown(Painted[tuple[int, float]]):
    """The seconds that are left, and the share that is done."""

    def __init__(self) -> None:
        super().__init__((0, 0.0))
        self.setFixedHeight(72)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        left_s, done = self.value
        fitted(brush, QRectF(0, 0, 190, height), f"{left_s // 60}:{left_s % 60:02}", 62)
        track = QRectF(200, height / 2 - 16, width - 206, 32)
        brush.block(track, theme.RAISED, 16)
        if done:
            track.setWidth(max(done * track.width(), track.height()))
            brush.block(track, theme.ACCENT, 16)


class StepPanel(QWidget):
    """`folder` holds the programme's pictures and clips."""

    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self._folder = folder
        self._step: Step | None = None
        self.media, self.countdown = Media(), Countdown()
        self.words = Paragraph(size_px=_WORDS_PX, align=CENTRE)
        fill(
            self,
            QVBoxLayout(),
            [card((across((self.media, 1), (self.words, 1)), 1), self.countdown)],
        )

    def follow(self, step: Step, left_s: float, done: float) -> None:
        if step != self._step:
            self._step = step
            self.words.set(tr(words_of(step)))
            self.media.play(self._folder / step.media if self._folder and step.media else None)
        self.countdown.set((ceil(left_s), round(done, 3)))
