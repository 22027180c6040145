"""One visit's row in a study's table: each value with its meaning, or why it is missing."""

from collections.abc import Iterator, Sequence
from math import isnan, nan
from typing import Literal, NamedTuple

from hemiface import __version__
from hemiface.clinic import words
from hemiface.clinic.logic.course import QUESTIONNAIRES
from hemiface.clinic.logic.emotrics import PAIRED, AutoEface, emotrics
from hemiface.clinic.logic.entries import SCALES
from hemiface.clinic.logic.record import POSE_NAMES, Examination
from hemiface.clinic.results.assessment import Assessment, assessment
from hemiface.clinic.study.visit import StudyVisit
from hemiface.face.account.synkinesis import showing
from hemiface.face.columns import Cell
from hemiface.face.measures.values import Measures
from hemiface.face.tables.movements import CLOSURES, MOVEMENT_TABLE, SMILES, region_of
from hemiface.files import printable
from hemiface.vocabulary import (
    ALL_REGIONS,
    MOVEMENTS,
    REGIONS,
    ROMAN,
    SIDES,
    Movement,
    Pair,
    Region,
    Side,
)

VERSION = 1
DATED = ("date", "onset", "source")  # the columns that can tell a date
_PREFIXES = {"house_brackmann": "hb", "sunnybrook": "sb", "eface": "eface"}
_STILLS: dict[Movement, tuple[str, ...]] = {
    **dict.fromkeys(("rest", *SMILES), PAIRED),
    **dict.fromkeys(CLOSURES, ("fissure_mm",)),
}
_REGIONS: dict[str, Region] = {
    "brow_height_mm": "brow",
    **dict.fromkeys(("fissure_mm", "mrd1_mm", "mrd2_mm"), "eye"),
}


class Value(NamedTuple):
    name: str
    kind: Literal["text", "date", "integer", "number"]
    unit: str
    meaning: str
    value: Cell
    reason: str = "not_applicable"  # holds only if the value is missing

    @property
    def missing(self) -> bool:
        return self.value in (None, "") or (isinstance(self.value, float) and isnan(self.value))


class AffectedSide(NamedTuple):
    side: Side | None
    how: str  # given or inferred; with no side, the reason


def row(visit: StudyVisit, affected: AffectedSide, hidden: bool, models_now: str) -> list[Value]:
    """The same columns in the same order, whatever was seen."""
    examination, assessed = visit.examination, assessment(visit.examination)
    measured = [*_estimates(visit, assessed), *_measures(examination, _sure(visit, affected))]
    none = visit.no_grade if visit.no_grade in ("unreadable", "no_pictures") else ""
    if blank := none or ("hidden" if hidden else "mixed_photos" if examination.mixed else ""):
        measured = [each._replace(value=None, reason=blank) for each in measured]
    # "No warning" can be stated only if every region was seen to move.
    whole = examination.done and examination.performance.whole
    warned = " ".join(assessed.warnings) or ("none" if whole else "")
    unsaid = none or ("too_little_seen" if examination.done else "no_rest")
    return [
        *_visit(visit, affected),
        Value("warnings", "text", "", "Warnings, as codes, or none", warned, unsaid),
        *_entered(visit),
        *measured,
        *_versions(visit, models_now, none),
    ]


def listed_models(models: dict[str, str]) -> str:
    return " ".join(f"{name}={version}" for name, version in sorted(models.items()))


def _sure(visit: StudyVisit, affected: AffectedSide) -> AffectedSide:
    """A visit that contradicts the patient's known side may be a mirror image."""
    grade = visit.examination.grade
    shown = grade.affected or visit.examination.given_side or affected.side
    doubted = affected.side and (shown != affected.side or grade.withheld == "sides_conflict")
    return AffectedSide(None, "side_in_doubt") if doubted else affected


def _visit(visit: StudyVisit, affected: AffectedSide) -> Iterator[Value]:
    patient, each = visit.patient, visit.examination
    day, onset = None if each.undated else each.day, patient.onset
    yield Value("patient", "text", "", "The patient's code", patient.code)
    yield Value("visit_key", "text", "", "With the code, the same in every export", each.key)
    yield Value("date", "date", "", "Day of the visit", str(day or ""), "undated")
    yield Value("onset", "date", "", "Day of the onset", str(onset or ""), "no_onset")
    days, why = (day - onset).days if day and onset else None, "no_onset" if day else "undated"
    yield Value("days_from_onset", "integer", "days", "From the onset to the visit", days, why)
    source = each.source or printable(visit.path.name)
    yield Value("source", "text", "", "File, folder or camera", source)
    yield Value("cause", "text", "", "Cause of the palsy", patient.cause, "not_entered")
    both = affected.how == "both_sides"
    side, how = ("both", "given") if both else (affected.side, affected.side and affected.how)
    yield Value(
        "affected_side", "text", "", "The patient's left, right or both", side, affected.how
    )
    meaning = "Whether that side was given, or inferred from their visits"
    yield Value("affected_side_from", "text", "", meaning, how, affected.how)


