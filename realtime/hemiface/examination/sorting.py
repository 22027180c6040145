"""Telling the poses from the faces, for photos whose names say nothing."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from hemiface.events.movements import family
from hemiface.events.recognise import effort_mm, larger, recognise
from hemiface.examination.takes import AWAKE_MM
from hemiface.measures.averaging import columns, to_row
from hemiface.measures.gauge import Gauge
from hemiface.measures.motion import Motion, motion
from hemiface.tracking.face import Face
from hemiface.vocabulary import Movement

_COMPARED = columns(
    "brow_mm", "fissure_mm", "corner_mm", "corner_out_mm", "upper_lip_mm", "lower_lip_mm"
).ravel()


def _lips_parted_mm(moved: Motion) -> float:
    return larger((moved.left.lip_gap_mm, moved.right.lip_gap_mm))


def _force_mm(moved: Motion) -> float:
    """A forced closure pulls the brows down and the cheeks up."""
    return float(
        np.nansum([s.upper_lip_mm + s.mouth_mm - s.brow_mm for s in (moved.left, moved.right)])
    )


# Poses that differ only in degree: the lesser, the greater, and what orders them.
_PAIRS: dict[Movement, tuple[Movement, Movement, Callable[[Motion], float]]] = {
    "smile_closed": ("smile_closed", "smile_open", _lips_parted_mm),
    "eyes_gentle": ("eyes_gentle", "eyes_tight", _force_mm),
}


def sort_poses(faces: Sequence[Face | None]) -> dict[Movement, int]:
    """Which of one sitting's photos shows each pose. Empty if the poses cannot be told.

    A pose that no photo clearly shows is left out, and so is a photo that shows none.
    """
    rest = _most_restful(faces)
    if rest is None:
        return {}
    gauge = Gauge()
    resting = gauge.measure(faces[rest])
    motions = [motion(gauge.measure(face, learn=False), resting) for face in faces]
    shown: dict[Movement, dict[int, Movement]] = defaultdict(dict)
    for number, moved in enumerate(motions):
        if number != rest and (movement := recognise(moved)):
            shown[family(movement)][number] = movement

    poses: dict[Movement, int] = {"rest": rest}
    for kin, photos in shown.items():
        if kin in _PAIRS and len(photos) > 1:
            lesser, greater, degree = _PAIRS[kin]
            ordered = sorted(photos, key=lambda number: degree(motions[number]))
            poses[lesser], poses[greater] = ordered[0], ordered[-1]
        else:
            fullest = max(photos, key=lambda number: larger(effort_mm(kin, motions[number])))
            poses[photos[fullest] if kin in _PAIRS else kin] = fullest
    # With fewer kinds of movement than this, any of the photos might be the resting one.
    return poses if len(shown) >= 3 else {}


def _most_restful(faces: Sequence[Face | None]) -> int | None:
    """Each pose moves its own part of the face, so rest is the photo nearest to all the others."""
    alone = [Gauge().measure(face) for face in faces]
    awake = [
        n for n, m in enumerate(alone) if min(m.left.fissure_mm, m.right.fissure_mm) >= AWAKE_MM
    ]
    if not awake:
        return None
    gauge = Gauge()
    for number in awake:
        gauge.measure(faces[number])
    rows = np.array([to_row(gauge.measure(face, learn=False)) for face in faces])[:, _COMPARED]
    return min(awake, key=lambda number: np.nansum(np.abs(rows - rows[number])))
