"""One repetition: followed while it lasts, and judged when it ends."""

from collections.abc import Sequence
from math import inf, isnan
from statistics import median
from typing import Literal

from msgspec import Struct

from hemiface.face.account.takes import least_s
from hemiface.face.tables.movements import region_of
from hemiface.practice.logic.programme import Drill, Exercise
from hemiface.practice.logic.signals import Reading
from hemiface.vocabulary import Pair, Region, Side, own_and_other

RepetitionVerdict = Literal["clean", "too_strong", "unwanted", "too_short", "one_sided"]

# With no band, the movement is held while it keeps this share of its own height.
_HELD_SHARE = 0.6
# Under this share the movement has been released. It must stay there for a moment, so that a waver
# does not end it.
_RELEASED_SHARE, _RELEASED_S = 0.35, 0.2
# Nobody times a hold exactly: one may fall short by this share, up to this much.
_GRACE_SHARE, _GRACE_S = 0.15, 0.5
# A patient who cannot find the band is not left waiting longer than this past the hold.
_PATIENCE_S = 4.0
# The good side did the work if the weak one made under this share of its movement. The share of a
# smaller movement than this is lost in the camera's noise.
_ONE_SIDED_SHARE, _ONE_SIDED_MM = 0.2, 1.5
# The lips are one ring: the good side drags even a paralysed one along, so more is asked in these.
_DRAGGED_SHARE: dict[Drill, float] = {"pucker": 0.4, "snarl": 0.35, "upper_teeth": 0.35}
# A movement that never rose this far past the starting threshold was only the resting face
# wavering.
_LEAST_HEIGHT = 1.25
# Among large repetitions, a movement under this share of their size does not count.
_LEAST_SHARE_OF_USUAL = 0.2
# A head takes this long to turn, and until it has, the turn can look like the start of a movement.
_TURN_S = 1.0
# A face lost for less than this is taken to have kept doing what it did.
BRIEF_LOSS_S = 0.6
# If the hold goes on this long after the cue to let go, the resting face itself has changed.
_STUCK_S = 15.0


class Unwanted(Struct, frozen=True):
    """The most that a region kept up during a repetition. None where it could not be seen."""

    region: Region
    size_mm: float | None
    tolerance_mm: float

    @property
    def exceeded(self) -> bool:
        return self.size_mm is not None and self.size_mm > self.tolerance_mm


class Repetition(Struct, frozen=True):
    """`verdict` is the first of its `faults`. Too much force is listed first, since it causes the
    others."""

    exercise: int  # its place in the programme, from 0
    movement: Drill
    onset_s: float
    duration_s: float
    clean: bool
    verdict: RepetitionVerdict
    faults: tuple[RepetitionVerdict, ...]
    left_mm: float
    right_mm: float
    symmetry: float  # the lesser side's movement as a share of the greater's
    hold_s: float
    unwanted: tuple[Unwanted, ...]
    release_s: float | None  # from the end of the hold to rest; None if the run ended first


def working_side(repetitions: Sequence[Repetition]) -> Side | None:
    """The good side, if it made half of these or more by itself."""
    alone = [each for each in repetitions if "one_sided" in each.faults]
    if not alone or 2 * len(alone) < len(repetitions):
        return None
    return "left" if alone[-1].left_mm > alone[-1].right_mm else "right"


def is_one_sided(movement: Drill, sides_mm: Pair, affected: Side | None) -> bool:
    """Whether the healthy side did the work. It is no fault if the healthy side moves less, since
    treatment often weakens it on purpose."""
    weak_mm, good_mm = own_and_other(sides_mm, affected) if affected else sorted(sides_mm)
    share = _DRAGGED_SHARE.get(movement, _ONE_SIDED_SHARE)
    return good_mm >= _ONE_SIDED_MM and weak_mm < share * good_mm


