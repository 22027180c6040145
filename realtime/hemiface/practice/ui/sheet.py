"""The programme on paper, in large type and in the present language."""

from pathlib import Path

from PySide6.QtCore import QDate, QLocale, QRectF
from PySide6.QtGui import QPainter

from hemiface.language import current_language, tr
from hemiface.practice import words
from hemiface.practice.logic.programme import Item, Programme, Step
from hemiface.practice.prompts import SMALL_AND_SLOW
from hemiface.practice.storage.step_media import step_picture
from hemiface.practice.ui import drawn_face
from hemiface.practice.ui.drawn_face import shown_movement
from hemiface.practice.ui.step_panel import as_image, centred
from hemiface.screens.document import (
    Block,
    Document,
    Gap,
    Heading,
    Inks,
    Notice,
    Picture,
    Row,
    Text,
)
from hemiface.screens.paper import pdf, start_qt
from hemiface.vocabulary import Side

_TYPE_SIZE = 1.6


def sheet_pdf(programme: Programme, patient: str, clinic_phone: str, media: Path | None) -> bytes:
    start_qt()
    when = QLocale(current_language()).toString(QDate.currentDate(), "d MMMM yyyy")
    ring = "\n".join(filter(None, (tr(words.RING_THE_CLINIC), words.clinic_number(clinic_phone))))
    body: list[Block] = [
        Text("  ·  ".join(filter(None, (patient, when))), "quiet"),
        Text(words.how_often(programme.times_a_day), "good"),
        Notice(f"{tr(words.CALL_EMERGENCY)} {tr(words.CALL_NOW)}", danger=True),
        Notice(ring),
    ]
    for number, item in enumerate(programme.items, 1):
        said: list[Block] = [
            Heading(f"{number}.  {tr(words.title_of(item))}"),
            *_lines(item, programme.affected),
        ]
        body.append(Row([said, [Gap(10), *_picture(item, media)]], [4, 1]))
    title, footer = tr("Your programme"), tr("Right and left are your own.")
    return pdf(Document(title, body, who=patient, when=when, footer=footer, type_size=_TYPE_SIZE))


def _picture(item: Item, media: Path | None) -> list[Block]:
    if isinstance(item, Step):
        if (picture := step_picture(item, media)) is None:
            return []
        image = as_image(picture)
        return [Picture(lambda on, box, _: on.drawImage(centred(image, box), image), 1)]

    def paint(painter: QPainter, box: QRectF, _inks: Inks) -> None:
        painter.translate(box.center())
        painter.scale(*(box.height() / drawn_face.HEIGHT_MM,) * 2)
        drawn_face.draw_face(painter, *(shown_movement(item.movement),) * 2)

    return [Picture(paint, 1)]


def _lines(item: Item, side: Side | None) -> list[Text]:
    if isinstance(item, Step):
        # Many line breaks would run off the page.
        said = " ".join(tr(words.words_of(item)).split())
        return [
            Text(words.how_long(item.duration_s), "good"),
            Text(said if item.words else f"{said}."),
        ]
    times = tr("{count} × hold for {time}")
    phrases = [words.ASKS[item.movement], *[SMALL_AND_SLOW] * (not item.shuts_eyes)]
    if region := words.main_quiet_region(item):
        phrases.append(words.KEEP_RELAXED[region, side])
    return [
        Text(times.format(count=item.repetitions, time=words.how_long(item.hold_s)), "good"),
        Text(f"{'. '.join(map(tr, phrases))}. {item.cue}".strip()),
    ]
