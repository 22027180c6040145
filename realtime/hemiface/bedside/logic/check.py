"""The check that a nurse leads, at their own pace: smile, raise the brows, shut the eyes."""

from math import hypot, isnan, nan
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from hemiface.face.account.observations import Observation, closing
from hemiface.face.account.shift import Shift
from hemiface.face.measures.error import of_turn
from hemiface.face.tables.movements import CLOSURES, SMILES
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import SIDES, Movement, Pair, Region, Side

CheckPrompt = Literal["rest", "smile", "brows", "eyes"]
PROMPTS: tuple[CheckPrompt, ...] = get_args(CheckPrompt)
PROMPTED: dict[CheckPrompt, Region] = {"smile": "mouth", "brows": "brow", "eyes": "eye"}
_MOVEMENTS: dict[Region, tuple[Movement, ...]] = {
    "mouth": tuple(SMILES),
    "brow": ("brow_raise",),
    "eye": tuple(CLOSURES),
}
_LEFT_S = 120.0  # a check whose prompt has stood this long is ended with what it has
_ERROR_MM = 0.4
_SURE = 0.3  # a nurse is there to look, so a false alarm costs little


class Changed(Struct, frozen=True):
    region: Region
    side: Side
    since_s: float  # the last check in which it was not


class Check(Struct, frozen=True):
    """One check's result. A value is NaN if its movement was not made, or not seen."""

    t_s: float
    smile_mm: Pair = (nan, nan)
    brow_mm: Pair = (nan, nan)
    gap_mm: Pair = (nan, nan)  # left open on shutting the eyes
    yaw_deg: float = nan
    compared: tuple[Region, ...] = ()  # with an earlier check
    weaker: tuple[Changed, ...] = ()
    better: tuple[Changed, ...] = ()

    def of(self, region: Region) -> Pair:
        return {"mouth": self.smile_mm, "brow": self.brow_mm, "eye": self.gap_mm}[region]

    def made(self, region: Region) -> bool:
        return not isnan(sum(self.of(region)))

    def observation(self, region: Region, error_mm: float) -> Observation:
        if region == "eye":
            return closing((REGION_TABLE[region].usual_mm,) * 2, self.gap_mm, error_mm, "asked")
        return Observation(region, self.of(region), error_mm, "asked")


class CheckUnderWay(Struct):
    """The prompts given so far, and the fullest hold that the account saw in answer to each."""

    prompted_s: list[float]  # when each was given
    held: dict[Region, Observation] = {}
    yaw_deg: float = nan

    @property
    def prompt(self) -> CheckPrompt:
        return PROMPTS[len(self.prompted_s) - 1]

    @property
    def answered(self) -> bool:
        return PROMPTED.get(self.prompt) in self.held

    def left(self, t_s: float) -> bool:
        return t_s - self.prompted_s[-1] > _LEFT_S

    def add(self, seen: Observation, yaw_deg: float) -> None:
        """A hold may end after the next prompt, but must have been made during its own."""
        given = sum(prompted_s <= seen.t_s for prompted_s in self.prompted_s)
        asked = given and PROMPTED.get(PROMPTS[given - 1]) == seen.region
        held = seen.source != "synkinesis" and seen.seen
        if asked and held and seen.movement in _MOVEMENTS[seen.region]:
            before = self.held.get(seen.region, seen)
            self.held[seen.region] = max(before, seen, key=lambda each: each.size_mm)
            self.yaw_deg = yaw_deg

    def result(self, earlier: list[Check]) -> Check:
        """Each movement is compared with the first check that shows it, or with the last in which
        it had improved."""
        smile, brow, gap = map(self._pair, PROMPTED.values())
        check = Check(self.prompted_s[0], smile, brow, gap, self.yaw_deg)
        for region in filter(check.made, PROMPTED.values()):
            if not (shown := [each for each in earlier if each.made(region)]):
                continue
            best = [shown[0], *(each for each in shown if _names(each.better, region))][-1]
            well_s = max(each.t_s for each in shown if not _names(each.weaker, region))
            error_mm = hypot(_ERROR_MM, of_turn(region, check.yaw_deg - best.yaw_deg))
            shift = Shift(*([each.observation(region, error_mm)] for each in (best, check)))
            weaker = (Changed(region, s, well_s) for s in SIDES if shift.fallen(s) > _SURE)
            better = (Changed(region, s, nan) for s in SIDES if shift.risen(s) > _SURE)
            check = replace(
                check,
                compared=(*check.compared, region),
                weaker=(*check.weaker, *weaker),
                better=(*check.better, *better),
            )
        return check

    def _pair(self, region: Region) -> Pair:
        seen = self.held.get(region, Observation(region))
        left, right = seen.gaps_mm if region == "eye" else seen.mm
        return round(left, 1), round(right, 1)


def _names(changes: tuple[Changed, ...], region: Region) -> bool:
    return any(each.region == region for each in changes)
