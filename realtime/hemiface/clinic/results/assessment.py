"""All that is said of one examination, for the screen, JSON and every report."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct

from hemiface.clinic.logic import scales
from hemiface.clinic.logic.emotrics import AutoEface, Emotrics, auto_eface, emotrics
from hemiface.clinic.logic.entries import Entries, Rating
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.results import faults
from hemiface.face.account.observations import uneven_regions
from hemiface.face.account.synkinesis import SideStatus, Synkinesis, synkineses
from hemiface.face.account.takes import Take, TakeOutcome
from hemiface.face.grading import words
from hemiface.face.grading.estimate import Danger, Withheld
from hemiface.face.grading.features import likelier_side
from hemiface.face.measures.values import Indices, Measures
from hemiface.face.tables import limits
from hemiface.vocabulary import REGIONS, ROMAN, Movement, Region, Side

VERSION = 1
# The scales compare one side with the other, so with the side in doubt they would describe the
# wrong one.
_SIDE_IN_DOUBT: tuple[Withheld, ...] = (
    "other_side",
    "mixed_photos",
    "several_faces",
    "mirror_changed",
)


class PoseResult(Struct, frozen=True):
    outcome: TakeOutcome
    fault: str
    left_mm: float  # each side's own movement from rest, along its muscle's pull
    right_mm: float
    index: Indices
    corrected: Indices
    emotrics: Emotrics
    measured: bool = True  # whether a face was measured, even with no rest to measure movement from
    manual: bool = False  # someone has moved a point in it


class Assessment(Struct, frozen=True, kw_only=True):
    warnings: tuple[Danger | Literal["lost_movement"], ...]
    advice: list[str]  # each warning in words, with what to do
    version: int = VERSION
    house_brackmann: int | None
    probabilities: tuple[float, ...] | None
    range: tuple[int, int] | None  # the best and the worst grade that are likely
    needs: tuple[Movement, ...]  # what would give a grade, or narrow it
    uneven: dict[Region, Side]  # with the side that lacks; in one photo, the lower or wider
    affected: Side | None
    affected_given: Side | None
    reason: str  # why there is no grade
    withheld: Withheld | None
    reasons: list[str]  # the findings, in plain words
    missing: list[Movement]  # asked for and absent, unseen or not performed
    scored_side: Side | None  # the side that the scales describe
    fngs: scales.Fngs | None
    sunnybrook: scales.Sunnybrook | None
    auto_eface: AutoEface | None
    involuntary: list[Synkinesis]
    poses: dict[Movement, PoseResult]
    clinician: Entries  # the leading rater's
    ratings: tuple[Rating, ...]
    patient: str
    key: str
    taken_at: datetime | date | None  # no more exactly than it is known
    source: str
    protocol: str
    notes: tuple[str, ...]
    model: str
    caveat: str

    @property
    def headline(self) -> str:
        if self.house_brackmann and self.range and self.needs and len(set(self.range)) > 1:
            best, likely, worst = sorted((*self.range, self.house_brackmann))
            return f"House-Brackmann {ROMAN[likely - 1]} ({ROMAN[best - 1]} to {ROMAN[worst - 1]})"
        if self.house_brackmann:
            return f"House-Brackmann {ROMAN[self.house_brackmann - 1]}"
        return "No grade" if self.withheld == "central" else "Not assessable"

    @property
    def side_words(self) -> str:
        if self.affected:
            how = "as given" if self.affected == self.affected_given else "inferred from movement"
            return f"{self.affected.capitalize()} side weak ({how})"
        if self.house_brackmann == 1:
            return "No weakness in what was tested" if self.needs else "Neither side weak"
        return "No side is clearly weak" if self.house_brackmann else ""


def assessment(examination: Examination) -> Assessment:
    grade, performance, entries = (
        examination.grade,
        examination.untreated_performance,
        examination.entries,
    )
    warnings = grade.warnings
    lost = " ".join(". ".join(faults.loss(each)) for each in examination.unexplained)
    side = grade.affected or examination.given_side
    known = side is not None
    standing: SideStatus = "given" if known else "unknown"
    if grade.house_brackmann:
        side = side or likelier_side(performance)
    if grade.withheld in _SIDE_IN_DOUBT or not performance.peaks or examination.both_sides:
        side = None
    if grade.withheld == "two_sided" and not grade.affected:
        # The scales would wrongly score such a face as normal.
        side = None
    involuntary = synkineses(performance.peaks, side, standing) if side else []
    reasons = [] if examination.in_doubt else words.findings(performance, grade.affected)
    reasons += map(words.synkinesis, involuntary)
    evidence = performance.evidence()
    uneven = {region: lacking for region in REGIONS if (lacking := evidence.uneven(region))}
    for seen in examination.seen.values() if examination.lone and examination.prompted else ():
        uneven = uneven_regions(seen)
        reasons = [words.unevenness(seen, *each) for each in uneven.items()]
    if grade.house_brackmann and performance.vigour < limits.SMALL_SHARE:
        reasons.append(words.SMALL_MOVEMENTS)
    peaks = {movement: take.peak for movement, take in examination.done.items()}
    treated = any(each.side != side for each in examination.treated)  # its ratios would mislead
    movements = dict.fromkeys([*examination.asked, *(t.movement for t in examination.takes)])
    return Assessment(
        warnings=(*(("lost_movement",) if lost else ()), *warnings.codes),
        advice=[*[lost] * bool(lost), *words.warning_lines(warnings)],
        house_brackmann=grade.house_brackmann,
        probabilities=grade.probabilities,
        range=grade.range,
        needs=grade.needs,
        uneven={} if examination.in_doubt else uneven,
        affected=grade.affected,
        affected_given=examination.given_side,
        reason=faults.reason(examination),
        withheld=grade.withheld,
        reasons=reasons,
        missing=[m for m in examination.asked if examination.outcome(m) != "done"],
        scored_side=side,
        fngs=scales.fngs(performance, side, entries, involuntary, known) if side else None,
        sunnybrook=scales.sunnybrook(performance, side, entries, involuntary) if side else None,
        auto_eface=auto_eface(peaks, side) if side and not treated else None,
        involuntary=involuntary,
        poses={movement: _pose(examination, movement) for movement in movements},
        clinician=entries,
        ratings=examination.all_ratings,
        patient=examination.patient,
        key=examination.key,
        taken_at=examination.when,
        source=examination.source,
        protocol=examination.protocol,
        notes=(
            *filter(None, [words.narrowing(grade)]),
            *faults.context(examination),
            *examination.notes,
        ),
        model=examination.model,
        caveat=examination.caveat,
    )


def _pose(examination: Examination, movement: Movement) -> PoseResult:
    take = examination.take(movement) or Take.still(movement, Measures())
    return PoseResult(
        examination.outcome(movement),
        faults.fault(examination, movement),
        *take.motion(examination.rest).effort_mm(movement),
        take.index,
        take.corrected,
        emotrics(take.peak),
        movement in (examination.done or examination.seen),
        movement in examination.manual,
    )
