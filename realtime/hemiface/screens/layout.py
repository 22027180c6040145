"""Putting widgets in rows, columns and cards."""

from collections.abc import Sequence

from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QScrollArea,
    QScroller,
    QVBoxLayout,
    QWidget,
)

from hemiface.screens import theme
from hemiface.screens.controls import Heading, Text

SIZE_PX = (1320, 690)  # of a window: it fits 1366×768 with a title bar and a task bar
Part = QWidget | tuple[QWidget, int] | None  # a widget, one with its stretch, or empty space


def across(*parts: Part, gap_px: int = theme.GAP_PX) -> QWidget:
    return fill(QWidget(), QHBoxLayout(), parts, gap_px=gap_px)


def down(*parts: Part, gap_px: int = theme.GAP_PX) -> QWidget:
    return fill(QWidget(), QVBoxLayout(), parts, gap_px=gap_px)


def card(*parts: Part, title: str = "") -> QWidget:
    holder = fill(QFrame(), QVBoxLayout(), (Heading(title), *parts) if title else parts, 14, 6)
    holder.setObjectName("card")
    return holder


def labelled(name: str, field: QWidget) -> QWidget:
    return down(Text(name, theme.SMALL_PX), field, gap_px=2)


def fill(
    holder: QWidget,
    layout: QBoxLayout,
    parts: Sequence[Part],
    margin_px: int = 0,
    gap_px: int = theme.GAP_PX,
) -> QWidget:
    holder.setLayout(layout)
    layout.setContentsMargins(*(margin_px,) * 4)
    layout.setSpacing(gap_px)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        else:
            layout.addWidget(*(part if isinstance(part, tuple) else (part,)))
    return holder


def scrolling(contents: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(holder := down(contents, None))
    for widget in (area.viewport(), holder):
        widget.setAutoFillBackground(False)
    QScroller.grabGesture(area.viewport(), QScroller.ScrollerGestureType.TouchGesture)
    return area
