"""One visit's row in a study's table: its values, and why any of them is missing."""

from collections.abc import Iterable, Iterator, Sequence
from math import isnan, nan
from typing import NamedTuple

from hemiface import __version__
from hemiface.clinic import words
from hemiface.clinic.logic.emotrics import PAIRED
from hemiface.clinic.logic.entries import SCALES
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.reports import values
from hemiface.clinic.reports.values import PREFIXES, Value
from hemiface.clinic.results.assessment import Assessment, assessment
from hemiface.clinic.study.visit import StudyVisit
from hemiface.errors import printable
from hemiface.face.account.synkinesis import showing
from hemiface.face.measures.values import Measures
from hemiface.face.tables.movements import CLOSURES, MOVEMENT_TABLE, SMILES, region_of
from hemiface.vocabulary import (
    ALL_REGIONS,
    MOVEMENTS,
    REGIONS,
    SIDES,
    Movement,
    Region,
    Side,
)

VERSION = 1
DATED = ("date", "onset", "source")  # the columns that can tell a date
_STILLS: dict[Movement, tuple[str, ...]] = {
    **dict.fromkeys(("rest", *SMILES), PAIRED),
    **dict.fromkeys(CLOSURES, ("fissure_mm",)),
}
_REGIONS: dict[str, Region] = {
    "brow_height_mm": "brow",
    **dict.fromkeys(("fissure_mm", "mrd1_mm", "mrd2_mm"), "eye"),
}


class AffectedSide(NamedTuple):
    side: Side | None
    how: str  # given or inferred; with no side, the reason


