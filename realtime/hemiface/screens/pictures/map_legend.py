"""The movement map's scale of colours."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QLinearGradient

from hemiface.screens import theme
from hemiface.screens.controls import LEFT, RIGHT, Brush
from hemiface.screens.pictures.movement_map import RAMP

WIDTH_PX = 290


def draw_legend(brush: Brush, box: QRectF) -> None:
    least_mm, most_mm = min(RAMP), max(RAMP)
    bar = QRectF(box.right() - 126, box.center().y() - 5, 80, 10)
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    for mm, (red, green, blue, alpha) in RAMP.items():
        ramp.setColorAt(
            (mm - least_mm) / (most_mm - least_mm), QColor(red, green, blue, alpha + 70)
        )
    brush.fillRect(bar, ramp)
    before = QRectF(box.left(), box.top(), bar.left() - box.left() - 6, box.height())
    brush.text(before, "Skin moved from rest   1", theme.SMALL_PX, theme.MUTED, RIGHT)
    after = QRectF(bar.right() + 6, box.top(), 42, box.height())
    brush.text(after, f"{most_mm:.0f} mm", theme.SMALL_PX, theme.MUTED, LEFT)
