"""Finding whatever a window cuts off: words that Qt lays out, and words that we paint."""

from unittest.mock import patch

from PySide6 import QtWidgets as w
from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics

from hemiface.screens import theme
from hemiface.screens.controls import Brush

# The room for a window on a screen of 1366×768, and on one of 1920×1080 at 150%, less a title bar
# and a task bar.
ROOMS_PX = {1.0: (1366, 696), 1.5: (1280, 648)}


def clipped(window):
    """A sentence for each thing that is cut off, at the window's present size."""
    found, write = [], Brush.text

    def measure(painter, box, text, size_px=theme.BODY_PX, *rest, **named):
        named = dict(zip(("colour", "align", "bold", "wrap"), rest, strict=False)) | named
        metrics = QFontMetrics(theme.font(size_px, named.get("bold", False)))
        if named.get("wrap"):
            needed = metrics.boundingRect(box.toRect(), int(Qt.TextFlag.TextWordWrap), text)
            wide, tall = needed.width(), needed.height() - metrics.descent()
        else:
            wide, tall = metrics.horizontalAdvance(text), metrics.tightBoundingRect(text).height()
        if text and (wide > box.width() + 1 or tall > box.height() + 1):
            found.append(f"{text!r} needs {wide}×{tall}, and has {_size(box)}")
        write(painter, box, text, size_px, **named)

    for _ in range(3):  # each level of layouts settles in its own turn
        w.QApplication.processEvents()
    with patch.object(Brush, "text", measure):
        window.grab()
    for widget in window.findChildren(w.QWidget):
        if widget.isVisible() and widget.window() is window:
            found += _of_widget(widget)
    return list(dict.fromkeys(found))


def _of_widget(widget):
    needed = _needed(widget)
    if needed is None:
        return []
    text, wide, tall = needed
    if wide > widget.width() + 1 or tall > widget.height() + 1:
        return [f"{text!r} needs {wide}×{tall}, and has {_size(widget.rect())}"]
    if text.endswith("…") and widget.accessibleName().startswith(text[:-1]):
        return [f"{text!r} has been shortened"]
    holder = widget
    while (holder := holder.parentWidget()) and not _scrolls(holder):
        if not holder.rect().contains(QRect(widget.mapTo(holder, QPoint()), widget.size())):
            return [f"{text!r} reaches outside its {type(holder).__name__}"]
        if holder.isWindow():
            break
    return []


def _needed(widget):
    """Its words, with the width and the height that they need."""
    advance = widget.fontMetrics().horizontalAdvance
    if isinstance(widget, w.QLabel) and widget.text():
        longest = max(map(advance, widget.text().split() or [""]))
        if widget.wordWrap():
            return widget.text(), min(longest, 300), widget.heightForWidth(widget.width())
        return widget.text(), *widget.sizeHint().toTuple()
    if isinstance(widget, w.QCheckBox | w.QRadioButton):
        return widget.text(), *widget.sizeHint().toTuple()
    if isinstance(widget, w.QPushButton):
        lines = widget.text().replace("&&", "&").split("\n")
        return (
            widget.text(),
            max(map(advance, lines)) + 6,
            len(lines) * widget.fontMetrics().height(),
        )
    if isinstance(widget, w.QComboBox):
        text = widget.currentText() or widget.placeholderText()
        return text, advance(text) + 38, widget.fontMetrics().height()
    if isinstance(widget, w.QLineEdit):  # what is typed scrolls, but a hint does not
        hint = "" if widget.text() else widget.placeholderText()
        icons = 24 * sum(each.isVisible() for each in widget.findChildren(w.QToolButton))
        return hint, advance(hint) + 22 + icons, widget.fontMetrics().height()
    return None


def _scrolls(holder):
    return isinstance(holder.parentWidget(), w.QAbstractScrollArea)


def _size(box):
    return f"{QRectF(box).width():.0f}×{QRectF(box).height():.0f}"
