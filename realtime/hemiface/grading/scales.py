"""The Facial Nerve Grading Scale 2.0 and Sunnybrook's, as far as they were seen or entered.

Both scales are written in words. The limits that turn measures into their steps are ours.
"""

from collections.abc import Iterable
from math import isnan

from msgspec import Struct

from hemiface.events.recognise import CLOSURES
from hemiface.grading import findings
from hemiface.grading.entries import SUNNYBROOK_MOVEMENTS, Entries
from hemiface.grading.findings import NOTICED_MM
from hemiface.grading.performance import Performance
from hemiface.vocabulary import Movement, Region, Side

# The shares of the other side's movement under which a score is one step worse.
_FNGS_STEPS = (0.75, 0.5, 0.2, 0.07)
_SUNNYBROOK_STEPS = (0.7, 0.4, 0.12)
_FNGS_GRADE_TOTALS = (5, 10, 15, 20, 24)
# A paralysed lid still sinks this share of the way, so only what lies beyond is function.
_PASSIVE_CLOSURE = 0.45
# The snarl and the pucker have no healthy limits of their own; this is the smile's.
_COMPLETE_SHARE = 0.75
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


def fngs(performance: Performance, side: Side, entries: Entries) -> Fngs:
    entered = [score for score in entries.chin_neck if score is not None]
    least = max([0, *entered, *(s.score for s in findings.synkineses(performance, side))])
    parts = (
        _fngs_region(performance, "brow", side),
        _fngs_eye(performance, side),
        Score.known(entries.fold, 1, 6),
        _fngs_region(performance, "mouth", side),
        Score(least, 3 if None in entries.chin_neck else least),
    )
    total = _total(parts)
    low, high = (1 + sum(t >= step for step in _FNGS_GRADE_TOTALS) for t in (total.low, total.high))
    return Fngs(*parts, total, Score(low, high))


def sunnybrook(performance: Performance, side: Side, entries: Entries) -> Sunnybrook:
    def at_rest(region: Region) -> Score:
        offset_mm = abs(findings.rest_offset_mm(performance, region, side))
        return Score.known(None if isnan(offset_mm) else int(offset_mm >= NOTICED_MM[region]), 0, 1)

    rest = {"eye": at_rest("eye"), "cheek": Score.known(entries.cheek, 0, 2)}
    rest["mouth"] = at_rest("mouth")
    found = findings.synkineses(performance, side)
    voluntary, synkinesis = {}, {}
    for item, entered in zip(SUNNYBROOK_MOVEMENTS, entries.chin_neck, strict=True):
        made = item if performance.seen(item) else _STAND_INS.get(item, item)
        voluntary[item] = Score.known(_voluntary(performance, made, side), 1, 5)
        least = max([entered or 0, *(each.score for each in found if each.trigger == made)])
        synkinesis[item] = Score(
            least, least if entered is not None and performance.seen(made) else 3
        )
    # The tracker reads a weak side's upper lip as stronger than it is, so the smile caps it.
    if voluntary["snarl"].value and voluntary["smile_open"].value:
        voluntary["snarl"] = min(voluntary["snarl"], voluntary["smile_open"], key=lambda s: s.low)
    moved, resting, unwanted = (_total(part.values()) for part in (voluntary, rest, synkinesis))
    composite = Score(
        4 * moved.low - 5 * resting.high - unwanted.high,
        4 * moved.high - 5 * resting.low - unwanted.low,
    )
    return Sunnybrook(rest, voluntary, synkinesis, composite)


def _total(scores: Iterable[Score]) -> Score:
    lows, highs = zip(*((score.low, score.high) for score in scores), strict=True)
    return Score(sum(lows), sum(highs))


def _fngs_region(performance: Performance, region: Region, side: Side) -> Score:
    share = findings.region_share(performance, region, side)
    if isnan(share):
        return Score(1, 6)
    weak = findings.is_weak(performance, region, side)
    return Score.known(2 + sum(share < step for step in _FNGS_STEPS) if weak else 1, 1, 6)


def _fngs_eye(performance: Performance, side: Side) -> Score:
    """Shutting gently is 1 or 2, shutting with effort 3, and not shutting 4 or worse."""
    gentle, tight = (findings.gap_mm(performance, closure, side) for closure in CLOSURES)
    if gentle < NOTICED_MM["eye"]:
        return Score.known(1 + (gentle >= NOTICED_MM["eye"] / 2), 1, 6)
    if tight < NOTICED_MM["eye"]:
        return Score(1 if isnan(gentle) else 3, 3)
    if isnan(gentle) and isnan(tight):
        return Score(1, 6)
    function = _eye_function(performance, CLOSURES[not isnan(tight)], side)
    score = 4 + sum(function < step for step in _FNGS_STEPS[2:])
    return Score(3 if isnan(tight) and score == 4 else score, score)


def _eye_function(performance: Performance, closure: Movement, side: Side) -> float:
    closed = findings.share(performance, closure, side)
    return (closed - _PASSIVE_CLOSURE) / (1 - _PASSIVE_CLOSURE)


def _voluntary(performance: Performance, movement: Movement, side: Side) -> int | None:
    share = findings.share(performance, movement, side)
    if isnan(share):
        return None
    if movement in CLOSURES:
        complete = findings.gap_mm(performance, movement, side) < NOTICED_MM["eye"]
        share = _eye_function(performance, movement, side)
    elif movement == "brow_raise":
        complete = not findings.is_weak(performance, "brow", side)
    else:
        complete = share >= _COMPLETE_SHARE
    return 5 if complete else 4 - sum(share < step for step in _SUNNYBROOK_STEPS)
