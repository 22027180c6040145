"""Visits as a table that REDCap imports, and the data dictionary that describes it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain, count
from math import nan
from typing import Literal, NamedTuple
from zlib import crc32

from hemiface import __version__
from hemiface.clinic import words
from hemiface.clinic.logic.course import QUESTIONNAIRES, Answers
from hemiface.clinic.logic.emotrics import DIFFERENCES, PAIRED, AutoEface
from hemiface.clinic.logic.entries import SCALES, SUNNYBROOK_MOVEMENTS, Rating, eface_total, leading
from hemiface.clinic.logic.record import POSE_NAMES
from hemiface.clinic.logic.scales import Fngs, Score
from hemiface.clinic.reports.examinations import to_csv
from hemiface.clinic.results.assessment import VERSION, Assessment
from hemiface.face.columns import Cell
from hemiface.face.tables.movements import SMILES
from hemiface.vocabulary import ALL_REGIONS, MOVEMENTS, SIDES, Movement

INSTRUMENT = "hemiface"
_INSTANCES = range(2, 32_768)  # REDCap keeps them in 16 bits, and a form filled in there takes 1
# Emotrics' measures in the poses where papers report them: the first of each that was measured.
_EMOTRICS_POSES: dict[str, tuple[Movement, ...]] = {"rest": ("rest",), "smile": SMILES}
_PREFIXES = {"house_brackmann": "hb", "sunnybrook": "sb", "eface": "eface"}
_HEADS = (
    *("Variable / Field Name", "Form Name", "Section Header", "Field Type", "Field Label"),
    *("Choices, Calculations, OR Slider Labels", "Field Note"),
    *("Text Validation Type OR Show Slider Number", "Text Validation Min", "Text Validation Max"),
    *("Identifier?", "Branching Logic (Show field only if...)", "Required Field?"),
    *("Custom Alignment", "Question Number (surveys only)", "Matrix Group Name"),
    *("Matrix Ranking?", "Field Annotation"),
)
_IDENTIFYING = ("exam_datetime", "exam_date", "exam_source", "treatment", "rater")


class Field(NamedTuple):
    name: str  # of at most 26 letters
    label: str
    value: Cell
    kind: Literal["", "integer", "number", "date_ymd", "yesno"] = ""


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
        rows.append([record_of(visit), INSTRUMENT, number, *(field.value for field in fields)])
    return to_csv(rows)


def dictionary(any_visit: Assessment) -> bytes:
    rows: list[Sequence[Cell]] = [_HEADS]
    for name, label, _, kind in (Field("record_id", "Patient's code", ""), *_fields(any_visit, ())):
        form, check = ("yesno", "") if kind == "yesno" else ("text", kind)
        cells = [
            name,
            INSTRUMENT,
            "",
            form,
            label,
            "",
            "",
            check,
            "",
            "",
            "y" * (name in _IDENTIFYING),
        ]
        rows.append(cells + [""] * (len(_HEADS) - len(cells)))
    return to_csv(rows)


def ratings_table(visits: Sequence[Assessment]) -> bytes:
    """One row for each rater of each visit."""
    rows: list[list[Cell]] = [
        [record_of(visit), visit.key, _moment(visit), *(f.value for f in _scored(rating))]
        for visit in visits
        for rating in visit.ratings
    ]
    names = (field.name for field in _scored(leading(())))
    return to_csv([["record_id", "visit_key", "exam_datetime", *names], *rows])


def _moment(visit: Assessment) -> str:
    when = visit.taken_at
    return f"{when:%Y-%m-%d %H:%M}" if isinstance(when, datetime) else str(when or "")


def _fields(each: Assessment, answers: Sequence[Answers]) -> Iterator[Field]:
    moment = _moment(each)
    yield Field("exam_datetime", "Date of the visit, with its time if that is known", moment)
    yield Field("exam_date", "Date of the visit", moment[:10], "date_ymd")
    yield Field("visit_key", "Key of the visit", each.key)
    yield Field("exam_source", "File, folder or camera", each.source)
    yield Field("warnings", "Warnings", " ".join(each.warnings))
    yield from _scored(leading(each.ratings))
    totals = next((a.totals for a in answers if str(a.day) == moment[:10]), {})
    for name in QUESTIONNAIRES:
        label = f"{words.QUESTIONNAIRES[name]} total on that day"
        yield Field(f"{name}_total", label, totals.get(name), "number")
    yield Field("treatment", "Treatment noted at the visit", each.clinician.treatment)
    yield Field("affected_side_given", "Affected side, as given", each.affected_given)
    yield from _estimated(each)
    yield from _measured(each)
    yield Field("model", "Model of the estimate", each.model)
    yield Field("model_caveat", "Caveat of that model", each.caveat)
    yield Field("software_version", "Version of Hemiface", __version__)
    yield Field("format_version", "Version of this table", VERSION, "integer")


def _scored(rating: Rating) -> Iterator[Field]:
    entries = rating.entries
    yield Field("rater", "Rater", rating.rater)
    for scale in SCALES:
        prefix, name, score = _PREFIXES[scale], words.SCALE_NAMES[scale], entries.score(scale)
        blind = None if score is None else int(rating.is_blind(scale))
        yield Field(f"{prefix}_clinician", f"{name}, by the rater", score, "integer")
        label = f"{name} was entered before the estimate was seen"
        yield Field(f"{prefix}_clinician_blind", label, blind, "yesno")
    for item, label in words.SUNNYBROOK_ITEMS.items():
        score = entries.sunnybrook_items.get(item)
        yield Field(f"sbc_{item}", f"Sunnybrook, by the rater: {label}", score, "integer")
    for part, label in words.EFACE_PARTS.items():
        score = eface_total(entries.eface_items, part)
        yield Field(f"efc_{part}", f"eFACE, by the rater: {label}", score, "integer")
    for item, label in words.EFACE_ITEMS.items():
        score = entries.eface_items.get(item)
        yield Field(f"efc_{item}", f"eFACE, by the rater: {label}", score, "integer")


def _estimated(each: Assessment) -> Iterator[Field]:
    yield Field("hb_estimate", "House-Brackmann, estimated", each.house_brackmann, "integer")
    for grade, chance in enumerate(each.probabilities or (nan,) * 6, 1):
        label = f"Estimated probability of grade {words.numeral(grade)}"
        yield Field(f"hb_probability_{grade}", label, round(chance, 3), "number")
    yield Field("hb_not_assessable", "Why there is no estimate", each.reason)
    yield Field("affected_side", "Weak side, as measured", each.affected)
    yield Field("poses_missing", "Poses not used", " ".join(each.missing))
    manual = (movement for movement, pose in each.poses.items() if pose.manual)
    yield Field("poses_manual", "Poses with points moved by hand", " ".join(manual))
    for name in Fngs.__struct_fields__:
        label, score = f"Facial Nerve Grading Scale 2.0, {name}", getattr(each.fngs, name, None)
        yield from _range(f"fngs_{name.removeprefix('nasolabial_')}", label, score)
    scale = each.sunnybrook
    scores = {
        f"rest_{part}": scale.rest[part] if scale else None for part in ("eye", "cheek", "mouth")
    }
    for item in SUNNYBROOK_MOVEMENTS:
        scores[f"move_{item}"] = scale.voluntary[item] if scale else None
        scores[f"synk_{item}"] = scale.synkinesis[item] if scale else None
    for name, score in scores.items():
        yield from _range(f"sb_{name}", f"Sunnybrook, {words.SUNNYBROOK_ITEMS[name]}", score)
    yield from _range("sb_composite", "Sunnybrook composite", scale.composite if scale else None)
    for name in AutoEface.__struct_fields__:
        label = f"Auto-eFACE ratio, estimated: {name.replace('_', ' ')}, %"
        yield Field(f"eface_{name}", label, round(getattr(each.auto_eface, name, nan), 1), "number")
    for region in ALL_REGIONS:
        sizes = [found.size_mm for found in each.involuntary if found.region == region]
        label = f"Largest involuntary movement of the {region}, mm"
        yield _number(f"involuntary_{region}_mm", label, max(sizes, default=nan))


def _measured(each: Assessment) -> Iterator[Field]:
    seen = {m: pose for m, pose in each.poses.items() if pose.measured}
    for movement in MOVEMENTS:
        pose, name = seen.get(movement), POSE_NAMES[movement]
        done = pose if pose and pose.outcome == "done" else None
        for side in SIDES if movement not in ("rest", "sentence") else ():
            label = f"Movement of the {side} side from rest in {name}, mm"
            yield _number(f"{movement}_{side}_mm", label, getattr(done, f"{side}_mm", nan))
        label = f"Asymmetry index in {name}"
        yield Field(f"{movement}_index", label, pose.index.whole if pose else nan, "number")
        corrected = pose.corrected.whole if pose else nan
        yield Field(f"{movement}_corrected", f"{label}, corrected", corrected, "number")
    for prefix, movements in _EMOTRICS_POSES.items():
        measures = next((seen[m].emotrics for m in movements if m in seen), None)
        for name in PAIRED:
            for side, value in zip(SIDES, getattr(measures, name, (nan, nan)), strict=True):
                label = f"{words.EMOTRICS[name]}, {side}, {prefix}"
                yield _number(f"{prefix}_{side[0]}_{name}", label, value)
        for name in DIFFERENCES:
            label = f"{words.EMOTRICS[name].replace('L − R', 'left less right')}, {prefix}"
            short = name.replace("difference", "lr")
            yield _number(f"{prefix}_{short}", label, getattr(measures, name, nan))


def _number(name: str, label: str, value: float) -> Field:
    return Field(name, label, round(value, 2), "number")


def _range(name: str, label: str, score: Score | None) -> Iterator[Field]:
    """Two numbers, equal once the score is known: a spreadsheet would take 4-12 for a date."""
    label = f"{label.replace('_', ' ')}, estimated"
    yield Field(f"{name}_min", f"{label}: at least", score.low if score else None, "integer")
    yield Field(f"{name}_max", f"{label}: at most", score.high if score else None, "integer")
