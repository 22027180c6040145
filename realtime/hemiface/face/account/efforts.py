"""Which unprompted attempts show what the face can really do.

Intent cannot be seen: one wink looks like the closure of a palsied face, and one smirk like its
smile. So a one-sided attempt counts only if it is repeated or supported by other signs, and is not
contradicted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple

from hemiface.face.account.blinks import Blink
from hemiface.face.account.closure import is_ajar, is_shut
from hemiface.face.account.performance import Performance, Travel
from hemiface.face.account.synkinesis import several_triggers, synkineses
from hemiface.face.account.takes import Take
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import family
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import SIDES, Movement, Region, Side, larger, other, own_and_other


@dataclass(frozen=True, eq=False)
class Attempt:
    take: Take
    motion: Motion

    @cached_property
    def travel(self) -> Travel:
        return Travel.of(self.take.movement, self.motion)

    @cached_property
    def size_mm(self) -> float:
        return larger(self.travel.mm)

    @cached_property
    def deficit(self) -> Side | None:
        """The side that hardly moved, as in a wink or a smirk."""
        side = self.travel.weak_side() or self.left_ajar
        return side if side and self.travel.share(side) < limits.ONE_SIDED_SHARE else None

    @cached_property
    def left_ajar(self) -> Side | None:
        """The wider eye in a closure, if it surely did not shut."""
        gaps_mm, error_mm = self.motion.fissure_mm, self.travel.error_mm
        side: Side = "left" if gaps_mm[0] > gaps_mm[1] else "right"
        ajar = self.travel.region == "eye" and is_ajar(*own_and_other(gaps_mm, side), error_mm)
        return side if ajar else None


class Efforts(NamedTuple):
    best: dict[Movement, Take]
    unconfirmed: tuple[Region, ...]  # those that should be tested again


class _Run(NamedTuple):
    """One region's attempts since the last evidence against a weakness of one side."""

    attempts: list[Attempt]
    deficits: int
    contradicted: bool


def efforts(attempts: Sequence[Attempt], blinks: Sequence[Blink], rest: Measures) -> Efforts:
    """`attempts` and `blinks` are in order of time."""
    families: dict[Movement, list[Attempt]] = {}
    for attempt in attempts:
        families.setdefault(family(attempt.take.movement), []).append(attempt)
    families = {name: _fresh(made) for name, made in families.items()}
    tests = {r: families.pop(family(row.tests[0]), []) for r, row in REGION_TABLE.items()}
    tests["eye"] = _closures(tests["eye"], blinks)

    typical = [a for made in (*tests.values(), *families.values()) for a in _typical(made)]
    signs = {side: _other_signs(typical, side, blinks, rest) for side in SIDES}
    found = {side: _confirmed(tests, side, blinks, signs[side]) for side in SIDES}
    side = max(SIDES, key=lambda s: (len(found[s]), sum(r.deficits for r in found[s].values())))
    if len(found[side]) > 1:
        # That side is weak, so a movement that it makes alone must have been made with a finger.
        tests = {r: [a for a in made if a.deficit != other(side)] for r, made in tests.items()}
    weak, counted, unconfirmed = _confirmed(tests, side, blinks, signs[side]), [], []
    for region, made in tests.items():
        if region in weak:
            counted.append(weak[region].attempts)
        elif _in_doubt(made, blinks):
            unconfirmed.append(region)
        else:
            counted.append([attempt for attempt in made if attempt.deficit is None])
    for made in families.values():
        # These movements grade no region, so they are only added to the result.
        counted.append([attempt for attempt in made if weak or attempt.deficit is None])
    best = {attempt.take.movement: attempt.take for made in counted for attempt in _typical(made)}
    return Efforts(best, tuple(unconfirmed))


def _fresh(attempts: list[Attempt]) -> list[Attempt]:
    return [a for a in attempts if attempts[-1].take.peak_s - a.take.peak_s <= limits.STALE_S]


def _closures(attempts: list[Attempt], blinks: Sequence[Blink]) -> list[Attempt]:
    """When both lids stay ajar, the person is taken to be squinting or looking down, unless it
    happens repeatedly and neither eye is ever seen to shut."""
    shutting = [a for a in attempts if min(a.motion.fissure_mm) < limits.OPEN_MM]
    if shutting or any(min(blink.lowest_mm) < limits.OPEN_MM for blink in blinks):
        return [a for a in shutting if a.deficit or not _squint(a, shutting, blinks)]
    return attempts if len(attempts) >= limits.REPEATS else []


def _squint(attempt: Attempt, attempts: list[Attempt], blinks: Sequence[Blink]) -> bool:
    """Whether an eye was left ajar on purpose: it shut in a blink, and has not stayed ajar ever
    since."""
    if (side := attempt.left_ajar) is None:
        return False
    shut_s = [b.t_s for b in blinks if is_shut(own_and_other(b.lowest_mm, side)[0])]
    if not shut_s:
        return False
    since = [a for a in attempts if a.take.peak_s > shut_s[-1] and a.left_ajar == side]
    return attempt not in since or len(since) < limits.REPEATS_AFTER_EVEN


