"""A new weakness: one side of the mouth moving less, against the other, than it used to.

Each frame is compared with one a moment earlier, so no rest has to be known, and a droop or a slow
change of posture counts for nothing.
"""

from math import isnan, nan
from statistics import fmean, median
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from hemiface.bedside.logic.advisory import Finding
from hemiface.bedside.logic.check import lean
from hemiface.face.measures.motion import motion
from hemiface.face.measures.values import Measures
from hemiface.vocabulary import Side

MovementKind = Literal["smile", "speech"]

_FRAME_S, _LAG_S = 0.15, 0.55
_STILL_HEAD_DEG = 4.0
# The mouth has moved when its width changes by this much, and smiled if its better side has
# pulled by the second and also risen.
_LEAST_MM, _SMILE_MM, _RISE_SHARE = 2.0, 2.5, 0.35
# A smile is over after this long with no movement. Speech is summed up over this much of it.
_SMILE_ENDS_S, _SPEECH_S = 3.0, 2.0
# Corners that draw back seem uneven from the side, so only like views are compared.
_SAME_VIEW_DEG = 10.0
_LEAST_USUAL, _MOST_USUAL = 3, 12  # of one kind, in one view
# A change of `lean`. A side that halves its movement changes it by 0.25 in speech and 0.5 in a
# smile. A larger change is needed while few movements are known, or if they vary.
_CHANGED, _UNSURE, _SPREADS = 0.1, 0.3, 3.0
# This many of the last movements of a kind must agree, so that a smirk or two is not enough.
_AGREEING: dict[MovementKind, tuple[int, int]] = {"smile": (4, 5), "speech": (5, 6)}
# For someone whose movements sometimes lean that way anyway, three times as many must agree.
_REMEMBERED, _NOW_AND_THEN, _HABIT_TIMES = 60, 2, 3


class MouthMovement(NamedTuple):
    kind: MovementKind
    lean: float
    yaw_deg: float


class MovementSums(Struct):
    """Sums over a movement's frames, each weighted by how much the mouth's width changed."""

    left: float = 0.0
    right: float = 0.0
    yaw: float = 0.0
    weight: float = 0.0
    moving_s: float = 0.0
    first_s: float = nan
    last_s: float = nan
    smile_mm: float = 0.0  # the largest pull up and out

    def ended_as(self, t_s: float) -> MovementKind | None:
        if self.moving_s >= _SPEECH_S:
            return "speech"
        return (
            "smile" if t_s - self.last_s >= _SMILE_ENDS_S and self.smile_mm >= _SMILE_MM else None
        )


class WeaknessWatch(Struct):
    usual: list[MouthMovement] = []  # never updated once a view has enough
    recent: dict[
        MovementKind, list[tuple[float, Side | None]]
    ] = {}  # when, and which side was weaker
    unchanged_s: float = nan
    moved_s: float = nan
    found: dict[MovementKind, Finding] = {}
    frames: list[tuple[float, Measures]] = []
    bout: MovementSums | None = None

    def step(self, measures: Measures, t_s: float, learn: bool) -> None:
        """Movements are added to the usual ones only if `learn` is set."""
        if self.frames and 0 <= t_s - self.frames[-1][0] < _FRAME_S:
            return
        frame_s = min(t_s - self.frames[-1][0], _LAG_S) if self.frames else 0.0
        earlier = [each for then_s, each in self.frames if _LAG_S <= t_s - then_s < 2 * _LAG_S]
        self.frames = [each for each in self.frames if t_s - each[0] < 2 * _LAG_S]
        if measures.status == "ok":
            self.frames.append((t_s, measures))
            if earlier and measures.pose.turned_deg(earlier[-1].pose) < _STILL_HEAD_DEG:
                self._add(measures, earlier[-1], frame_s, t_s)
        if (bout := self.bout) and (kind := bout.ended_as(t_s)):
            self.bout = None
            made = MouthMovement(kind, lean(bout.left, bout.right), bout.yaw / bout.weight)
            self._judge(made, bout.first_s, learn)

    def _add(self, now: Measures, before: Measures, frame_s: float, t_s: float) -> None:
        moved = motion(now, before)
        left, right = moved.left, moved.right
        wider_mm = left.corner_out_mm + right.corner_out_mm
        pulled_mm = left.mouth_mm + right.mouth_mm
        if isnan(pulled_mm) or abs(wider_mm) < _LEAST_MM or pulled_mm * wider_mm <= 0:
            return
        bout = self.bout
        # What was left of speech from another view, or from long ago, is dropped.
        if (
            bout is None
            or t_s - bout.last_s > 60
            or abs(now.pose.yaw_deg - bout.yaw / bout.weight) > _SAME_VIEW_DEG
        ):
            bout = self.bout = MovementSums(first_s=t_s - 2 * _LAG_S)
        bout.left += wider_mm * left.mouth_mm
        bout.right += wider_mm * right.mouth_mm
        bout.yaw += wider_mm**2 * now.pose.yaw_deg
        bout.weight += wider_mm**2
        bout.moving_s += frame_s
        bout.last_s = t_s
        # The better side decides what the movement was, or a weakened smile would not count as a
        # smile.
        better = max(left, right, key=lambda side: side.mouth_mm)
        if better.corner_up_mm >= _RISE_SHARE * better.corner_out_mm:
            bout.smile_mm = max(bout.smile_mm, better.mouth_mm)

    def _judge(self, made: MouthMovement, t_s: float, learn: bool) -> None:
        self.moved_s = t_s
        usual = [
            each.lean
            for each in self.usual
            if each.kind == made.kind and abs(each.yaw_deg - made.yaw_deg) < _SAME_VIEW_DEG
        ]
        weaker: Side | None = None
        if len(usual) >= _LEAST_USUAL:
            centre = median(usual)
            spread = fmean(abs(each - centre) for each in usual)
            limit = max(_CHANGED + _UNSURE / len(usual), _SPREADS * spread)
            if abs(made.lean - centre) >= limit:
                weaker = "left" if made.lean < centre else "right"
            known = self.found.get(made.kind)
            self._count(made.kind, weaker, t_s, learn)
            if (found := self.found.get(made.kind)) and found.side == weaker:
                change = abs(made.lean - centre)
                change = (2 * known.change + change) / 3 if known else change
                self.found[made.kind] = replace(found, change=change)
        if learn and not weaker and not self.found and len(usual) < _MOST_USUAL:
            self.usual.append(made)

    def _count(self, kind: MovementKind, weaker: Side | None, t_s: float, vouched: bool) -> None:
        needed, out_of = _AGREEING[kind]
        self.recent[kind] = recent = [*self.recent.get(kind, ()), (t_s, weaker)][-_REMEMBERED:]
        sides = [side for _, side in recent]
        if weaker and sides[:-out_of].count(weaker) >= _NOW_AND_THEN and kind not in self.found:
            needed, out_of = _HABIT_TIMES * needed, _HABIT_TIMES * needed + 1
        sides = sides[-out_of:]
        if found := self.found.get(kind):
            if sides.count(found.side) <= 1:
                del self.found[kind]
        elif weaker and sides.count(weaker) >= needed:
            self.found[kind] = Finding("new_weakness", weaker, since_s=self.unchanged_s)
        elif (
            vouched
            and not self.found
            and not any(s for e in self.recent.values() for _, s in e[-3:])
        ):
            # One movement can look even by chance, so the onset is dated from the even one before
            # it.
            self.unchanged_s = recent[-2:][0][0]
