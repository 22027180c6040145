"""Telling the poses from the faces, for photos whose names say nothing."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from hemiface.clinic.logic.series import Faces, measure_series
from hemiface.face.account.recognise import lone_poses, recognise
from hemiface.face.account.rest import resting_photo
from hemiface.face.account.takes import awake, performed
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.motion import Motion, motion
from hemiface.face.tables.movements import family
from hemiface.tracking.face import Face
from hemiface.vocabulary import Movement, larger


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
    poses, kinds = ({}, 0) if rest is None else _from_rest(faces, rest)
    if kinds >= 3:
        return poses
    # With fewer kinds of movement any photo might be the resting one. It must look like one, and
    # be the only one from which every other is a movement.
    alone = [lone_poses([FaceMeasurer().measure(face)])[0] for face in faces]
    tried = [_from_rest(faces, n)[0] for n, pose in enumerate(alone) if pose == "rest"]
    whole = [poses for poses in tried if len(poses) == sum(map(bool, alone)) > 1]
    return whole[0] if len(whole) == 1 else {}


def _from_rest(faces: Sequence[Face | None], rest: int) -> tuple[dict[Movement, int], int]:
    """Also how many kinds of movement they show."""
    measurer = FaceMeasurer()
    resting = measurer.measure(faces[rest])
    motions = [motion(measurer.measure(face, learn=False), resting) for face in faces]
    shown: dict[Movement, dict[int, Movement]] = defaultdict(dict)
    for number, moved in enumerate(motions):
        if number != rest and (movement := recognise(moved)) and movement != "grimace":
            shown[family(movement)][number] = movement

    poses: dict[Movement, int] = {"rest": rest}
    for kin, photos in shown.items():
        if kin in _PAIRS and len(photos) > 1:
            lesser, greater, degree = _PAIRS[kin]
            ordered = sorted(photos, key=lambda number: degree(motions[number]))
            poses[lesser], poses[greater] = ordered[0], ordered[-1]
        else:
            fullest = max(photos, key=lambda number: larger(motions[number].effort_mm(kin)))
            poses[photos[fullest] if kin in _PAIRS else kin] = fullest
    return poses, len(shown)


def misnamed(faces: Faces) -> list[Movement]:
    """The poses whose photos lack that movement, and plainly show another."""
    series = measure_series(faces)
    found: list[Movement] = []
    for pose, measures in series.items() if "rest" in series else ():
        moved = motion(measures, series["rest"])
        shown = recognise(moved)
        if pose == "rest" or shown is None or shown == "grimace":
            continue
        if family(shown) != family(pose) and not performed(pose, moved):
            found.append(pose)
    return found


def _most_restful(faces: Sequence[Face | None]) -> int | None:
    measurer = FaceMeasurer()
    for face in faces:
        if awake(FaceMeasurer().measure(face)):
            measurer.measure(face)
    return resting_photo([measurer.measure(face, learn=False) for face in faces])