def row(visit: StudyVisit, affected: AffectedSide, hidden: bool, models_now: str) -> list[Value]:
    """The same columns in the same order, whatever was seen."""
    examination, assessed = visit.examination, assessment(visit.examination)
    measured = [
        *_estimates(visit, assessed),
        *_measures(examination, assessed, _sure(visit, affected)),
    ]
    none = visit.no_grade if visit.no_grade in ("unreadable", "no_pictures") else ""
    if blank := none or ("hidden" if hidden else "mixed_photos" if examination.mixed else ""):
        measured = [each._replace(value=None, reason=blank) for each in measured]
    # "No warning" can be stated only if every region was seen to move.
    whole = examination.done and examination.performance.whole
    warned = " ".join(assessed.warnings) or ("none" if whole else "")
    unsaid = none or ("too_little_seen" if examination.done else "no_rest")
    return [
        *_visit(visit, affected),
        Value("warnings", "Warnings, as codes, or none", warned, reason=unsaid),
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
    yield Value("patient", "The patient's code", patient.code)
    yield Value("visit_key", "With the code, the same in every export", each.key)
    yield Value("date", "Day of the visit", str(day or ""), "date", reason="undated")
    yield Value("onset", "Day of the onset", str(onset or ""), "date", reason="no_onset")
    days, why = (day - onset).days if day and onset else None, "no_onset" if day else "undated"
    meaning = "From the onset to the visit"
    yield Value("days_from_onset", meaning, days, "integer", "days", reason=why)
    yield Value("source", "File, folder or camera", each.source or printable(visit.path.name))
    yield Value("cause", "Cause of the palsy", patient.cause, reason="not_entered")
    both = affected.how == "both_sides"
    side, how = ("both", "given") if both else (affected.side, affected.side and affected.how)
    yield Value("affected_side", "The patient's left, right or both", side, reason=affected.how)
    meaning = "Whether that side was given, or inferred from their visits"
    yield Value("affected_side_from", meaning, how, reason=affected.how)


def _entered(visit: StudyVisit) -> Iterator[Value]:
    each, why = visit.examination, "not_entered"
    for scale in SCALES:
        scores = [score for score in visit.scores if score.scale == scale]
        prefix, name = PREFIXES[scale], words.SCALE_NAMES[scale]
        raters = len({score.who for score in scores})
        last = next((score for score in scores[::-1] if score.who == scores[0].who), None)
        value, blinding = (last.value, last.blinding) if last else (None, None)
        yield Value(f"{prefix}_raters", f"Raters who scored {name}", raters, "integer")
        meaning = f"{name}, by the first rater. The ratings table has every rater's"
        yield Value(f"{prefix}_clinician", meaning, value, "number", reason=why)
        meaning = "That score was blind, or our estimate could be seen, or that is unstated"
        yield Value(f"{prefix}_clinician_blinding", meaning, blinding, reason=why)
    yield from _for(why, values.totals(visit.patient.answers, None if each.undated else each.day))
    since = [(each.day - given.day).days for given in each.treatments if given.injections]
    days = min(filter(None, since), default=None)
    why = "undated" if each.undated else "no_injection"
    meaning = "From the last injection before the day of the visit"
    yield Value("days_from_injection", meaning, days, "integer", "days", reason=why)
    treated = " ".join(f"{region.side}_{region.region}" for region in each.treated) or "none"
    meaning = "Regions on which a toxin may be acting, or none"
    yield Value("treated", meaning, None if each.undated else treated, reason="undated")


def _estimates(visit: StudyVisit, each: Assessment) -> Iterator[Value]:
    yield from _for(visit.no_grade, values.grade(each))
    why, side = visit.no_grade or "side_unknown", each.scored_side
    yield Value("weak_side", "The side that is weak at this visit", each.affected, reason=why)
    yield Value("scored_side", "The side that the estimated scales describe", side, reason=why)
    scales = (*values.sunnybrook(each), *values.fngs(each))
    totals = (score for score in scales if score.name in ("sb_composite", "fngs_total"))
    yield from _for(why, values.ranges(totals))
    no_ratio = "no_ratio" if each.auto_eface else "treated" if side else why
    yield from _for(no_ratio, values.ratios(each))
    peaks = visit.examination.untreated_performance.peaks
    for region, value in zip(ALL_REGIONS, values.involuntary(each), strict=True):
        watching = (peak for m, peak in peaks.items() if region in MOVEMENT_TABLE[m].watched)
        looked = side and any(not isnan(showing(p, side, region).excess_mm) for p in watching)
        yield value._replace(reason="none_found" if looked else "not_seen" if side else why)


def _measures(examination: Examination, each: Assessment, side: AffectedSide) -> Iterator[Value]:
    scale_mm = next((round(view.eye_distance_mm, 2) for view in examination.seen.values()), nan)
    meaning = "Distance between the eyes' centres: the scale of all other millimetres"
    yield Value("eye_distance_mm", meaning, scale_mm, "number", "mm", reason="no_face")
    manual = " ".join(examination.manual) or "none"
    yield Value("poses_manual", "Poses with points moved by hand, or none", manual)
    for movement in (m for m in MOVEMENTS if m != "sentence"):
        take = examination.take(movement)
        # The photo of a pose that was not performed shows some other expression. With no resting
        # face, that cannot be checked.
        unmade = examination.outcome(movement) == "not_performed"
        absent = "not_taken" if take is None else "not_performed" if unmade else ""
        view = take.peak if take and not absent else Measures()
        pose = None if absent else each.poses.get(movement)
        if moved := values.movement(movement, pose):
            regions = [region_of(movement)]
            why = absent or _hindrance(view, SIDES, regions)
            why = why or ("" if "rest" in examination.done else "no_rest")
            why = why or _hindrance((take and take.rest) or examination.rest, SIDES, regions)
            yield from _sided(moved, [why, why], side)
        for name in _STILLS.get(movement, ()):
            regions = [_REGIONS.get(name, "mouth")]
            whys = [absent or _hindrance(view, [own], regions) for own in SIDES]
            yield from _sided(values.still(movement, pose, name), whys, side)
        why = absent or _hindrance(view, SIDES, REGIONS) or "not_seen"
        for index in values.indices(movement, pose):
            yield index._replace(value=round(float(index.cell or 0), 4), reason=why)


def _for(reason: str, each: Iterable[Value]) -> Iterator[Value]:
    return (value._replace(reason=reason) for value in each)


def _hindrance(view: Measures, sides: Sequence[Side], regions: Sequence[Region]) -> str:
    statuses = (view.status, *(view.seen(side, region) for side in sides for region in regions))
    return next((status for status in statuses if status != "ok"), "")


def _sided(pair: list[Value], reasons: list[str], affected: AffectedSide) -> Iterator[Value]:
    """Left and right, and the same two again as affected and unaffected."""
    left, right = (
        v._replace(reason=why or "not_seen") for v, why in zip(pair, reasons, strict=True)
    )
    yield from (left, right)
    unknown = left._replace(value=nan, reason=affected.how)
    again = {"left": (left, right), "right": (right, left), None: (unknown, unknown)}[affected.side]
    for role, value in zip(("affected", "unaffected"), again, strict=True):
        name, meaning = left.name.replace("left", role), left.meaning.replace("left", role)
        yield value._replace(name=name, meaning=meaning)


def _versions(visit: StudyVisit, models_now: str, none: str) -> Iterator[Value]:
    each, models = visit.examination, listed_models(visit.models)
    for name, meaning, text in (
        ("model", "The model that gave the estimate", each.model),
        ("model_caveat", "What that model was trained on", each.caveat),
        ("measured_version", "The Hemiface that measured the visit", visit.version),
        ("measured_models", "Its models, by the start of their SHA-256", models),
    ):
        yield Value(name, meaning, None if none else text, reason=none or "not_applicable")
    meaning = "The Hemiface that wrote this table, and worked out the scales and the warnings"
    yield Value("software_version", meaning, __version__)
    meaning = "Its models, which grade a visit that is under treatment or holds no examination"
    yield Value("software_models", meaning, models_now)
    yield Value("format_version", "Version of these tables", VERSION, "integer")
