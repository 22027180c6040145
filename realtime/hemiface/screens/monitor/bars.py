"""Left against right, as bars that grow outward from the middle like the face's two halves."""

from typing import NamedTuple

from PySide6.QtCore import QRectF

from hemiface.screens import theme, wording
from hemiface.screens.controls import CENTRE, LEFT, RIGHT, Brush, Painted
from hemiface.vocabulary import SIDES, Side

HEAD_PX = 22
NAME_PX, NUMBER_PX = 76, 54


class BarPair(NamedTuple):
    """Each side is millimetres, or the words that stand in their place."""

    name: str
    full_mm: float
    left: float | str
    right: float | str
    lit: tuple[Side, ...] = ()


class SideBars(Painted[tuple[BarPair, ...]]):
    """The patient's right is on the viewer's left, as in the picture."""

    def __init__(self) -> None:
        super().__init__(())
        self.setMinimumSize(300, 150)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        half = (width - NAME_PX) / 2
        row = (height - HEAD_PX) / max(1, len(self.value))
        thick = min(row * 0.6, 26)
        for column, side in enumerate(reversed(SIDES)):
            x, align = (half + NAME_PX, LEFT) if column else (0, RIGHT)
            heading = f"Patient's {side}"
            brush.text(QRectF(x, 0, half, HEAD_PX), heading, 15, theme.SIDE[side], align, True)
            for number, pair in enumerate(self.value):
                y = HEAD_PX + (number + 0.5) * row - thick / 2
                # The number stands at the outer end, and the bar grows toward it.
                track = QRectF(x + NUMBER_PX * (not column), y, half - NUMBER_PX, thick)
                words = QRectF(x, y, half, thick)
                outward = RIGHT if column else LEFT
                brush.block(track, theme.RAISED)
                value = getattr(pair, side)
                if isinstance(value, str):
                    brush.text(words, value, theme.BODY_PX, theme.MUTED, outward)
                    continue
                lit = side in pair.lit
                length = track.width() * min(1.0, abs(value) / pair.full_mm)
                bar = QRectF(x if column else half - length, y, length, thick)
                brush.block(bar, theme.FLAG if lit else theme.SIDE[side])
                if value < 0 and length > 4:  # against the muscle's pull: hollow
                    brush.block(bar.adjusted(2, 2, -2, -2), theme.CARD, 2)
                text = wording.number(value, 1)
                brush.text(words, text, 20, theme.FLAG if lit else theme.TEXT, outward, lit)
        for number, pair in enumerate(self.value):
            y = HEAD_PX + (number + 0.5) * row
            brush.text(QRectF(half, y - 18, NAME_PX, 36), pair.name, 17, align=CENTRE, bold=True)
