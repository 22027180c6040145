"""A source's picture, just as it comes."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, Brush, Painted
from hemiface.tracking.face import Picture
from hemiface.vocabulary import Side

_MARK_PX = 34


class SourcePreview(Painted[str]):
    """Its value is the text that is shown in place of a picture."""

    def __init__(self) -> None:
        super().__init__("")
        self.picture: Picture | None = None
        self._mirrored: bool | None = None
        self.setMinimumSize(200, 110)

    def say(self, words: str) -> None:
        self.show_picture(None)
        self.set(words)

    def show_picture(self, picture: Picture | None) -> None:
        if picture is not self.picture:
            self.picture, self.value = picture, ""
            self.update()

    def mark(self, mirrored: bool | None) -> None:
        """The patient's sides are lettered once it is known which is which."""
        self._mirrored = mirrored
        self.update()

    def draw(self, brush: Brush, width: int, height: int) -> None:
        whole = QRectF(0, 0, width, height)
        brush.block(whole, theme.BACKGROUND, 10)
        if self.picture is None:
            brush.text(
                whole.adjusted(24, 0, -24, 0), self.value, 17, theme.MUTED, CENTRE, wrap=True
            )
            return
        tall, wide = self.picture.shape[:2]
        image = QImage(self.picture.data, wide, tall, 3 * wide, QImage.Format.Format_BGR888)
        box = QRectF(0, 0, 0, 0)
        box.setSize(image.size().toSizeF().scaled(whole.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(whole.center())
        brush.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        brush.drawImage(box, image)
        if self._mirrored is not None:
            sides: tuple[Side, Side] = ("left", "right") if self._mirrored else ("right", "left")
            for side, x in zip(sides, (box.left() + 8, box.right() - 8 - _MARK_PX), strict=True):
                mark = QRectF(x, box.top() + 8, _MARK_PX, _MARK_PX)
                brush.block(mark, theme.SIDE[side], 8)
                brush.text(mark, side[0].upper(), 20, theme.BACKGROUND, CENTRE, True)
