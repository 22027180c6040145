"""Photos and injections on paper."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from hemiface.clinic import words
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.ui import face_chart
from hemiface.clinic.ui.portrait import SHAPE, Portrait, Portraits, side_by_side
from hemiface.screens import paper as ink
from hemiface.screens.paper import CENTRE, MARGIN, NOTE, WIDTH, Paper, Style
from hemiface.screens.pictures.movement_map import RAMP

_GAP, _FINE = 6, 3  # a picture has three pixels to each unit: about 290 to the inch
_SAME = "Each is levelled by the eyes and cut to the same scale, and none is a mirror image."


def of_visit(paper: Paper, portraits: Portraits) -> None:
    kept = [(pose, each) for pose, each in portraits.items() if each.photo.jpeg]
    if not kept:
        return
    columns = 5 if len(kept) > 2 else 2
    width = (WIDTH + _GAP) / columns - _GAP
    paper.heading("Photos", width * SHAPE + 20)
    for first in range(0, len(kept), columns):
        paper.need(width * SHAPE + 20)
        for column, (pose, each) in enumerate(kept[first : first + columns]):
            _picture(
                paper,
                MARGIN + column * (width + _GAP),
                width,
                each,
                words.pose(pose),
                outlines=True,
            )
        paper.y += width * SHAPE + 22
    paper.paragraph(f"{_SAME} Its points are marked, in amber if they were moved by hand.", NOTE)


def before_and_after(paper: Paper, before: Portraits, after: Portraits) -> None:
    """Each pose twice, and twice more with its map. Those with no map go two poses to a row."""
    pairs = {
        m: pair
        for m, pair in side_by_side(before, after).items()
        if all(p.photo.jpeg for p in pair)
    }
    cells = [
        (each, f"{words.pose(pose)}, {when}" if not mapped else f"Movement, {when}", mapped)
        for pose, pair in pairs.items()
        for mapped in (False, True)[: 1 + all(each.moved for each in pair)]
        for when, each in zip(("before", "after"), pair, strict=True)
    ]
    if not cells:
        return
    columns = min(len(cells), 4)
    width = (WIDTH + _GAP) / columns - _GAP
    paper.heading("Photos, before and after", width * SHAPE + 60)
    paper.paragraph(_SAME, NOTE)
    if any(mapped for *_, mapped in cells):
        _legend(paper)
    column = 0
    for number, (each, caption, mapped) in enumerate(cells):
        starts_four = not mapped and cells[number + 2 : number + 3] and cells[number + 2][2]
        if column == columns or (column == 2 and starts_four):
            paper.y, column = paper.y + width * SHAPE + 22, 0
        if column == 0:
            paper.need(width * SHAPE + 20)
        _picture(paper, MARGIN + column * (width + _GAP), width, each, caption, with_map=mapped)
        column += 1
    paper.y += width * SHAPE + 22


def injections(paper: Paper, treatment: Treatment) -> None:
    """The drawing, and beside it the totals."""
    sites = treatment.by_site()
    height = max(250, 70 + 18 * len(sites))
    paper.heading(f"Treatment on {words.day(treatment.day)}", height)
    top, x = paper.y, MARGIN + 230

    def write(box: QRectF, text: str, on_dot: bool) -> None:
        style = Style(8, "white", True) if on_dot else Style(13, ink.MUTED, True)
        paper.text(
            box.left(), box.center().y() - 0.68 * style.size, box.width(), text, style, CENTRE
        )

    inks = face_chart.FaceChartColours(ink.MUTED, ink.ACCENT, ink.ACCENT)
    face_chart.draw_face_chart(
        paper.painter, QRectF(MARGIN, top, 200, 250), treatment.injections, inks, write
    )
    y = top + 10 + paper.text(x, top + 4, WIDTH - 230, words.treatment(treatment), ink.STRONG)
    for (side, site), units in sites.items():
        paper.text(x, y, 200, f"{side.capitalize()}, {words.site(site)}")
        y += paper.text(x + 170, y, 90, f"{units:g} units", align=ink.RIGHT) + 2
    paper.y = max(top + 250, y)


def _picture(
    paper: Paper,
    x: float,
    width: float,
    portrait: Portrait,
    caption: str,
    outlines: bool = False,
    with_map: bool = False,
) -> None:
    box = QRectF(x, paper.y, width, width * SHAPE)
    paper.painter.drawImage(box, portrait.flattened(round(width * _FINE), outlines, with_map))
    for letter, left in (("R", box.left() + 3), ("L", box.right() - 19)):
        paper.block(left, box.top() + 3, 16, 16, "white", 3)
        paper.text(left, box.top() + 3.5, 16, letter, Style(11, bold=True), CENTRE)
    manual = " (manual)" * portrait.photo.shot.manual
    paper.text(x - 3, box.bottom() + 2, width + 6, caption + manual, NOTE, CENTRE)


def _legend(paper: Paper) -> None:
    paper.text(MARGIN, paper.y, 130, "Skin moved from rest:", NOTE)
    steps: Sequence[float] = list(RAMP)[1:]
    for number, size_mm in enumerate(steps):
        x = MARGIN + 118 + 66 * number
        paper.block(x, paper.y + 2, 14, 10, QColor(*RAMP[size_mm][:3]).name())
        paper.text(x + 17, paper.y, 48, f"{size_mm:g} mm", NOTE)
    paper.y += 20