def _entered(visit: StudyVisit) -> Iterator[Value]:
    each = visit.examination
    for scale in SCALES:
        scores = [score for score in visit.scores if score.scale == scale]
        prefix, name = _PREFIXES[scale], words.SCALE_NAMES[scale]
        raters = len({score.who for score in scores})
        last = next((score for score in scores[::-1] if score.who == scores[0].who), None)
        value, blinding = (last.value, last.blinding) if last else (None, None)
        yield Value(f"{prefix}_raters", "integer", "", f"Raters who scored {name}", raters)
        meaning = f"{name}, by the first rater. The ratings table has every rater's"
        yield Value(f"{prefix}_clinician", "number", "", meaning, value, "not_entered")
        meaning = "That score was blind, or our estimate could be seen, or that is unstated"
        yield Value(f"{prefix}_clinician_blinding", "text", "", meaning, blinding, "not_entered")
    answers = () if each.undated else visit.patient.answers
    totals = next((given.totals for given in answers if given.day == each.day), {})
    for name in QUESTIONNAIRES:
        meaning = f"{words.QUESTIONNAIRES[name]} total on that day"
        yield Value(f"{name}_total", "number", "", meaning, totals.get(name), "not_entered")
    since = [(each.day - given.day).days for given in each.treatments if given.injections]
    days, why = (
        min(filter(None, since), default=None),
        "undated" if each.undated else "no_injection",
    )
    meaning = "From the last injection before the day of the visit"
    yield Value("days_from_injection", "integer", "days", meaning, days, why)
    treated = " ".join(f"{region.side}_{region.region}" for region in each.treated) or "none"
    meaning = "Regions on which a toxin may be acting, or none"
    yield Value("treated", "text", "", meaning, None if each.undated else treated, "undated")


def _estimates(visit: StudyVisit, each: Assessment) -> Iterator[Value]:
    why, examination = visit.no_grade, visit.examination
    meaning = "House-Brackmann, estimated, 1 to 6. Not clinically validated"
    yield Value("hb_estimate", "integer", "", meaning, each.house_brackmann, why)
    for grade, chance in enumerate(each.probabilities or [nan] * len(ROMAN), 1):
        meaning = f"Estimated probability of grade {ROMAN[grade - 1]}"
        yield Value(f"hb_probability_{grade}", "number", "", meaning, round(chance, 3), why)
    why = why or "side_unknown"
    yield Value("weak_side", "text", "", "The side that is weak at this visit", each.affected, why)
    side = each.scored_side
    yield Value("scored_side", "text", "", "The side that the estimated scales describe", side, why)
    ranges = {
        "sb_composite": ("Sunnybrook composite", each.sunnybrook and each.sunnybrook.composite),
        "fngs_total": ("Facial Nerve Grading Scale 2.0 total", each.fngs and each.fngs.total),
    }
    for name, (label, score) in ranges.items():
        low, high = (score.low, score.high) if score else (None, None)
        yield Value(f"{name}_min", "integer", "", f"{label}, estimated: at least", low, why)
        yield Value(f"{name}_max", "integer", "", f"{label}, estimated: at most", high, why)
    no_ratio = "no_ratio" if each.auto_eface else "treated" if side else why
    for name in AutoEface.__struct_fields__:
        meaning = f"Auto-eFACE ratio, estimated: {name.replace('_', ' ')}"
        ratio = round(getattr(each.auto_eface, name, nan), 1)
        yield Value(f"eface_{name}", "number", "%", meaning, ratio, no_ratio)
    peaks = examination.untreated_performance.peaks
    for region in ALL_REGIONS:
        size_mm = max((s.size_mm for s in each.involuntary if s.region == region), default=nan)
        watching = (peak for m, peak in peaks.items() if region in MOVEMENT_TABLE[m].watched)
        looked = side and any(not isnan(showing(p, side, region).excess_mm) for p in watching)
        reason = "none_found" if looked else "not_seen" if side else why
        meaning = f"Largest involuntary movement of the {region}, on the scored side"
        yield Value(f"involuntary_{region}_mm", "number", "mm", meaning, round(size_mm, 2), reason)


