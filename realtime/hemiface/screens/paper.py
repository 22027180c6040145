"""A document as a PDF of A4 pages. Qt draws it, since it shapes every script and finds its font."""

import os
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import QBuffer, QLoggingCategory, QMarginsF
from PySide6.QtGui import QFontMetrics, QGuiApplication, QPageSize, QPainter, QPdfWriter

from hemiface import __version__
from hemiface.screens import theme
from hemiface.screens.application import application
from hemiface.screens.document import PAPER, Document, Gap, Log, Text
from hemiface.screens.typesetting import FINE, RIGHT, Strip, Typesetter, combined, patch, stacked

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 794, 1123, 54
WIDTH = PAGE_WIDTH - 2 * MARGIN
_BOTTOM = PAGE_HEIGHT - 70
_ROOM_FOR_MORE = 20  # the line that says how much of a log is left out


def pdf(document: Document) -> bytes:
    start_qt()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96 * FINE)  # glyphs are placed on the device's whole pixels
    writer.setTitle(document.title)
    writer.setCreator(f"Hemiface {__version__}")
    pages = list(_pages(document))
    with QPainter(writer) as painter:
        painter.scale(FINE, FINE)
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            _margins(document, number, len(pages)).paint(painter)
            painter.save()
            painter.translate(MARGIN, MARGIN)
            painter.scale(document.type_size, document.type_size)
            stacked(page).paint(painter)
            painter.restore()
    return bytes(buffer.data().data())


def page_count(document: Document, appendix: bool = True) -> int:
    start_qt()
    return len(list(_pages(document if appendix else replace(document, appendix=()))))


def start_qt() -> None:
    """Unless a window has started it already, without a display."""
    if QGuiApplication.instance() is None:
        if sys.platform == "linux":
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        application()
    QLoggingCategory.setFilterRules("qt.text.font.*=false")  # it tells of every fallback


def font_warning(text: str) -> str:
    """A sentence, if this computer has no font for some of the text."""
    start_qt()
    metrics = QFontMetrics(theme.font())
    seen = (c for c in dict.fromkeys(text) if unicodedata.category(c)[0] in "LNPS")
    lacking = "".join(c for c in seen if not metrics.inFontUcs4(ord(c)))
    return lacking and f"No font here has {lacking}, so it prints as boxes: install the Noto fonts."


def _pages(document: Document) -> Iterator[list[Strip]]:
    setter = Typesetter(WIDTH / document.type_size, PAPER)
    room = (_BOTTOM - MARGIN) / document.type_size
    page: list[Strip] = []
    waiting: list[Strip] = []  # those that must stay with the next
    for block in document.blocks:
        if isinstance(block, Gap) and block.height is None:
            yield page + waiting
            page, waiting = [], []
            continue
        if isinstance(block, Log):
            block = _shortened(block, setter, room - _height([*page, *waiting]))
        for strip in setter.strips([block]):
            waiting.append(strip)
            if strip.keep and _height(waiting) < room / 2:
                continue
            if page and _height([*page, *waiting]) > room:
                yield page
                page = [waiting[0].head] if waiting[0].head else []
            page, waiting = page + waiting, []
    if _height(page + waiting) > _ROOM_FOR_MORE / 2:  # not the gap after a table alone
        yield page + waiting


def _height(strips: Sequence[Strip]) -> float:
    return sum(strip.height for strip in strips)


def _shortened(log: Log, setter: Typesetter, room: float) -> Log:
    kept = []
    for place in sorted(range(len(log.lines)), key=lambda n: (log.ranks[n], n), reverse=True):
        room -= _height(list(setter.strips([log._replace(lines=[log.lines[place]])])))
        if room < _ROOM_FOR_MORE:
            break
        kept.append(place)
    lines = [log.lines[place] for place in sorted(kept)]
    if left_out := len(log.lines) - len(kept):
        lines.append(Text(log.more.format(left_out), "quiet"))
    return log._replace(lines=lines)


def _margins(document: Document, number: int, count: int) -> Strip:
    half, long = Typesetter(WIDTH / 2, PAPER), Typesetter(WIDTH - 150, PAPER)
    page = Text(f"Hemiface {__version__}  ·  {number} / {count}", "quiet")
    parts = [
        (0, 0, patch(PAGE_WIDTH + 1, 8, PAPER.accent)),
        (MARGIN, _BOTTOM + 18, patch(WIDTH, 0.7, PAPER.rule)),
        (MARGIN, _BOTTOM + 24, long.text(Text(document.footer, "quiet"), size=9)),
        (PAGE_WIDTH / 2, _BOTTOM + 24, half.text(page, RIGHT, 9)),
    ]
    if number > 1:
        what = ", ".join(filter(None, (document.title, document.when)))
        parts += [
            (MARGIN, 22, half.text(Text(document.who, "quiet"), size=9)),
            (PAGE_WIDTH / 2, 22, half.text(Text(what, "quiet"), RIGHT, 9)),
        ]
    return combined(PAGE_HEIGHT, parts)
