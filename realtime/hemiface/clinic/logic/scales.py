"""The Facial Nerve Grading Scale 2.0 and Sunnybrook's, as far as they were seen or entered.

Both scales are written in words. The limits that turn measures into their steps are ours.
"""

from collections.abc import Iterable, Sequence
from math import isnan

from msgspec import Struct

from hemiface.clinic.logic.entries import SUNNYBROOK_MOVEMENTS, Entries
from hemiface.face.account.evidence import MARKED
from hemiface.face.account.observations import Observation, observe
from hemiface.face.account.performance import Performance
from hemiface.face.account.synkinesis import Synkinesis
from hemiface.face.grading.danger import leaves_gap
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import Movement, Region, Side, other, own_and_other

_SUNNYBROOK_RANGE = (0, 100)
_STAND_INS: dict[Movement, Movement] = {"smile_open": "smile_closed", "snarl": "upper_teeth"}


class Score(Struct, frozen=True):
    """One value, or the range that is still possible."""

    low: int
    high: int

    @classmethod
    def known(cls, value: int | None, low: int, high: int) -> "Score":
        return cls(low, high) if value is None else cls(value, value)

    @property
    def value(self) -> int | None:
        return self.low if self.low == self.high else None

    def __str__(self) -> str:
        words = str(self.low) if self.value is not None else f"{self.low} to {self.high}"
        return words.replace("-", "−")


class Fngs(Struct, frozen=True):
    brow: Score
    eye: Score
    nasolabial_fold: Score
    mouth: Score
    secondary: Score
    total: Score
    grade: Score


class Sunnybrook(Struct, frozen=True):
    rest: dict[str, Score]
    voluntary: dict[Movement, Score]
    synkinesis: dict[Movement, Score]
    composite: Score


def fngs(
    performance: Performance,
    side: Side,
    entries: Entries,
    found: Sequence[Synkinesis],
    weak: bool = True,
) -> Fngs:
    """Unless the side is known to be `weak`, what healthy faces lack too may be normal."""
    entered = [score for score in entries.chin_neck if score is not None]
    least = max([0, *entered, *(each.score for each in found)])
    parts = (
        _fngs_region(performance.travel("brow"), side, weak),
        _fngs_eye(performance, side, weak),
        Score(entries.fold, entries.fold)
        if entries.fold
        else _fngs_region(performance.cheek_travel(), side, weak),
        _fngs_region(performance.travel("mouth"), side, weak),
        Score(least, 3 if None in entries.chin_neck else least),
    )
    total, most = _total(parts), limits.FNGS_GRADE_TOTALS[-1]  # where the scale ends
    total = Score(min(total.low, most), min(total.high, most))
    low, high = (
        1 + sum(each >= step for step in limits.FNGS_GRADE_TOTALS)
        for each in (total.low, total.high)
    )
    return Fngs(*parts, total, Score(low, high))


def sunnybrook(
    performance: Performance, side: Side, entries: Entries, found: Sequence[Synkinesis]
) -> Sunnybrook:
    def at_rest(region: Region) -> Score:
        offset_mm = abs(performance.rest_offset_mm(region, side))
        noticed = offset_mm >= REGION_TABLE[region].noticed_mm
        return Score.known(None if isnan(offset_mm) else int(noticed), 0, 1)

    cheek = _fold_at_rest(performance, side) if entries.cheek is None else entries.cheek
    rest = {"eye": at_rest("eye"), "cheek": Score.known(cheek, 0, 2), "mouth": at_rest("mouth")}
    voluntary, synkinesis = {}, {}
    for item, entered in zip(SUNNYBROOK_MOVEMENTS, entries.chin_neck, strict=True):
        made = item if item in performance.peaks else _STAND_INS.get(item, item)
        voluntary[item] = Score.known(_voluntary(performance, made, side), 1, 5)
        least = max([entered or 0, *(each.score for each in found if each.trigger == made)])
        known = entered is not None and made in performance.peaks
        synkinesis[item] = Score(least, least if known else 3)
    moved, resting, unwanted = (_total(part.values()) for part in (voluntary, rest, synkinesis))
    worst, best = _SUNNYBROOK_RANGE
    low = 4 * moved.low - 5 * resting.high - unwanted.high
    high = 4 * moved.high - 5 * resting.low - unwanted.low
    composite = Score(*(min(max(each, worst), best) for each in (low, high)))
    return Sunnybrook(rest, voluntary, synkinesis, composite)