def _confirmed(
    tests: dict[Region, list[Attempt]], side: Side, blinks: Sequence[Blink], other_signs: bool
) -> dict[Region, _Run]:
    """The regions in which this side's deficit is sure."""
    runs = {region: _run(made, side, blinks) for region, made in tests.items()}
    weak = {
        region
        for region, made in tests.items()
        if made
        and not runs[region].contradicted
        and max(made, key=lambda attempt: attempt.size_mm).travel.weak_side() == side
    }
    return {
        region: run
        for region, run in runs.items()
        if run.deficits + (other_signs or bool(weak - {region}))
        >= (limits.REPEATS_AFTER_EVEN if run.contradicted else limits.REPEATS)
    }


def _other_signs(
    attempts: list[Attempt], side: Side, blinks: Sequence[Blink], rest: Measures
) -> bool:
    """Whether a side shows signs that cannot be put on: a droop, weak blinks, or synkinesis in
    several movements."""
    shown = Performance(rest, {attempt.take.movement: attempt.motion for attempt in attempts})
    miswired = several_triggers(synkineses(shown, side, "unknown"))
    droops = -shown.rest_offset_mm("mouth", side) >= limits.DROOP_MM
    return droops or miswired or _blinks_weakly(blinks, side)


def _run(attempts: list[Attempt], side: Side, blinks: Sequence[Blink]) -> _Run:
    deficits = [attempt for attempt in attempts if attempt.deficit == side]
    if not deficits:
        return _Run([], 0, False)
    against_s = [a.take.peak_s for a in attempts if _contradicts(a, deficits[-1], side)]
    if deficits[-1].travel.region == "eye":
        against_s += [b.t_s for b in blinks if is_shut(own_and_other(b.lowest_mm, side)[0])]
    since_s = max(against_s, default=-inf)
    since = [a for a in attempts if a.take.peak_s > since_s and a.deficit in (None, side)]
    return _Run(since, sum(attempt.deficit == side for attempt in since), bool(against_s))


def _contradicts(attempt: Attempt, deficit: Attempt, side: Side) -> bool:
    """Whether an attempt shows a side making the movement that it failed to make in another."""
    own_mm, lacking_mm = (own_and_other(each.travel.mm, side)[0] for each in (attempt, deficit))
    lacking_mm = max(lacking_mm, 0.0)  # Merely resisting a drag does not count as moving.
    full_mm = min(deficit.size_mm, REGION_TABLE[deficit.travel.region].usual_mm)
    if attempt.deficit == side or own_mm - lacking_mm < limits.INCONSISTENT_SHARE * full_mm:
        return False
    if attempt.travel.share(side) - deficit.travel.share(side) < limits.INCONSISTENT_SHARE:
        return False
    # A lid that sinks a long way when closed gently may well shut with effort.
    forced = (attempt.take.movement, deficit.take.movement) == ("eyes_tight", "eyes_gentle")
    return not (forced and deficit.travel.share(side) >= limits.PASSIVE_CLOSURE_SHARE)


def _blinks_weakly(blinks: Sequence[Blink], side: Side) -> bool:
    """Whether an eye stays open through the blinks that shut the other."""
    gaps_mm = (own_and_other(blink.lowest_mm, side) for blink in blinks)
    own_mm = [own for own, twin in gaps_mm if is_shut(twin)]
    return len(own_mm) >= limits.REPEATS and min(own_mm) >= limits.OPEN_MM


def _in_doubt(attempts: list[Attempt], blinks: Sequence[Blink]) -> bool:
    """Whether a side missed a movement, and has never been seen to make it."""
    runs = (_run(attempts, side, blinks) for side in SIDES)
    return any(run.deficits and not run.contradicted for run in runs)


def _full(attempts: list[Attempt]) -> list[Attempt]:
    fullest_mm = max((attempt.size_mm for attempt in attempts), default=0.0)
    return [a for a in attempts if a.size_mm >= limits.FULL_EFFORT_SHARE * fullest_mm]


def _typical(attempts: list[Attempt]) -> list[Attempt]:
    """For each movement of one family, the middle one of its full and well-seen attempts."""
    full, typical = _full(attempts), []
    for movement in dict.fromkeys(attempt.take.movement for attempt in full):
        own = [attempt for attempt in full if attempt.take.movement == movement]
        clearest_mm = min(attempt.travel.error_mm for attempt in own)
        own = sorted((a for a in own if a.travel.error_mm <= 2 * clearest_mm), key=_unevenness)
        middle = own[(len(own) - 1) // 2 : len(own) // 2 + 1]
        typical.append(min(middle, key=lambda attempt: abs(_unevenness(attempt))))
    return typical


def _unevenness(attempt: Attempt) -> float:
    left, right = attempt.travel.mm
    return (left - right) / attempt.size_mm
