"""Visits as a table that REDCap imports, and the data dictionary that describes it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from itertools import chain, count
from zlib import crc32

from hemiface import __version__
from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.emotrics import Emotrics
from hemiface.clinic.logic.entries import leading
from hemiface.clinic.logic.record import POSE_NAMES
from hemiface.clinic.reports import values
from hemiface.clinic.reports.examinations import to_csv
from hemiface.clinic.reports.values import Value
from hemiface.clinic.results.assessment import VERSION, Assessment
from hemiface.face.columns import Cell
from hemiface.face.tables.movements import SMILES
from hemiface.vocabulary import MOVEMENTS, Movement

INSTRUMENT = "hemiface"
_INSTANCES = range(2, 32_768)  # REDCap keeps them in 16 bits, and a form filled in there takes 1
# Emotrics' measures in the poses where papers report them: the first of each that was measured.
_EMOTRICS_POSES: dict[str, tuple[Movement, ...]] = {"rest": ("rest",), "smile": SMILES}
_HEADS = (
    *("Variable / Field Name", "Form Name", "Section Header", "Field Type", "Field Label"),
    *("Choices, Calculations, OR Slider Labels", "Field Note"),
    *("Text Validation Type OR Show Slider Number", "Text Validation Min", "Text Validation Max"),
    *("Identifier?", "Branching Logic (Show field only if...)", "Required Field?"),
    *("Custom Alignment", "Question Number (surveys only)", "Matrix Group Name"),
    *("Matrix Ranking?", "Field Annotation"),
)
_CHECKS = {"date": "date_ymd", "integer": "integer", "number": "number"}
_IDENTIFYING = ("exam_datetime", "exam_date", "exam_source", "treatment", "rater")


def record_of(visit: Assessment) -> str:
    return visit.patient or visit.source


def instances(visits: Sequence[Assessment], kept: Mapping[str, int] | None = None) -> list[int]:
    """Each comes from its visit's key, so it holds no date and is the same on every computer.
    `kept` are the numbers that one patient's visits already have, by their keys."""
    kept, taken, numbers = kept or {}, dict[str, set[int]](), {}
    owners = {number: key for key, number in sorted(kept.items())}
    for place, visit in sorted(enumerate(visits), key=lambda each: each[1].key):
        used = taken.setdefault("" if kept else record_of(visit).casefold(), set())
        drawn = (_INSTANCES[n % len(_INSTANCES)] for n in count(crc32(visit.key.encode())))
        tried = chain([kept[visit.key]] if visit.key in kept else [], drawn)
        free = (n for n in tried if n not in used and owners.get(n, visit.key) == visit.key)
        numbers[place] = next(free)
        used.add(numbers[place])
    return [numbers[place] for place in range(len(visits))]


def table(
    visits: Sequence[Assessment],
    numbers: Sequence[int] = (),
    answers: Mapping[str, Sequence[Answers]] | None = None,
) -> bytes:
    """One row a visit, with the same columns whatever was seen. `answers` are by patient."""
    keys = ("record_id", "redcap_repeat_instrument", "redcap_repeat_instance")
    rows: list[list[Cell]] = [[*keys, *(field.name for field in _fields(visits[0], ()))]]
    numbered = zip(visits, numbers or instances(visits), strict=True)
    for visit, number in sorted(numbered, key=lambda each: str(each[0].taken_at)):
        fields = _fields(visit, (answers or {}).get(visit.patient, ()))
        rows.append([record_of(visit), INSTRUMENT, number, *(field.cell for field in fields)])
    return to_csv(rows)


def dictionary(any_visit: Assessment) -> bytes:
    rows: list[Sequence[Cell]] = [_HEADS]
    for each in (Value("record_id", "Patient's code", ""), *_fields(any_visit, ())):
        form = "yesno" if each.kind == "yesno" else "text"
        label = f"{each.meaning}, {each.unit}" if each.unit else each.meaning
        cells = [each.name, INSTRUMENT, "", form, label, "", "", _CHECKS.get(each.kind, "")]
        cells += ["", "", "y" if each.name in _IDENTIFYING else ""]
        rows.append(cells + [""] * (len(_HEADS) - len(cells)))
    return to_csv(rows)


def ratings_table(visits: Sequence[Assessment]) -> bytes:
    """One row for each rater of each visit."""
    rows: list[list[Cell]] = [
        [record_of(visit), visit.key, _moment(visit), *(f.cell for f in values.scored(rating))]
        for visit in visits
        for rating in visit.ratings
    ]
    names = (field.name for field in values.scored(leading(())))
    return to_csv([["record_id", "visit_key", "exam_datetime", *names], *rows])


def _moment(visit: Assessment) -> str:
    when = visit.taken_at
    return f"{when:%Y-%m-%d %H:%M}" if isinstance(when, datetime) else str(when or "")


def _fields(each: Assessment, answers: Sequence[Answers]) -> Iterator[Value]:
    moment = _moment(each)
    yield Value("exam_datetime", "Date of the visit, with its time if that is known", moment)
    yield Value("exam_date", "Date of the visit", moment[:10], "date")
    yield Value("visit_key", "Key of the visit", each.key)
    yield Value("exam_source", "File, folder or camera", each.source)
    yield Value("warnings", "Warnings", " ".join(each.warnings))
    yield from values.scored(leading(each.ratings))
    yield from values.totals(answers, date.fromisoformat(moment[:10]) if moment else None)
    yield Value("treatment", "Treatment noted at the visit", each.clinician.treatment)
    yield Value("affected_side_given", "Affected side, as given", each.affected_given)
    yield from values.grade(each)
    yield Value("hb_not_assessable", "Why there is no estimate", each.reason)
    yield Value("affected_side", "Weak side, as measured", each.affected)
    yield Value("poses_missing", "Poses not used", " ".join(each.missing))
    manual = (movement for movement, pose in each.poses.items() if pose.manual)
    yield Value("poses_manual", "Poses with points moved by hand", " ".join(manual))
    yield from values.ranges([*values.fngs(each), *values.sunnybrook(each)])
    yield from (*values.ratios(each), *values.involuntary(each), *_measured(each))
    yield Value("model", "Model of the estimate", each.model)
    yield Value("model_caveat", "Caveat of that model", each.caveat)
    yield Value("software_version", "Version of Hemiface", __version__)
    yield Value("format_version", "Version of this table", VERSION, "integer")


def _measured(each: Assessment) -> Iterator[Value]:
    seen = {m: pose for m, pose in each.poses.items() if pose.measured}
    for movement in MOVEMENTS:
        yield from values.movement(movement, seen.get(movement))
        yield from values.indices(movement, seen.get(movement))
    for prefix, movements in _EMOTRICS_POSES.items():
        pose = next((seen[m] for m in movements if m in seen), None)
        for measure in Emotrics.__struct_fields__:
            for value in values.still(movements[0], pose, measure):
                # REDCap's names have at most 26 letters.
                name = f"{value.side[0]}_{measure}" if value.side else measure
                meaning = value.meaning.replace(POSE_NAMES[movements[0]], prefix)
                name = f"{prefix}_{name.replace('difference', 'lr')}"
                yield value._replace(name=name, meaning=meaning)
