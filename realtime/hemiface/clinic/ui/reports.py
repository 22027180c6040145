"""Documents with all that the patient's record adds: pictures, treatments and the summary."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial

from hemiface.clinic import words
from hemiface.clinic.documents import examination
from hemiface.clinic.documents.comparison import comparison_document
from hemiface.clinic.documents.course import course_document
from hemiface.clinic.documents.letter import Letter, letter_document
from hemiface.clinic.history import background
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.results.assessment import Assessment, assessment
from hemiface.clinic.results.comparison import compare
from hemiface.clinic.storage.scores import read_note
from hemiface.clinic.storage.treatments import answers_of, treatments_of
from hemiface.clinic.ui import face_chart
from hemiface.clinic.ui.portrait import SHAPE, Portrait, View, like, portraits, side_by_side
from hemiface.screens.document import (
    Block,
    Document,
    Heading,
    Picture,
    Row,
    Table,
    Text,
    rows_of,
    section,
)
from hemiface.vocabulary import Movement

_FINE = 3  # a picture has three pixels to each unit: about 290 to the inch
_SAME = "Each is levelled by the eyes and cut to the same scale, and none is a mirror image."
_IN_A_LETTER: tuple[Movement, ...] = ("smile_open", "eyes_gentle", "brow_raise", "rest")
_MOST_IN_A_COURSE = 12


def visit_report(visit: ReadExamination, name: str = "") -> Document:
    each, assessed = visit.examination, assessment(visit.examination)
    given = [treatment for treatment in each.treatments if treatment.day == each.day]
    photos = [_photo(one, words.pose(pose), "lines") for pose, one in _kept(visit).items()]
    note = Text(f"{_SAME} Points that were moved by hand are amber.", "quiet")
    pictures = section("Photos", *rows_of(photos, 3, 5), note) if photos else []
    pictures += [*_involuntary({"": assessed}), *_injections(given)]
    about = background(each.patient)
    return examination.examination_document(assessed, name, pictures, given, about, _summary(visit))


def on_screen(visit: ReadExamination) -> list[Block]:
    """Our estimate, and all that it rests on. One photo stands beside its measures."""
    each = assessment(visit.examination)
    blocks = list(examination.estimate(each))
    if visit.examination.lone and (found := portraits(visit.examination, visit.photos)):
        photos = [_photo(one, words.pose(pose), "lines") for pose, one in found.items()]
        blocks = [Row([photos[0], blocks], [2, 3])]
    return [*blocks, *examination.details(each), Text(each.caveat, "quiet")]


def change_report(before: ReadExamination, after: ReadExamination, name: str = "") -> Document:
    visits = before.examination, after.examination
    change, about = compare(*visits), background(after.examination.patient)
    pictures = [
        *_before_and_after(side_by_side(_kept(before), _kept(after))),
        *_involuntary({"Before": change.before, "After": change.after}),
        *_injections(change.treatments),
    ]
    return comparison_document(change, visits, name, pictures, about, _summary(after))


def course_report(
    code: str,
    visits: Sequence[ReadExamination],
    practice: Sequence[Block] = (),
    name: str = "",
    marked: Sequence[Treatment] = (),
) -> Document:
    """`marked` are treatments that are not on record."""
    dated = sorted((v for v in visits if v.examination.when), key=lambda v: v.examination.taken_at)
    smiles = [(one, v.examination.day) for v in dated if (one := like(_kept(v), "smile_open"))]
    count = min(len(smiles), _MOST_IN_A_COURSE)  # spread evenly, from the first to the last
    shown = (smiles[n * (len(smiles) - 1) // max(count - 1, 1)] for n in range(count))
    strip = rows_of([_photo(one, words.day(day)) for one, day in shown], 4, 6)
    return course_document(
        [visit.examination for visit in visits],
        [*treatments_of(code), *marked],
        *(practice, code, name, answers_of(code), background(code)),
        pictures=section("The smile over time", *strip),
    )


def letter(visit: ReadExamination, before: ReadExamination | None, written: Letter) -> Document:
    """Its pictures take one row, so that it is one page."""
    now = _kept(visit)
    if before and (pairs := side_by_side(_kept(before), now)):
        days = [words.day(each.examination.when) for each in (before, visit)]
        photos = [
            _photo(one, f"{words.pose(pose)}\n{day}")
            for pose in _telling(list(pairs))[:3]
            for one, day in zip(pairs[pose], days, strict=True)
        ]
    else:
        photos = [_photo(now[pose], words.pose(pose)) for pose in _telling(list(now))[:4]]
    earlier = before.examination if before else None
    return letter_document(visit.examination, earlier, written, rows_of(photos, 5))


def file_name(code: str, kind: str, day: date | None) -> str:
    """Such as "P-014-comparison-2025-03-14", in letters that every file system takes."""
    safe = re.sub(r"[^\w-]+", "_", code).strip("_-")
    return "-".join(filter(None, (safe, kind, f"{day:%Y-%m-%d}" if day else "")))


def _summary(visit: ReadExamination) -> str:
    """Only what someone has read and kept is printed."""
    return read_note(visit.folder).summary if visit.folder else ""


def _kept(visit: ReadExamination) -> dict[Movement, Portrait]:
    return portraits(visit.examination, [photo for photo in visit.photos if photo.jpeg])


def _telling(poses: list[Movement]) -> list[Movement]:
    return [pose for pose in _IN_A_LETTER if pose in poses] or poses


def _photo(portrait: Portrait, caption: str, view: View = "clean") -> list[Block]:
    caption += " (manual)" if portrait.photo.shot.manual else ""
    return [Picture(lambda on, box, _: portrait.paint(on, box, view, _FINE), SHAPE, caption)]


def _before_and_after(pairs: dict[Movement, tuple[Portrait, Portrait]]) -> Iterator[Block]:
    def both(pose: Movement, what: str, view: View) -> list[list[Block]]:
        named = zip(pairs[pose], ("before", "after"), strict=True)
        return [_photo(one, f"{what}, {when}", view) for one, when in named]

    if not pairs:
        return
    yield Heading("Photos, before and after")
    yield from rows_of([p for m in pairs for p in both(m, words.pose(m), "clean")], 4, 6)
    yield Text(_SAME, "quiet")
    pose = _telling(list(pairs))[0]
    shown = both(pose, "Lines", "lines")
    shown += both(pose, "Right twice", "right") + both(pose, "Left twice", "left")
    yield from section(f"{words.pose(pose)}, with lines and each half mirrored", *rows_of(shown, 6))
    mapped = (m for m, pair in pairs.items() if all(one.moved for one in pair))
    if maps := [p for m in mapped for p in both(m, words.pose(m), "map")]:
        yield from section("How far the skin moved from rest", *rows_of(maps, 4, 6))
        yield Text("From violet, at 1.5 mm, to white, at 8 mm.", "quiet")


def _involuntary(visits: dict[str, Assessment]) -> list[Block]:
    if not any(visit.involuntary for visit in visits.values()):
        return []
    faces = []
    for caption, visit in visits.items():
        lit = {(found.side, found.region) for found in visit.involuntary}
        paint = partial(face_chart.draw_face_chart, lit=lit)
        faces.append([Picture(paint, face_chart.SHAPE, caption)])
    return section("Where involuntary movement was found", *rows_of(faces, 5))


def _injections(given: Sequence[Treatment]) -> Iterator[Block]:
    for treatment in (each for each in given if each.injections):
        paint = partial(face_chart.draw_face_chart, injections=treatment.injections)
        rows = [[place, f"{units:g}"] for place, units in words.injected(treatment).items()]
        said: list[Block] = [Text(words.treatment(treatment), "strong")]
        said += [Text(words.particulars(treatment)), Table(["Site", "Units"], rows, [3, 1])]
        yield Heading(f"Treatment on {words.day(treatment.day)}")
        yield Row([[Picture(paint, face_chart.SHAPE)], said], [1, 2.3])
