"""What one exercise watches in a face: the wanted movement, and the unwanted ones."""

from collections import deque
from dataclasses import dataclass
from math import inf, isnan, nan
from statistics import median
from typing import Literal

from msgspec.structs import replace

from hemiface.face.account.account import Account
from hemiface.face.account.synkinesis import showing
from hemiface.face.measures.error import of_turn
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import MOVEMENT_TABLE, region_of
from hemiface.face.tables.regions import FLAG_TABLE
from hemiface.practice.logic.programme import Drill, Exercise
from hemiface.tracking.steady import share_to_follow
from hemiface.vocabulary import SIDES, SKIN_REGIONS, Pair, Region, Side, Status, larger, other

_UNDER_A_COVER: tuple[Region, ...] = ("eye", "brow", "cheek")  # a pad can hide all three
# The feedback is smoothed only for changes within this size; a larger change shows at once.
_TREMOR_MM = 0.12
# Decisions can wait: a median over this long ignores a bad frame...
_STEADY_S = 0.25
# ...and over this long, a blink or a passing twitch.
_SUSTAINED_S = 0.7
_BLINK_TAIL_S = 0.15  # a blink takes this much longer to leave the slower eye
# The least start of a movement, as the mean of both sides: half of a small effort by a weak face.
_ONSET_MM: dict[Drill, float] = {"brow_raise": 0.7, "smile_closed": 0.6, "smile_open": 0.6}
_OTHER_ONSET_MM = 0.5
_NOISE_SAMPLES = 90


def lids_shut(measures: Measures) -> Measures:
    """A lid that has shut can be too indistinct to measure, and is then neither lost nor
    covered."""
    left, right = (
        (brow, "ok" if eye == "blurred" else eye, mouth) for brow, eye, mouth in measures.sight
    )
    return replace(measures, sight=(left, right))


def covered_eyes(measures: Measures) -> list[Side]:
    """Clear tape, ointment or a black patch may leave one eye blurred or dark beside a good one."""

    def covered(side: Side) -> bool:
        status = measures.seen(side, "eye")
        alone = measures.seen(other(side), "eye") == "ok"
        return status == "covered" or (alone and status in ("blurred", "too_dark"))

    return list(filter(covered, SIDES)) if measures.status == "ok" else []


def visibility_for(exercise: Exercise, measures: Measures) -> Status | Literal["eye_covered"]:
    """The moving region must be seen on both sides. So must one of the quiet ones, unless an
    eye's cover hides it."""
    covered = covered_eyes(measures)

    def of(region: Region) -> Status | Literal["eye_covered"]:
        hidden = [side for side in SIDES if measures.seen(side, region) != "ok"]
        for side in hidden:
            if side not in covered or region not in _UNDER_A_COVER:
                return measures.seen(side, region)
        return "eye_covered" if hidden else "ok"

    moving = of(region_of(exercise.movement))
    quiet = [of(region) for region in exercise.tolerances_mm]
    enough = not quiet or "ok" in quiet or "eye_covered" in quiet
    return moving if moving != "ok" or enough else quiet[0]


class _Recent:
    """The median of the last moments. Values that were not measured are left out."""

    def __init__(self, span_s: float) -> None:
        self._span_s = span_s
        self._values: deque[tuple[float, float]] = deque()

    def add(self, value: float, t_s: float) -> float:
        if not isnan(value):
            self._values.append((t_s, value))
        while self._values and t_s - self._values[0][0] > self._span_s:
            self._values.popleft()
        return median(value for _, value in self._values) if self._values else nan


class _Signal:
    """One quantity, at the three speeds at which it is needed."""

    def __init__(self) -> None:
        self.quick = self.steady = self.sustained = nan
        self._steady, self._sustained = _Recent(_STEADY_S), _Recent(_SUSTAINED_S)
        self._last_s = -inf

    def add(self, value: float, t_s: float) -> None:
        change = value - self.quick
        share = float(share_to_follow(change / _TREMOR_MM, t_s - self._last_s))
        self.quick = value if isnan(change) else self.quick + change * share
        self.steady = self._steady.add(value, t_s)
        self.sustained = self._sustained.add(value, t_s)
        self._last_s = t_s


@dataclass(frozen=True, slots=True)
class Reading:
    """One frame, steadied for judging. `level_mm` is the movement of the face as a whole."""

    t_s: float
    level_mm: float
    sides_mm: Pair
    sustained_level_mm: float
    sustained_lead_mm: float  # of the side that moves more
    unwanted_mm: dict[Region, float]  # sustained; NaN for a region that is not seen