class RepetitionUnderWay:
    """A movement under way, which started from `base_mm` and passed `onset_mm` above it."""

    def __init__(self, exercise: Exercise, first: Reading, base_mm: float, onset_mm: float) -> None:
        self._exercise, self._base_mm, self._onset_mm = exercise, base_mm, onset_mm
        self._frames: list[tuple[float, Reading]] = []  # each with the time that it stands for
        self.onset_s = self._up_s = first.t_s
        self.height_mm = onset_mm
        self.excused = False  # the face was lost or talking, so a short hold is no fault
        self.filled = 0.0  # the share of the hold that has been spent in the band
        self.seen_s = 0.0
        self.lasted_s = 0.0  # until it was last seen under way
        self.add(first, 0.0)

    @property
    def released(self) -> bool:
        return self.seen_s - self.lasted_s >= _RELEASED_S

    @property
    def may_release(self) -> bool:
        return self.filled >= 1 or self.seen_s >= self._exercise.hold_s + _PATIENCE_S

    @property
    def holding(self) -> bool:
        return self._holds(self._last)

    @property
    def over_ceiling(self) -> bool:
        return self._over_ceiling(self._last)

    @property
    def held_s(self) -> float:
        return sum(seconds for seconds, reading in self._frames if self._holds(reading))

    @property
    def short(self) -> bool:
        wanted_s = self._exercise.hold_s
        return self.filled < 1 and self.held_s < wanted_s - min(_GRACE_SHARE * wanted_s, _GRACE_S)

    @property
    def _last(self) -> Reading:
        return self._frames[-1][1]

    def add(self, reading: Reading, elapsed_s: float) -> None:
        self._frames.append((elapsed_s, reading))
        self.seen_s += elapsed_s
        self.height_mm = max(self.height_mm, reading.sustained_level_mm - self._base_mm)
        released_mm = max(0.7 * self._onset_mm, _RELEASED_SHARE * self.height_mm)
        if reading.level_mm - self._base_mm >= released_mm:
            self._up_s, self.lasted_s = reading.t_s, self.seen_s
        if self.filled < 1:
            in_band_s = sum(
                s for s, r in self._frames if self._holds(r) and not self._over_ceiling(r)
            )
            self.filled = min(in_band_s / self._exercise.hold_s, 1.0)

    def judge(self, number: int, affected: Side | None) -> Repetition:
        exercise = self._exercise
        readings = [reading for _, reading in self._frames]
        # The top of the movement, without its ways up and down.
        peak_mm = min(self.height_mm, max(r.level_mm for r in readings) - self._base_mm)
        top = [r for r in readings if r.level_mm - self._base_mm >= 0.8 * peak_mm] or readings
        left_mm, right_mm = (median(r.sides_mm[side] for r in top) for side in (0, 1))
        unwanted = tuple(
            Unwanted(region, _most([r.unwanted_mm[region] for r in readings]), tolerance_mm)
            for region, tolerance_mm in exercise.tolerances_mm.items()
        )
        found: dict[RepetitionVerdict, bool] = {
            "too_strong": max(r.sustained_lead_mm for r in readings) > (exercise.ceiling_mm or inf),
            "unwanted": any(each.exceeded for each in unwanted),
            "too_short": self.short,
            "one_sided": is_one_sided(exercise.movement, (left_mm, right_mm), affected),
        }
        faults = tuple(fault for fault, present in found.items() if present)
        return Repetition(
            exercise=number,
            movement=exercise.movement,
            onset_s=round(self.onset_s, 2),
            duration_s=round(self._up_s - self.onset_s, 2),
            clean=not faults,
            verdict=faults[0] if faults else "clean",
            faults=faults,
            left_mm=round(left_mm, 2),
            right_mm=round(right_mm, 2),
            symmetry=round(max(min(left_mm, right_mm), 0.0) / max(left_mm, right_mm, 0.01), 2),
            hold_s=round(self.held_s, 2),
            unwanted=unwanted,
            release_s=round(max(self._up_s - top[-1].t_s, 0.0), 2) if self.released else None,
        )

    def _holds(self, reading: Reading) -> bool:
        floor_mm = self._exercise.floor_mm
        if floor_mm is None:
            return reading.level_mm - self._base_mm >= _HELD_SHARE * self.height_mm
        return (min if self._exercise.both_sides else max)(reading.sides_mm) >= floor_mm

    def _over_ceiling(self, reading: Reading) -> bool:
        return max(reading.sides_mm) > (self._exercise.ceiling_mm or inf)


