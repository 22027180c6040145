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

SIZE_PX = (1320, 690)  # of a window: it fits 1366×768 with a title bar and a task bar
Part = QWidget | tuple[QWidget, int] | None  # a widget, one with its stretch, or empty space


def across(*parts: Part) -> QWidget:
    return fill(QWidget(), QHBoxLayout(), parts)


def down(*parts: Part) -> QWidget:
    return fill(QWidget(), QVBoxLayout(), parts)


def card(*parts: Part) -> QWidget:
    holder = fill(QFrame(), QVBoxLayout(), parts, 14)
    holder.setObjectName("card")
    return holder


def fill(holder: QWidget, layout: QBoxLayout, parts: Sequence[Part], margin_px: int = 0) -> QWidget:
    holder.setLayout(layout)
    layout.setContentsMargins(*(margin_px,) * 4)
    layout.setSpacing(theme.GAP_PX)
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
