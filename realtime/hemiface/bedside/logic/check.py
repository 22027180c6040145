"""The ten-second check that a nurse starts: smile, raise the brows, shut the eyes."""

from math import isnan, nan
from statistics import median
from typing import Literal

from msgspec import Struct

from hemiface.face.measures.motion import motion
from hemiface.face.measures.values import Measures
from hemiface.vocabulary import Pair, Region, Side

CheckPrompt = Literal["rest", "smile", "brows", "eyes"]
# When each prompt ends.
PROMPTS_S: dict[CheckPrompt, float] = {"rest": 1.0, "smile": 4.0, "brows": 7.0, "eyes": 10.0}
# A patient is slow to follow, so a smile or a brow raise may peak this far into the next prompt.
_LATE_S = 1.0
_FRAME_S = 0.09  # frames closer together than this are not kept
_PEAK_FRAMES = 4
# A movement was made if the better side went this far, and a closure if an eye got this narrow.
_LEAST_MM, _SHUT_MM = 3.0, 1.5
# A change of `lean`. A side that halves its movement changes it by 0.33.
_CHANGED: dict[Region, float] = {"mouth": 0.22, "brow": 0.25}
_WIDER_MM = 2.0
_SAME_VIEW_DEG = 15.0


def lean(left_mm: float, right_mm: float) -> float:
    """How one-sided a movement is: -1 when only the right side moves, and 1 when only the left
    does."""
    return (left_mm - right_mm) / (abs(left_mm) + abs(right_mm))


class Weaker(Struct, frozen=True):
    region: Region
    side: Side
    since_s: float  # the last check in which it was not


class Check(Struct, frozen=True):
    """A value is NaN if its movement was not made, or not seen."""

    t_s: float
    smile_mm: Pair = (nan, nan)
    brow_mm: Pair = (nan, nan)
    gap_mm: Pair = (nan, nan)  # left open on shutting the eyes
    yaw_deg: float = nan
    compared: tuple[Region, ...] = ()  # with an earlier check
    weaker: tuple[Weaker, ...] = ()

    def of(self, region: Region) -> Pair:
        return {"mouth": self.smile_mm, "brow": self.brow_mm, "eye": self.gap_mm}[region]

    def made(self, region: Region) -> bool:
        return not isnan(sum(self.of(region)))


class CheckUnderWay(Struct):
    started_s: float
    frames: list[tuple[float, Measures, bool]] = []  # when, and whether the mouth was seen

    def prompt(self, t_s: float) -> CheckPrompt | None:
        """None once it is over."""
        return next((p for p, end_s in PROMPTS_S.items() if t_s - self.started_s < end_s), None)

    def add(self, measures: Measures, mouth_seen: bool, t_s: float) -> None:
        since_s = t_s - self.started_s
        if measures.status == "ok" and (not self.frames or since_s > self.frames[-1][0] + _FRAME_S):
            self.frames.append((since_s, measures, mouth_seen))

    def result(self, earlier: list[Check]) -> Check:
        """Each movement is compared with the first check that shows it from much the same side."""
        check = self._measure()
        compared: list[Region] = []
        weaker = []
        regions: tuple[Region, ...] = ("mouth", "brow", "eye")
        for region in filter(check.made, regions):
            alike = [
                each
                for each in earlier
                if each.made(region) and abs(each.yaw_deg - check.yaw_deg) < _SAME_VIEW_DEG
            ]
            if not alike:
                continue
            compared.append(region)
            if side := _weaker_side(region, alike[0].of(region), check.of(region)):
                well = (each for each in alike if all(w.region != region for w in each.weaker))
                weaker.append(Weaker(region, side, max((e.t_s for e in well), default=nan)))
        pairs = check.smile_mm, check.brow_mm, check.gap_mm
        return Check(check.t_s, *pairs, check.yaw_deg, tuple(compared), tuple(weaker))

    def _measure(self) -> Check:
        resting = self._between(0.0, PROMPTS_S["rest"])
        if not resting:
            return Check(self.started_s)
        rest, mouth_seen = resting[len(resting) // 2]
        smiles = [
            motion(now, rest)
            for now, seen in self._between(PROMPTS_S["rest"], PROMPTS_S["smile"] + _LATE_S)
            if seen and mouth_seen
        ]
        raises = self._between(PROMPTS_S["smile"], PROMPTS_S["brows"] + _LATE_S)
        brows = [motion(now, rest) for now, _ in raises]
        closures = self._between(PROMPTS_S["brows"], PROMPTS_S["eyes"])
        smile_mm = _peak([(each.left.mouth_mm, each.right.mouth_mm) for each in smiles])
        brow_mm = _peak([(each.left.brow_mm, each.right.brow_mm) for each in brows])
        gap_mm = _peak([(m.left.fissure_mm, m.right.fissure_mm) for m, _ in closures], least=True)
        return Check(
            self.started_s,
            smile_mm if max(smile_mm) >= _LEAST_MM else (nan, nan),
            brow_mm if max(brow_mm) >= _LEAST_MM else (nan, nan),
            gap_mm if min(gap_mm) < _SHUT_MM else (nan, nan),
            rest.pose.yaw_deg,
        )

    def _between(self, start_s: float, end_s: float) -> list[tuple[Measures, bool]]:
        return [(measures, seen) for t_s, measures, seen in self.frames if start_s <= t_s < end_s]


def _peak(pairs: list[Pair], least: bool = False) -> Pair:
    """Both sides are read from the same frames."""
    best = sorted((p for p in pairs if not isnan(sum(p))), key=sum, reverse=not least)
    if len(best) < _PEAK_FRAMES:
        return nan, nan
    left, right = (round(median(side), 1) for side in zip(*best[:_PEAK_FRAMES], strict=True))
    return left, right


def _weaker_side(region: Region, before: Pair, now: Pair) -> Side | None:
    if region == "eye":
        change, limit = (now[1] - now[0]) - (before[1] - before[0]), _WIDER_MM
        left_worse, right_worse = now[0] > before[0], now[1] > before[1]
    else:
        change, limit = lean(*now) - lean(*before), _CHANGED[region]
        # A weak side that recovers changes the lean too, but then the other side moves no less than
        # before.
        left_worse = now[0] < now[1] or now[0] < 0.75 * before[0]
        right_worse = now[1] < now[0] or now[1] < 0.75 * before[1]
    if change <= -limit and left_worse:
        return "left"
    return "right" if change >= limit and right_worse else None
