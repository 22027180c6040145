"""Reports with all that the patient's record adds: pictures, treatments, and the summary."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hemiface.clinic.history import background
from hemiface.clinic.logic.photos import Photo
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage.photos import photos_of
from hemiface.clinic.storage.scores import read_note
from hemiface.clinic.storage.treatments import answers_of, treatments_of
from hemiface.clinic.ui.portrait import portraits
from hemiface.clinic.ui.report.comparison import comparison_pdf
from hemiface.clinic.ui.report.examination import examination_pdf
from hemiface.screens.paper import start_qt

if TYPE_CHECKING:
    from hemiface.practice.logic.progress import Trend


class Printed(NamedTuple):
    examination: Examination
    photos: Sequence[Photo] = ()
    summary: str = ""  # only what someone has read and kept is printed


def printed(examination: Examination, folder: Path | None) -> Printed:
    if folder is None:
        return Printed(examination)
    return Printed(examination, photos_of(folder), read_note(folder).summary)


def visit_pdf(visit: Printed, name: str = "") -> bytes:
    start_qt()
    each = visit.examination
    given = [treatment for treatment in each.treatments if treatment.day == each.day]
    shown, about = portraits(each, visit.photos), background(each.patient)
    return examination_pdf(assessment(each), name, shown, given, about, visit.summary)


def change_pdf(before: Printed, after: Printed, name: str = "") -> bytes:
    start_qt()
    old, new = (portraits(visit.examination, visit.photos) for visit in (before, after))
    about = background(after.examination.patient)
    pair = before.examination, after.examination
    return comparison_pdf(*pair, name, (old, new), about, after.summary)


def whole_course_pdf(
    code: str,
    visits: Sequence[Examination],
    trends: Sequence["Trend"],
    name: str = "",
    marked: Sequence[Treatment] = (),
) -> bytes:
    from hemiface.clinic.ui.report.course import course_pdf  # slow to load

    given = [*treatments_of(code), *marked]
    return course_pdf(visits, given, trends, code, name, answers_of(code), background(code))


def file_name(code: str, kind: str, day: date | None) -> str:
    """Such as "P-014-comparison-2025-03-14", in letters that every file system takes."""
    safe = re.sub(r"[^\w-]+", "_", code).strip("_-")
    return "-".join(filter(None, (safe, kind, f"{day:%Y-%m-%d}" if day else "")))