def _measures(examination: Examination, affected: AffectedSide) -> Iterator[Value]:
    done, seen = examination.done, examination.seen
    scale_mm = next((round(view.eye_distance_mm, 2) for view in seen.values()), nan)
    meaning = "Distance between the eyes' centres: the scale of all other millimetres"
    yield Value("eye_distance_mm", "number", "mm", meaning, scale_mm, "no_face")
    manual = " ".join(examination.manual) or "none"
    yield Value("poses_manual", "text", "", "Poses with points moved by hand, or none", manual)
    for movement in MOVEMENTS:
        if movement == "sentence":
            continue
        pose, take = POSE_NAMES[movement], examination.take(movement)
        # The photo of a pose that was not performed shows some other expression. With no resting
        # face, that cannot be checked.
        unmade = examination.outcome(movement) == "not_performed"
        absent = "not_taken" if take is None else "not_performed" if unmade else ""
        view = take.peak if take and not absent else Measures()
        if movement != "rest":
            moved = done[movement].motion(examination.rest) if movement in done else None
            region = region_of(movement)
            why = absent or _hindrance(view, SIDES, [region])
            why = why or ("" if "rest" in done else "no_rest")
            why = why or _hindrance((take and take.rest) or examination.rest, SIDES, [region])
            pair = moved.effort_mm(movement) if moved else (nan, nan)
            meaning = f"Movement from rest in {pose}"
            yield from _sided(f"{movement}_mm", meaning, pair, [why, why], affected)
        stills = emotrics(view)
        for name in _STILLS.get(movement, ()):
            regions = [_REGIONS.get(name, "mouth")]
            whys = [absent or _hindrance(view, [side], regions) for side in SIDES]
            meaning = f"{words.EMOTRICS[name].removesuffix(', degrees')} in {pose}"
            yield from _sided(f"{movement}_{name}", meaning, getattr(stills, name), whys, affected)
        why = absent or _hindrance(view, SIDES, REGIONS) or "not_seen"
        for name, how in (("index", "as published"), ("corrected", "with the head's pose removed")):
            index = getattr(take, name).whole if take and not absent else nan
            meaning = f"Asymmetry index in {pose}, {how}"
            yield Value(f"{movement}_{name}", "number", "", meaning, round(index, 4), why)


def _hindrance(view: Measures, sides: Sequence[Side], regions: Sequence[Region]) -> str:
    statuses = (view.status, *(view.seen(side, region) for side in sides for region in regions))
    return next((status for status in statuses if status != "ok"), "")


def _sided(
    name: str, meaning: str, pair: Pair, reasons: list[str], affected: AffectedSide
) -> Iterator[Value]:
    """Left and right, and the same two again as affected and unaffected."""
    stem, _, unit = name.rpartition("_")
    cells = [(mm, why or "not_seen") for mm, why in zip(pair, reasons, strict=True)]
    if affected.side:
        cells += cells if affected.side == "left" else cells[::-1]
    else:
        cells += [(nan, affected.how)] * 2
    for side, (value, why) in zip((*SIDES, "affected", "unaffected"), cells, strict=True):
        label = f"{meaning}, on the patient's {side} side"
        yield Value(f"{stem}_{side}_{unit}", "number", unit, label, round(value, 2), why)


def _versions(visit: StudyVisit, models_now: str, none: str) -> Iterator[Value]:
    each, why = visit.examination, none or "not_applicable"
    for name, meaning, text in (
        ("model", "The model that gave the estimate", each.model),
        ("model_caveat", "What that model was trained on", each.caveat),
        ("measured_version", "The Hemiface that measured the visit", visit.version),
        (
            "measured_models",
            "Its models, by the start of their SHA-256",
            listed_models(visit.models),
        ),
    ):
        yield Value(name, "text", "", meaning, None if none else text, why)
    meaning = "The Hemiface that wrote this table, and worked out the scales and the warnings"
    yield Value("software_version", "text", "", meaning, __version__)
    meaning = "Its models, which grade a visit that is under treatment or holds no examination"
    yield Value("software_models", "text", "", meaning, models_now)
    yield Value("format_version", "integer", "", "Version of these tables", VERSION)