def _total(scores: Iterable[Score]) -> Score:
    lows, highs = zip(*((score.low, score.high) for score in scores), strict=True)
    return Score(sum(lows), sum(highs))


def _fngs_region(travel: Observation, side: Side, weak: bool) -> Score:
    share = travel.share(side)
    if isnan(share):
        return Score(1, 6)
    own_mm, twin_mm = own_and_other(travel.mm, side)
    lacks = twin_mm - own_mm > 2 * travel.error_mm
    score = 1 + sum(share < step for step in limits.FNGS_STEPS) * lacks
    return Score(score if weak or share <= 1 - MARKED else 1, score)


def _fold_at_rest(performance: Performance, side: Side) -> int | None:
    """Normal, less or more pronounced, or absent. None in a light that favours one side."""
    own, twin = (performance.rest.side(each) for each in (side, other(side)))
    dim, bright = sorted((own.brightness, twin.brightness))
    if not bright - dim <= limits.FOLD_EVEN_LIGHT_SHARE * bright:
        return None
    deeper = max(own.fold_depth, twin.fold_depth)
    allowed = max(limits.FOLD_UNEVEN_SHARE * deeper, limits.FOLD_UNEVEN_DEPTH)
    if abs(own.fold_depth - twin.fold_depth) <= allowed:
        return 0
    return 2 if own.fold_depth < limits.FOLD_ABSENT_SHARE * twin.fold_depth else 1


def _fngs_eye(performance: Performance, side: Side, weak: bool) -> Score:
    """Shutting gently is 1 or 2, shutting with effort 3, and not shutting 4 or worse."""
    gentle, tight = (leaves_gap(performance, closure, side) for closure in CLOSURES)
    if gentle is False:
        own_mm, twin_mm = own_and_other(performance.peaks["eyes_gentle"].fissure_mm, side)
        score = 1 + (own_mm - twin_mm >= limits.SHUT_MM / 2)
        return Score(score if weak else 1, score)
    if tight is False:
        return Score(1 if gentle is None else 3, 3)
    if gentle is None and tight is None:
        return Score(1, 6)
    function = _eye_function(performance, "eyes_tight" if tight else "eyes_gentle", side)
    score = 4 + sum(function < step for step in limits.FNGS_STEPS[-2:])
    return Score(3 if tight is None and score == 4 else score, score)


def _eye_function(performance: Performance, closure: Movement, side: Side) -> float:
    """A paralysed lid still sinks part of the way, so only what lies beyond is function."""
    closed = own_and_other(performance.peaks[closure].closed_share, side)[0]
    return (closed - limits.PARALYSED_CLOSURE_SHARE) / (1 - limits.PARALYSED_CLOSURE_SHARE)


def _voluntary(performance: Performance, movement: Movement, side: Side) -> int | None:
    if movement not in performance.peaks:
        return None
    travel = observe(movement, performance.peaks[movement])
    if movement in CLOSURES:
        complete = not leaves_gap(performance, movement, side)
        share = _eye_function(performance, movement, side)
    else:
        share = travel.share(side)
        uneven = movement == "brow_raise" and share > 1 - MARKED  # as healthy brows may be
        complete = uneven or share >= limits.SUNNYBROOK_COMPLETE_SHARE
    return 5 if complete else 4 - sum(share < step for step in limits.SUNNYBROOK_STEPS)
