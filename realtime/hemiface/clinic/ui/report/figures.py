"""The drawings in reports."""

from collections.abc import Collection, Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainterPath, QPen

from hemiface.screens import paper as ink
from hemiface.screens.figure_painter import paint_figure
from hemiface.screens.grade_figure import GradeStyle, draw_grade
from hemiface.screens.paper import CENTRE, MARGIN, WIDTH, Paper, Style
from hemiface.screens.pictures.outlines import outline
from hemiface.tracking.neutral import NEUTRAL
from hemiface.vocabulary import ALL_REGIONS, REGIONS, SIDES, Region, Side

_PAGEFUL = 3000  # characters: a paragraph is never broken across pages


def masthead(
    paper: Paper, title: str, name: str, facts: Sequence[tuple[str, str]], about: str = ""
) -> None:
    """Each of the user's texts has a box of its own, so that right-to-left ones reorder nothing."""
    paper.block(0, 0, ink.PAGE_WIDTH + 1, 8, ink.ACCENT, 0)
    paper.y += paper.text(MARGIN, paper.y - 8, WIDTH, title, Style(24, bold=True)) - 6
    if name:
        paper.y += paper.text(MARGIN, paper.y, WIDTH, name, Style(17))
    facts = [(label, value) for label, value in facts if value]
    step, heights = WIDTH / max(len(facts), 3), [0.0]
    for number, (label, value) in enumerate(facts):
        paper.text(MARGIN + number * step, paper.y + 8, step - 12, label, ink.LABEL)
        heights.append(paper.text(MARGIN + number * step, paper.y + 22, step - 12, value))
    paper.y += 34 + max(heights)
    if about:
        paper.paragraph(about)


def probability_bars(paper: Paper, box: QRectF, chances: Sequence[float], grade: int) -> None:
    style = GradeStyle((ink.PALE, ink.ACCENT), (ink.MUTED, ink.INK), size_pt=8.5)
    paint_figure(paper.painter, box, lambda figure: draw_grade(figure, chances, grade, style))


def side_bars(paper: Paper, box: QRectF, left_mm: float, right_mm: float, full_mm: float) -> None:
    """Outward from the midline, with the patient's right on the reader's left, as in a photo."""
    middle, y = box.center().x(), box.center().y()
    for side, sign, size_mm in zip(SIDES, (1, -1), (left_mm, right_mm), strict=True):
        if size_mm > 0:
            length = min(size_mm / full_mm, 1) * (box.width() / 2 - 4)
            paper.block(middle + sign, y - 5, sign * length, 10, ink.SIDE[side])
    paper.line([(middle, box.top()), (middle, box.bottom())], ink.PALE)


def face(paper: Paper, centre: tuple[float, float], lit: Collection[tuple[Side, Region]]) -> None:
    """The average face, about 160 units high, with regions marked."""

    def placed(points_mm: np.ndarray) -> np.ndarray:
        return np.add(points_mm, (0, 24)) * (0.8, -0.8) + centre

    (x, y), head = centre, QPainterPath()
    head.moveTo(x, y - 76)
    for sign, start, end in ((1, y - 76, y + 74), (-1, y + 74, y - 76)):
        wide, narrow = (44, 28) if sign > 0 else (28, 44)
        ear = y - 12
        head.cubicTo(x + sign * wide, start, x + sign * 60, ear - sign * 40, x + sign * 60, ear)
        head.cubicTo(x + sign * 60, ear + sign * 40, x + sign * narrow, end, x, end)
    paper.painter.setPen(QPen(QColor(ink.PALE), 1.2))
    paper.painter.setBrush(QColor("white"))
    paper.painter.drawPath(head)
    nose = np.array([(-11, -40), (-6, -44), (0, -46), (6, -44), (11, -40)])
    paper.line(placed(nose).tolist(), ink.PALE, 1.2)
    outlines = {
        (side, region): placed(outline(NEUTRAL[:, :2], region, number)[:-1])
        for number, side in enumerate(SIDES)
        for region in ALL_REGIONS
        if region in REGIONS or (side, region) in lit
    }
    for key in lit:
        low, high = outlines[key].min(axis=0) - 6, outlines[key].max(axis=0) + 6
        paper.block(low[0], low[1], high[0] - low[0], high[1] - low[1], ink.FLAG_TINT, 9)
    for key, path in outlines.items():
        paper.line(path.tolist(), *((ink.FLAG, 2.0) if key in lit else (ink.MUTED, 1.2)))
    for side, offset in zip(SIDES, (64, -84), strict=True):
        paper.text(x + offset, y - 22, 20, side[0].upper(), Style(13, ink.MUTED, True), CENTRE)


def summary(paper: Paper, text: str) -> None:
    if text.strip():
        paper.heading("Summary")
        for paragraph in filter(str.strip, text.splitlines()):
            for start in range(0, len(paragraph), _PAGEFUL):
                paper.paragraph(paragraph[start : start + _PAGEFUL])
