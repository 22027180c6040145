"""The programme on paper, in large type and in the present language."""

from datetime import date
from pathlib import Path

from PySide6.QtCore import QDate, QLocale, QRectF

from hemiface.language import current_language, tr
from hemiface.practice import words
from hemiface.practice.logic.programme import Item, Programme, Step
from hemiface.practice.prompts import SMALL_AND_SLOW
from hemiface.practice.storage.step_media import step_picture
from hemiface.practice.ui import drawn_face
from hemiface.practice.ui.demonstration import shown_movement
from hemiface.practice.ui.step_panel import as_image, centred
from hemiface.screens import paper as ink
from hemiface.screens.paper import MARGIN, NOTE, RIGHT, WIDTH, Paper, Style
from hemiface.vocabulary import Side

_TITLE, _HEADING, _BODY = Style(32, bold=True), Style(23, bold=True), Style(19)
_PICTURE_PX, _GAP_PX = 130, 18


class _Sheet(Paper):
    """A page with its own footer, since that of the reports is in English."""

    def _draw_footer(self) -> None:
        y = ink.PAGE_HEIGHT - 46
        self.text(MARGIN, y, WIDTH, tr("Right and left are your own."), NOTE)
        self.text(MARGIN, y, WIDTH, f"Hemiface  ·  {self._page}", NOTE, RIGHT)


def sheet_pdf(programme: Programme, patient: str, clinic_phone: str, media: Path | None) -> bytes:
    today = date.today()
    day = QDate(today.year, today.month, today.day)
    when = QLocale(current_language()).toString(day, "d MMMM yyyy")
    paper = _Sheet(tr("Your programme"), patient, "", when)
    paper.paragraph(tr("Your programme"), _TITLE)
    paper.paragraph("  ·  ".join(filter(None, (patient, when))), Style(16, ink.MUTED))
    paper.paragraph(words.how_often(programme.times_a_day), Style(23, ink.ACCENT, True))
    _when_to_ring(paper, clinic_phone)
    for number, item in enumerate(programme.items, 1):
        _item(paper, number, item, programme.affected, media)
    return paper.finish()


def _when_to_ring(paper: Paper, clinic_phone: str) -> None:
    ring = "\n".join(filter(None, (tr(words.RING_THE_CLINIC), words.clinic_number(clinic_phone))))
    emergency = f"{tr(words.CALL_EMERGENCY)} {tr(words.CALL_NOW)}"
    for text, tint in ((emergency, ink.DANGER_TINT), (ring, ink.FLAG_TINT)):
        style = Style(19, bold=True)
        height = paper.text(0, 0, WIDTH - 32, text, style, draw=False) + 20
        paper.block(MARGIN, paper.y + 8, WIDTH, height, tint, 8)
        paper.text(MARGIN + 16, paper.y + 18, WIDTH - 32, text, style)
        paper.y += height + 8
    paper.y += 8


def _item(paper: Paper, number: int, item: Item, side: Side | None, media: Path | None) -> None:
    picture = step_picture(item, media) if isinstance(item, Step) else None
    drawn = picture is not None or not isinstance(item, Step)
    width = WIDTH - (_PICTURE_PX + _GAP_PX) * drawn
    lines = [(f"{number}.  {tr(words.title_of(item))}", _HEADING), *_lines(item, side)]
    heights = [paper.text(0, 0, width, text, style, draw=False) + 2 for text, style in lines]
    height = max(sum(heights), _PICTURE_PX * drawn) + 20
    paper.need(height)
    top = paper.y + 10
    for at, (text, style) in enumerate(lines):
        paper.text(MARGIN, top + sum(heights[:at]), width, text, style)
    room = QRectF(MARGIN + WIDTH - _PICTURE_PX, top, _PICTURE_PX, _PICTURE_PX)
    painter = paper.painter
    if picture is not None:
        image = as_image(picture)
        painter.drawImage(centred(image, room), image)
    elif not isinstance(item, Step):
        painter.save()
        painter.translate(room.center())
        painter.scale(*(_PICTURE_PX / drawn_face.HEIGHT_MM,) * 2)
        drawn_face.draw_face(painter, *(shown_movement(item.movement),) * 2)
        painter.restore()
    paper.y += height
    paper.line([(MARGIN, paper.y), (MARGIN + WIDTH, paper.y)])


def _lines(item: Item, side: Side | None) -> list[tuple[str, Style]]:
    amount = Style(19, ink.ACCENT, True)
    if isinstance(item, Step):
        # Many line breaks would run off the page.
        said = " ".join(tr(words.words_of(item)).split())
        return [(words.how_long(item.duration_s), amount), (said + "." * (not item.words), _BODY)]
    times = tr("{count} × hold for {time}")
    phrases = [words.ASKS[item.movement], *[SMALL_AND_SLOW] * (not item.shuts_eyes)]
    if region := words.main_quiet_region(item):
        phrases.append(words.KEEP_RELAXED[region, side])
    return [
        (times.format(count=item.repetitions, time=words.how_long(item.hold_s)), amount),
        (". ".join(map(tr, phrases)) + ".", _BODY),
    ]
