"""Which voluntary movement a face shows."""

from math import isnan
from typing import Literal

from hemiface.face.measures.motion import Motion
from hemiface.face.tables import limits
from hemiface.face.tables.movements import CLOSURES, MOVEMENT_TABLE, family
from hemiface.vocabulary import SIDES, Movement, Side, larger

# A frown, a wince or a yawn is a grimace. It counts as no movement, and triggers no synkinesis.
Recognised = Movement | Literal["grimace"] | None


def recognise(
    motion: Motion, given: Side | None = None, asked: Movement | None = None
) -> Recognised:
    """The one movement that best explains the face. What it does not explain may be involuntary.

    `given` is the side that the clinician named. An inferred side is never passed, because a wrong
    guess would then bias the evidence in its own favour. `asked` is what a prompt is waiting for.
    """
    left, right = motion.left, motion.right
    if larger((motion.jaw_mm, larger(motion.effort_mm("lower_lip")))) >= limits.GAPE_MM:
        return "grimace"
    moved = _brow_or_mouth(motion, asked)
    shut = [share >= limits.CLOSURE_SHARE for share in motion.closed_share]
    frowning = larger((-left.brow_mm, -right.brow_mm)) >= limits.FORCED_MM
    willed = all(shut) or asked in CLOSURES
    if any(shut) and (willed or not _shut_unwillingly(motion, shut[0], moved, given)):
        if all(shut):
            cheeks_up = min(left.mouth_mm, right.mouth_mm) >= limits.FORCED_MM
        else:
            cheeks_up = larger((left.mouth_mm, right.mouth_mm)) >= 2 * limits.FORCED_MM
        return "eyes_tight" if frowning or cheeks_up else "eyes_gentle"
    return moved or ("grimace" if frowning else None)


def _shut_unwillingly(
    motion: Motion, left_shut: bool, moved: Movement | None, given: Side | None
) -> bool:
    """With one eye shut, whether that is synkinesis or spasm, and not a closure that only this eye
    can make."""
    shut, open_ = (0, 1) if left_shut else (1, 0)
    if given == SIDES[open_]:
        return False
    # Synkinesis beside an eye that cannot shut looks similar, but in a real closure the weak lid
    # sinks further.
    if not motion.closed_share[open_] < MOVEMENT_TABLE[moved or "brow_raise"].narrows_share:
        return False
    if moved is None:
        return given == SIDES[shut]
    effort = motion.effort_mm(moved)
    return moved == "pucker" or 0.2 * effort[open_] < effort[shut] < 1.25 * effort[open_]


def _brow_or_mouth(motion: Motion, asked: Movement | None) -> Movement | None:
    left, right = motion.left, motion.right
    brow, smile, lip_up, lip_down = (
        larger(motion.effort_mm(movement))
        for movement in ("brow_raise", "smile_closed", "snarl", "lower_lip")
    )
    jaw_mm = 0.0 if isnan(motion.jaw_mm) else motion.jaw_mm
    inward = motion.effort_mm("pucker")
    sizes: dict[Movement, float] = {"brow_raise": brow}
    if not _spasm_like(motion):
        sizes["smile_closed"] = smile
    # One corner coming in while the other goes out is a weak corner being dragged.
    if min(inward) > 0.5 and jaw_mm < limits.GAPE_MM * 0.65:
        sizes["pucker"] = sum(inward) / 2
    if not sizes.get("pucker", 0) >= MOVEMENT_TABLE["pucker"].least_mm:
        if lip_up > 0.9 * smile and lip_up > 2 * -min(inward):
            # If a point rises together with the chin, the head's fitted frame has slipped, as it
            # does in a tilt.
            sizes["snarl"] = lip_up + min(jaw_mm, 0.0)
        lowered = lip_down >= max(jaw_mm + limits.FORCED_MM, limits.LIP_OVER_JAW * jaw_mm)
        if lowered and lip_down > 1.5 * smile:
            sizes["lower_lip"] = lip_down

    scores = {
        movement: size / row.least_mm * _credibility(movement, motion, asked)
        for movement, size in sizes.items()
        if size >= (row := MOVEMENT_TABLE[movement]).least_mm
        and size >= limits.BELIEVED_ERRORS * motion.error_mm(row.region) / 2
    }
    best = max(scores, key=scores.__getitem__, default=None)
    if best == "smile_closed":
        parted = larger((left.lip_gap_mm, right.lip_gap_mm)) >= limits.TEETH_SHOW_MM
        return "smile_open" if parted else best
    if best == "snarl":
        wrinkled = larger((-left.brow_mm, -right.brow_mm)) >= limits.FORCED_MM / 2 or (
            larger((left.ala_mm, right.ala_mm)) >= lip_up / 2
        )
        return best if wrinkled else "upper_teeth"
    return best


def _credibility(movement: Movement, motion: Motion, asked: Movement | None) -> float:
    """How likely a movement is to be the intended one. Synkinesis is one-sided, so the more even of
    two movements scores higher."""
    effort = motion.effort_mm(movement)
    evenness = min(effort) / larger(effort)
    prompted = asked is not None and family(asked) == movement
    return (1 + prompted) * (1.0 if isnan(evenness) else 1 + min(max(2 * evenness, 0.0), 1.0))


def _spasm_like(motion: Motion) -> bool:
    """Whether a corner lifts with the eye above it and the eye leads. In a smile the mouth
    leads."""
    moving, still = sorted((motion.left, motion.right), key=lambda side: -side.mouth_mm)
    one_sided = still.mouth_mm < 0.25 * moving.mouth_mm and still.eye_mm < 0.35 * moving.eye_mm
    return one_sided and moving.eye_mm > 0.65 * moving.mouth_mm
