"""Naming what a face shows: its movement from rest, or the pose of a photo by itself.

Two small networks choose, and `python -m tools.train.poses` fits them. Each sees the face and its
mirror image alike, so that neither favours a side.
"""

import json
from collections.abc import Sequence
from functools import cache
from math import isnan
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hemiface.assets import MODELS
from hemiface.face.account.takes import size
from hemiface.face.measures.motion import Motion
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.face.tables.movements import family, region_of
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import SIDES, Movement, Side, larger

# A frown, a wince or a yawn is a grimace. It counts as no movement, and triggers no synkinesis.
Recognised = Movement | Literal["grimace"] | None

MODEL = MODELS / "poses.json"
FAMILIES: tuple[Movement, ...] = (
    "brow_raise",
    "eyes_gentle",
    "smile_closed",
    "pucker",
    "snarl",
    "lower_lip",
)
MOVES: tuple[Recognised, ...] = (*FAMILIES, "grimace", None)  # None is also a spasm or a glance
# A raised brow cannot be told from a high one.
STILLS: tuple[Movement, ...] = ("rest", "smile_closed", "eyes_gentle", "pucker")
# How often each is photographed by itself. A mouth that one side pulls across looks like a pucker.
_TAKEN = np.array([1.0, 1.0, 1.0, 0.2])
_ODD_ONE = 0.03  # the odds of a pose that none of this person's other photos shows
_ASKED_LOG_ODDS = 2.5

Sides = list[list[float]]  # each side's inputs, with NaN for what was not seen


class Network(NamedTuple):
    """One layer of units, which is summed over the face and its mirror image."""

    hidden: NDArray
    bias: NDArray
    output: NDArray
    prior: NDArray

    def logits(self, sides: Sides) -> NDArray:
        left, right = ([0.0 if isnan(value) else value for value in side] for side in sides)
        units = np.tanh(np.array([left + right, right + left]) @ self.hidden + self.bias)
        return (units[0] + units[1]) @ self.output + self.prior


@cache
def _network(name: str) -> Network:
    return Network(*map(np.array, json.loads(MODEL.read_text(encoding="utf-8"))[name]))


def moving_sides(moved: Motion, given: Side | None) -> Sides:
    return [
        [
            *(own.brow_mm, 10 * shut, own.corner_up_mm, own.corner_out_mm, own.upper_lip_mm),
            *(own.lower_lip_mm, own.lip_gap_mm, moved.jaw_mm, side == given),
            *(isnan(own.brow_mm), isnan(shut), isnan(own.mouth_mm)),
        ]
        for side, own, shut in zip(
            SIDES, (moved.left, moved.right), moved.closed_share, strict=True
        )
    ]


def still_sides(seen: Measures) -> Sides:
    """On the average face's scale, and against each side's own lips, which a nod does not move."""
    scale = EYE_DISTANCE_MM / seen.eye_distance_mm
    width_mm = seen.left.corner_out_mm + seen.right.corner_out_mm
    return [
        [
            scale * own.fissure_mm,
            scale * width_mm,
            scale * (own.corner_mm - own.upper_lip_mm),
            scale * (own.corner_mm - own.lower_lip_mm),
            scale * own.dental_show_mm,
            *(isnan(own.fissure_mm), isnan(width_mm)),
        ]
        for own in (seen.left, seen.right)
    ]


def recognise(
    moved: Motion, given: Side | None = None, asked: Movement | None = None
) -> Recognised:
    """The one movement that best explains the face. What it does not explain may be involuntary.

    `given` is the side that the clinician named. An inferred side is never passed, because a wrong
    guess would then bias the evidence in its own favour. `asked` is what a prompt is waiting for.
    """
    left, right = moved.left, moved.right
    frowning = larger((-left.brow_mm, -right.brow_mm)) >= limits.FORCED_MM
    if larger((moved.jaw_mm, larger(moved.effort_mm("lower_lip")))) >= limits.GAPE_MM:
        return "grimace"
    logits = _network("moves").logits(moving_sides(moved, given))
    if asked and family(asked) in FAMILIES:
        logits[MOVES.index(family(asked))] += _ASKED_LOG_ODDS
    best = MOVES[logits.argmax()]
    if best is None or best == "grimace" or not size(best, moved) >= 1:
        return "grimace" if frowning else None
    if best == "eyes_gentle":
        forced = frowning or left.mouth_mm + right.mouth_mm >= 2.5 * limits.FORCED_MM
        return "eyes_tight" if forced else best
    if best == "snarl":
        lip_mm = larger(moved.effort_mm(best))
        wrinkled = frowning or larger((left.ala_mm, right.ala_mm)) >= lip_mm / 2
        return best if wrinkled else "upper_teeth"
    return _parted(best, (left.lip_gap_mm, right.lip_gap_mm))


def answers(asked: Movement, moved: Motion, given: Side | None) -> bool:
    """Whether a hold is the movement asked for. A corner that rises with a closure or a brow raise
    is synkinesis, not a smile."""
    shown = recognise(moved, given, asked)
    return shown is None or shown == "grimace" or region_of(shown) == region_of(asked)


def still_chances(seen: Measures) -> NDArray:
    """Of each of `STILLS`."""
    odds = np.exp(_network("stills").logits(still_sides(seen)))
    return odds / odds.sum()


def lone_poses(photos: Sequence[Measures]) -> list[Movement | None]:
    """For one person's photos of different days. What the others show makes a pose likelier."""
    odds = {n: still_chances(s) * _TAKEN for n, s in enumerate(photos) if s.status == "ok"}
    chances = {n: each / each.sum() for n, each in odds.items()}
    poses: list[Movement | None] = [None] * len(photos)
    for n, own in chances.items():
        others = (sum(chances.values()) - own) / max(len(chances) - 1, 1)
        best = STILLS[(own * (_ODD_ONE + others)).argmax()]
        poses[n] = _parted(best, (photos[n].left.dental_show_mm, photos[n].right.dental_show_mm))
    return poses


def _parted(movement: Movement, gaps_mm: tuple[float, float]) -> Movement:
    teeth = movement == "smile_closed" and larger(gaps_mm) >= limits.TEETH_SHOW_MM
    return "smile_open" if teeth else movement