class Signals:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self.onset_mm = inf
        self._level, self._lead = _Signal(), _Signal()
        self._sides = (_Signal(), _Signal())
        self._unwanted = {region: _Signal() for region in exercise.tolerances_mm}
        # It starts with some stillness, since too few samples would mislead.
        self._wavering = deque([0.0] * (_NOISE_SAMPLES // 9), _NOISE_SAMPLES)
        self._blink_s = -inf

    @property
    def level_mm(self) -> float:
        return self._level.quick

    @property
    def sides_mm(self) -> Pair:
        return self._sides[0].quick, self._sides[1].quick

    @property
    def unwanted_mm(self) -> dict[Region, float]:
        return {region: signal.quick for region, signal in self._unwanted.items()}

    def step(self, account: Account, affected: Side | None) -> Reading:
        motion, t_s = account.motion, account.t_s
        turned_deg = account.measures.pose.turned_deg((account.rest or account.measures).pose)
        # A lid that is too indistinct to measure stays where it was.
        made = zip(motion.effort_mm(self._exercise.movement), self.sides_mm, strict=True)
        left_mm, right_mm = (last_mm if isnan(mm) else mm for mm, last_mm in made)
        sides_mm = left_mm, right_mm
        # Head sway and a dragged lip add to one side what they take from the other, so the sides
        # are averaged.
        level_mm = larger(sides_mm) if self._exercise.shuts_eyes else sum(sides_mm) / 2
        self._level.add(level_mm, t_s)
        self._lead.add(larger(sides_mm), t_s)
        for signal, mm in zip(self._sides, sides_mm, strict=True):
            signal.add(mm, t_s)

        least_mm, sustained_mm = self._least_mm(motion), self._level.sustained
        if max(abs(level_mm), abs(sustained_mm)) < least_mm:
            self._wavering.append(abs(level_mm - sustained_mm))
        noise_mm = 1.48 * median(self._wavering)
        turn_mm = _allowed_mm(region_of(self._exercise.movement), turned_deg)
        self.onset_mm = max(least_mm, limits.BELIEVED_ERRORS * noise_mm) + turn_mm

        self._blink_s = t_s if account.blinking else self._blink_s
        blinking = t_s - self._blink_s <= _BLINK_TAIL_S
        for region, signal in self._unwanted.items():
            mm = _unwanted_mm(motion, self._exercise.movement, region, affected)
            mm -= _allowed_mm(region, turned_deg)
            if isnan(mm) or not (blinking and region == "eye"):
                signal.add(mm, t_s)
        return Reading(
            t_s,
            self._level.steady,
            (self._sides[0].steady, self._sides[1].steady),
            self._level.sustained,
            self._lead.sustained,
            {region: signal.sustained for region, signal in self._unwanted.items()},
        )

    def _least_mm(self, motion: Motion) -> float:
        exercise = self._exercise
        if exercise.shuts_eyes:
            shut_mm = limits.PARALYSED_CLOSURE_SHARE * sum(motion.rest_fissure_mm) / 2
            return min(shut_mm, 0.8 * (exercise.floor_mm or inf))
        least_mm = _ONSET_MM.get(exercise.movement, _OTHER_ONSET_MM)
        return max(least_mm, 0.25 * (exercise.floor_mm or 0.0))


def _allowed_mm(region: Region, turned_deg: float) -> float:
    """The allowance for a head turn beyond the sway that the resting face already follows."""
    return limits.BELIEVED_ERRORS * of_turn(region, max(turned_deg - limits.POSE_NOISE_DEG, 0.0))


def _unwanted_mm(motion: Motion, movement: Drill, region: Region, affected: Side | None) -> float:
    """How far the affected side's region contracts beyond what its twin does. Skin that joins in
    a healthy face does so unevenly."""
    joins = region in SKIN_REGIONS and region in MOVEMENT_TABLE[movement].joined
    share = FLAG_TABLE[region].joins_unevenly_share if joins else limits.PALSIED_UNEVEN_SHARE

    def beyond_twin(side: Side) -> float:
        shown = showing(motion, side, region)
        return shown.excess_mm - share * shown.twin_mm

    return (
        beyond_twin(affected) if affected else larger((beyond_twin("left"), beyond_twin("right")))
    )
