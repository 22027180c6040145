"""A sentence or two at the foot of a window."""

from PySide6.QtCore import QRectF

from hemiface.screens import theme
from hemiface.screens.controls import Brush, Painted


class Notice(Painted[tuple[str, bool]]):
    def __init__(self) -> None:
        super().__init__(("", False))
        self.setFixedHeight(theme.TOUCH_PX + 4)

    def show_text(self, text: str, wrong: bool = False) -> None:
        if (text, wrong) != self.value:
            self.set((text, wrong))
            self.setAccessibleName(text)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        text, wrong = self.value
        size_px = theme.BODY_PX if len(text) * theme.BODY_PX < 3.4 * width else theme.SMALL_PX
        ink = theme.FLAG if wrong else theme.BLIND
        brush.text(QRectF(0, 0, width, height), text, size_px, ink, wrap=True)