def _most(sizes_mm: list[float]) -> float | None:
    """The largest, if the region was seen for at least half of the time."""
    seen = [mm for mm in sizes_mm if not isnan(mm)]
    return round(max(*seen, 0.0), 2) if 2 * len(seen) >= len(sizes_mm) else None


class RepetitionDetector:
    def __init__(self, exercise: Exercise, number: int) -> None:
        self._exercise, self._number = exercise, number
        # Talking can look like a mouth exercise.
        self._of_mouth = region_of(exercise.movement) == "mouth"
        self.affected: Side | None = None
        self.attempt: RepetitionUnderWay | None = None
        self.confirmed = False  # that the attempt is a repetition
        self._heights_mm: list[float] = []
        self._least_height_mm = 0.0
        self._base_mm = 0.0  # what is left of the last movement, if it was not wholly let go
        self._last_s = self._spoke_s = -inf

    @property
    def stuck(self) -> bool:
        attempt = self.attempt
        return attempt is not None and attempt.lasted_s > self._exercise.hold_s + _STUCK_S

    def step(
        self, reading: Reading, onset_mm: float, speaking: bool, otherwise: bool
    ) -> Repetition | None:
        """`otherwise` says that the face is making another movement."""
        elapsed_s, self._last_s = reading.t_s - self._last_s, reading.t_s
        attempt = self.attempt
        if (otherwise or (speaking and self._of_mouth)) and (attempt is None or attempt.short):
            self._spoke_s = reading.t_s
            self.abandon()
            return None
        if attempt is None:
            self._look_for_start(reading, onset_mm, elapsed_s)
            return None
        if elapsed_s > BRIEF_LOSS_S:
            attempt.excused, elapsed_s = True, 0.0
        attempt.add(reading, elapsed_s)
        attempt.excused |= speaking
        risen_mm = reading.level_mm - self._base_mm
        if attempt.seen_s < _TURN_S and onset_mm > max(
            risen_mm, attempt.height_mm, self._least_height_mm
        ):
            self.abandon()
            return None
        lasted = attempt.lasted_s > least_s(self._exercise.movement)
        self.confirmed |= lasted and attempt.height_mm >= self._least_height_mm
        if not attempt.released:
            return None
        self._base_mm = max(reading.level_mm, 0.0)
        return self._end(attempt)

    def finish(self) -> Repetition | None:
        """Call it when the run ends. A hold that this cuts short is not counted against the
        patient."""
        attempt = self.attempt
        if attempt is None or (attempt.holding and attempt.short):
            self.abandon()
            return None
        return self._end(attempt)

    def abandon(self) -> None:
        self.attempt, self.confirmed = None, False

    def _look_for_start(self, reading: Reading, onset_mm: float, elapsed_s: float) -> None:
        self._base_mm = min(self._base_mm, max(reading.level_mm, 0.0))
        if self._heights_mm:
            onset_mm = max(onset_mm, _LEAST_SHARE_OF_USUAL * median(self._heights_mm))
        if reading.level_mm - self._base_mm >= onset_mm:
            self.attempt = RepetitionUnderWay(self._exercise, reading, self._base_mm, onset_mm)
            self._least_height_mm = _LEAST_HEIGHT * onset_mm
            began_unseen = elapsed_s > BRIEF_LOSS_S
            self.attempt.excused = began_unseen or reading.t_s - self._spoke_s < BRIEF_LOSS_S

    def _end(self, attempt: RepetitionUnderWay) -> Repetition | None:
        confirmed = self.confirmed
        self.abandon()
        # A repetition that was not seen, or was speech, is not failed: it is simply asked for
        # again.
        if not confirmed or (attempt.short and attempt.excused):
            return None
        self._heights_mm.append(attempt.height_mm)
        return attempt.judge(self._number, self.affected)
