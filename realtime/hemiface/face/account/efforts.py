"""Which of the attempts that nobody asked for show what the face can do."""

from collections.abc import Sequence
from typing import NamedTuple

from hemiface.face.account.evidence import SURE, Evidence
from hemiface.face.account.observations import Observation
from hemiface.face.account.takes import Take, is_shut
from hemiface.face.tables import limits
from hemiface.face.tables.movements import family
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import Movement


class Attempt(NamedTuple):
    """The fullest hold of one episode of movement, and the synkinesis that came with it."""

    episode: int
    take: Take
    seen: Observation
    signs: list[Observation]

    @property
    def grades(self) -> bool:
        """Whether its movement is one by which a region is graded."""
        return self.take.movement in REGION_TABLE[self.seen.region].tests


def best_takes(
    attempts: Sequence[Attempt], blinks: Sequence[Observation], evidence: Evidence
) -> dict[Movement, Take]:
    """For each movement, the middle one of its full attempts that were no gesture. It is never
    each side's best, since a finger can lift a paralysed brow."""
    families: dict[Movement, list[Attempt]] = {}
    for attempt in attempts:
        if evidence.agrees(attempt.seen) and not _squint(attempt.seen, blinks, evidence):
            families.setdefault(family(attempt.take.movement), []).append(attempt)
    best = {}
    for made in families.values():
        least_mm = limits.FULL_EFFORT_SHARE * max(attempt.seen.size_mm for attempt in made)
        full = sorted((a for a in made if a.seen.size_mm >= least_mm), key=lambda a: a.seen.lean)
        for movement in dict.fromkeys(attempt.take.movement for attempt in full):
            own = [attempt for attempt in full if attempt.take.movement == movement]
            middle = own[(len(own) - 1) // 2 : len(own) // 2 + 1]
            best[movement] = min(middle, key=lambda attempt: abs(attempt.seen.lean)).take
    return best


def _squint(seen: Observation, blinks: Sequence[Observation], evidence: Evidence) -> bool:
    """Two lids that stay ajar are looking down, unless the whole face is weak. And a lid that
    blinks shut, and shows no weakness otherwise, was not trying."""
    ajar = [n for n, gap_mm in enumerate(seen.gaps_mm) if gap_mm >= limits.OPEN_MM]
    if len(ajar) != 1:
        return bool(ajar) and evidence.two_sided < SURE
    unasked = seen.source != "asked" and evidence.side is None
    return unasked and any(is_shut(blink.gaps_mm[ajar[0]]) for blink in blinks)
