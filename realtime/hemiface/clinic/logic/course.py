"""A patient's visits and treatments over time, each visit judged in the light of those before."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from hemiface.clinic.logic.change import Loss, losses
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.logic.reference import Treated, restored
from hemiface.clinic.logic.treatment import SETS_IN_DAYS, Treatment
from hemiface.errors import HemifaceError
from hemiface.face.account.performance import Performance
from hemiface.face.grading import conclusion, danger
from hemiface.face.grading.classifier import default_model
from hemiface.face.grading.estimate import Grade
from hemiface.vocabulary import REGIONS, SIDES, Region, Side

# Each total, with its lowest and highest value. Only totals are kept: the questions are licensed.
QUESTIONNAIRES = {
    "face": (0, 100),
    "fdi_physical": (-25, 100),
    "fdi_social": (0, 100),
    "saq": (0, 100),
}
_Percent = Annotated[float, Meta(ge=0, le=100)]


class Answers(Struct, frozen=True):
    """The totals of what the patient filled in on one day."""

    day: date
    face: _Percent | None = None
    fdi_physical: Annotated[float, Meta(ge=-25, le=100)] | None = None
    fdi_social: _Percent | None = None
    saq: _Percent | None = None  # the only one in which more is worse

    @property
    def totals(self) -> dict[str, float]:
        return {name: each for name in QUESTIONNAIRES if (each := getattr(self, name)) is not None}


def parse_total(name: str, text: str) -> float:
    low, high = QUESTIONNAIRES[name]
    plain = unicodedata.normalize("NFKC", text).strip(" %").replace(",", ".").replace("−", "-")
    if re.fullmatch(r"-?[0-9]{1,3}(\.[0-9]+)?", plain) and low <= float(plain) <= high:
        return float(plain)
    raise HemifaceError(f"“{text[:20]}” is not a total from {low} to {high}.")


def treatments(visits: Iterable[Examination], others: Iterable[Treatment] = ()) -> list[Treatment]:
    """Those noted at visits, and `others`, by date."""
    noted = (Treatment(v.day, v.entries.treatment) for v in visits if not v.undated)
    found = dict.fromkeys(each for each in (*others, *noted) if each.label)
    return sorted(found, key=lambda each: (each.day, each.label))


def in_course(
    visits: Sequence[Examination], given: Sequence[Treatment], both_sides: bool = False
) -> list[Examination]:
    """The same visits in the same order. One that no treatment bears on keeps its grade."""
    dated = [each for each in visits if not (each.undated or each.in_doubt)] if given else []
    rested = sorted(((v, v.performance) for v in dated), key=lambda pair: pair[0].taken_at)
    found = []
    for visit in visits:
        past = tuple(each for each in given if not visit.undated and each.day <= visit.day)
        earlier = [pair for pair in rested if pair[0].day < visit.day and pair[1].peaks]
        treated = tuple(
            each
            for side in SIDES
            for region in REGIONS
            if (each := _treated(visit, side, region, past, earlier))
        )
        visit = replace(visit, treatments=past, treated=treated, both_sides=both_sides)
        if treated and visit.given_side is None and not both_sides:
            sides = (each.given_side or each.grade.affected for each, _ in earlier)
            visit = replace(visit, given_side=next(filter(None, sides), None))
        if treated and not visit.mixed and visit.outcome("rest") == "done":
            visit = _judged(visit)
        for last, _ in earlier[-1:] if not visit.in_doubt else ():
            lost = (each for each in lost_since(last, visit) if each.region != "eye")
            visit = replace(visit, unexplained=tuple(each for each in lost if each.unexplained))
        if both_sides:
            visit = replace(visit, grade=Grade(warnings=visit.grade.warnings))
        found.append(visit)
    return found


_Earlier = Sequence[tuple[Examination, Performance]]


def _treated(
    visit: Examination, side: Side, region: Region, past: Sequence[Treatment], earlier: _Earlier
) -> Treated | None:
    there = [each for each in past if each.weakens(side, region)]
    acting = [each.day for each in there if each.acts_on(visit.day)]
    if not acting:
        return None
    before = [v for v, shown in earlier if v.day <= max(acting) and shown.tests(region)]
    # With injections every few months, the last visit may itself have been under an earlier one.
    untreated = [v for v in before if not any(each.acts_on(v.day) for each in there)]
    if not before:
        return Treated(side, region, max(acting))
    reference = (untreated or before)[-1]
    return Treated(side, region, max(acting), reference.day, reference.takes)


def lost_since(before: Examination, after: Examination) -> list[Loss]:
    """The movements that were lost, each with whether a toxin accounts for it. An injected brow is
    meant to be still, so that is no loss. A lost smile always is."""
    days = {
        (each.side, each.region): (after.day - each.day).days
        for each in after.treated
        if (before.day - each.day).days < SETS_IN_DAYS
    }
    acting = any(each.injections and each.acts_on(after.day) for each in after.treatments)
    return [
        replace(loss, injected_days=ago, unexplained=acting and ago is None)
        for loss in losses(before.performance, after.performance)
        if (ago := days.get((loss.side, loss.region))) is None or loss.region != "brow"
    ]


def conclude_treated(
    visit: Examination, seen: Performance, model: conclusion.GradeModel, given: Side | None
) -> Grade:
    """`visit` says which regions are treated. A warning counts only if it remains once every
    treated region is restored. An eye that does not close is always warned of, whatever the
    cause."""
    given = given or visit.given_side
    left = danger.warnings(restored(seen, visit.treated))
    warnings = replace(left, open_eyes=danger.warnings(seen).open_eyes)
    reference = [each for each in visit.treated if each.side != given]
    grade = conclusion.conclude(restored(seen, reference), model, given, warnings)
    return Grade(warnings=grade.warnings) if visit.both_sides else grade


def _judged(visit: Examination) -> Examination:
    model, given = default_model(), visit.given_side
    grade = conclude_treated(visit, visit.performance, model, given)
    grade = conclusion.with_doubts(grade, visit.doubts, given)
    return replace(visit, grade=grade, model=model.name, caveat=model.caveat)
