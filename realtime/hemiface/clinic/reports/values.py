"""A visit's values, each named and explained once. The CSV, REDCap, FHIR and a study choose among
them, and add only what is their own."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from math import isnan, nan
from typing import Literal, NamedTuple

from hemiface.clinic import words
from hemiface.clinic.logic.course import QUESTIONNAIRES, Answers
from hemiface.clinic.logic.emotrics import DIFFERENCES, PAIRED, AutoEface
from hemiface.clinic.logic.entries import SCALES, SUNNYBROOK_MOVEMENTS, Rating, eface_total
from hemiface.clinic.logic.record import POSE_NAMES
from hemiface.clinic.logic.scales import Fngs, Score
from hemiface.clinic.results.assessment import Assessment, PoseResult
from hemiface.face.columns import Cell
from hemiface.vocabulary import ALL_REGIONS, ROMAN, SIDES, Movement, Side

PREFIXES = {"house_brackmann": "hb", "sunnybrook": "sb", "eface": "eface"}
_DIGITS = {"mm": 2, "deg": 2, "%": 1}
Kind = Literal["text", "date", "integer", "number", "yesno"]


class Value(NamedTuple):
    """One value of a visit. It is there, though empty, whatever was seen.

    Attributes:
        part: its name within its scale or pose.
        reason: why it is empty, if it is. Only a study gives one.
    """

    name: str
    meaning: str
    value: Cell | Score
    kind: Kind = "text"
    unit: str = ""
    part: str = ""
    side: Side | None = None
    reason: str = "not_applicable"

    @property
    def missing(self) -> bool:
        return self.value in (None, "") or (isinstance(self.value, float) and isnan(self.value))

    @property
    def cell(self) -> Cell:
        assert not isinstance(self.value, Score), "give it to `ranges` first"
        digits = _DIGITS.get(self.unit)
        return round(self.value, digits) if digits and isinstance(self.value, float) else self.value


def scored(rating: Rating) -> Iterator[Value]:
    entries = rating.entries
    yield Value("rater", "Rater", rating.rater)
    for scale in SCALES:
        prefix, name, score = PREFIXES[scale], words.SCALE_NAMES[scale], entries.score(scale)
        blind = None if score is None else int(rating.is_blind(scale))
        yield Value(f"{prefix}_clinician", f"{name}, by the rater", score, "integer")
        meaning = f"{name} was entered before the estimate was seen"
        yield Value(f"{prefix}_clinician_blind", meaning, blind, "yesno")
    parts = {part: eface_total(entries.eface_items, part) for part in words.EFACE_PARTS}
    for prefix, name, labels, scores in (
        ("sbc", "Sunnybrook", words.SUNNYBROOK_ITEMS, entries.sunnybrook_items),
        ("efc", "eFACE", words.EFACE_PARTS | words.EFACE_ITEMS, parts | entries.eface_items),
    ):
        for item, label in labels.items():
            meaning = f"{name}, by the rater: {label}"
            yield Value(f"{prefix}_{item}", meaning, scores.get(item), "integer")


def totals(answers: Sequence[Answers], day: date | None) -> Iterator[Value]:
    found = next((each.totals for each in answers if each.day == day), {})
    for name in QUESTIONNAIRES:
        meaning = f"{words.QUESTIONNAIRES[name]} total on that day"
        yield Value(f"{name}_total", meaning, found.get(name), "number")


def grade(each: Assessment) -> Iterator[Value]:
    meaning = "House-Brackmann, estimated, 1 to 6. Not clinically validated"
    yield Value("hb_estimate", meaning, each.house_brackmann, "integer")
    for number, chance in enumerate(each.probabilities or [nan] * len(ROMAN), 1):
        meaning = f"Estimated probability of grade {ROMAN[number - 1]}"
        yield Value(f"hb_probability_{number}", meaning, round(chance, 3), "number")


def fngs(each: Assessment) -> Iterator[Value]:
    for item in Fngs.__struct_fields__:
        name, said = f"fngs_{item.removeprefix('nasolabial_')}", item.replace("_", " ")
        meaning, score = f"Facial Nerve Grading Scale 2.0 {said}", getattr(each.fngs, item, None)
        yield Value(name, meaning, score, "integer", part=f"{said} score")


def sunnybrook(each: Assessment) -> Iterator[Value]:
    """Its items, and then the composite."""
    scale = each.sunnybrook
    items = [("rest", "rest", part, part) for part in ("eye", "cheek", "mouth")]
    for prefix, section in (("move", "voluntary"), ("synk", "synkinesis")):
        items += [(prefix, section, m, POSE_NAMES[m]) for m in SUNNYBROOK_MOVEMENTS]
    for prefix, section, item, said in items:
        score = getattr(scale, section)[item] if scale else None
        part = f"{section}, {said}"
        yield Value(f"sb_{prefix}_{item}", f"Sunnybrook, {part}", score, "integer", part=part)
    composite = scale.composite if scale else None
    yield Value("sb_composite", "Sunnybrook composite", composite, "integer")


def ranges(scores: Iterable[Value]) -> Iterator[Value]:
    """Two numbers each, equal once it is known: a spreadsheet would take 4-12 for a date."""
    for each in scores:
        ends = (each.value.low, each.value.high) if isinstance(each.value, Score) else (None, None)
        for end, said, number in zip(("min", "max"), ("least", "most"), ends, strict=True):
            meaning = f"{each.meaning}, estimated: at {said}"
            yield each._replace(name=f"{each.name}_{end}", meaning=meaning, value=number)


def ratios(each: Assessment) -> Iterator[Value]:
    for name in AutoEface.__struct_fields__:
        part, ratio = name.replace("_", " "), getattr(each.auto_eface, name, nan)
        meaning = f"Auto-eFACE ratio, estimated: {part}"
        yield Value(f"eface_{name}", meaning, ratio, "number", "%", part)


def involuntary(each: Assessment) -> Iterator[Value]:
    for region in ALL_REGIONS:
        size_mm = max((s.size_mm for s in each.involuntary if s.region == region), default=nan)
        meaning = f"Largest involuntary movement of the {region}, on the scored side"
        yield Value(f"involuntary_{region}_mm", meaning, size_mm, "number", "mm", region)


def movement(name: Movement, pose: PoseResult | None) -> list[Value]:
    """The left's and the right's. Rest and speech have none."""
    sizes_mm = (pose.left_mm, pose.right_mm) if pose and pose.outcome == "done" else (nan, nan)
    meaning = f"Movement from rest in {POSE_NAMES[name]}"
    return [] if name in ("rest", "sentence") else _sided(name, "mm", meaning, sizes_mm)


def still(name: Movement, pose: PoseResult | None, measure: str) -> list[Value]:
    """One of Emotrics' measures: the left's and the right's, or their difference."""
    label = words.EMOTRICS[measure].partition(",")[0]
    meaning = f"{label} in {POSE_NAMES[name]}"
    found = getattr(pose.emotrics, measure) if pose else None
    if measure in DIFFERENCES:
        size_mm = nan if found is None else found
        return [Value(f"{name}_{measure}", f"{meaning}, left less right", size_mm, "number", "mm")]
    assert measure in PAIRED
    stem, _, unit = measure.rpartition("_")
    return _sided(f"{name}_{stem}", unit, meaning, found or (nan, nan))


def indices(name: Movement, pose: PoseResult | None) -> Iterator[Value]:
    for kind, how in (("index", "as published"), ("corrected", "with the head's pose removed")):
        index = getattr(pose, kind).whole if pose else nan
        meaning = f"Asymmetry index in {POSE_NAMES[name]}, {how}"
        yield Value(f"{name}_{kind}", meaning, index, "number")


def _sided(stem: str, unit: str, meaning: str, pair: Sequence[float]) -> list[Value]:
    said = meaning + ", on the patient's {} side"
    return [
        Value(f"{stem}_{side}_{unit}", said.format(side), size, "number", unit, side=side)
        for side, size in zip(SIDES, pair, strict=True)
    ]
