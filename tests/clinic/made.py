"""Examinations made of points alone."""

from datetime import UTC, datetime

from hemiface.clinic.logic.record import Examination, graded
from hemiface.clinic.logic.series import measure_series
from hemiface.face.account.takes import Take
from hemiface.face.grading.classifier import default_model
from hemiface.face.grading.mosaic import POSES
from hemiface.tracking.landmarks import rows
from tests.faces import OPEN_MM, film, shape

COVERED_MOUTH = (("ok", "ok", "covered"),) * 2


def poses(left=1.0, right=1.0, synkinesis_mm=0.0, **regions):
    """Arguments of `shape` for each pose. `regions` set the left brow, eye or mouth apart."""
    brow, eye, mouth = ((regions.get(name, left), right) for name in ("brow", "eye", "mouth"))

    def by(shares, size_mm):
        return tuple(share * size_mm for share in shares)

    def shut(needed):
        return tuple(OPEN_MM * min(1, 0.42 + 0.58 * share / needed) for share in eye)

    drag_mm = 4 * (mouth[0] - mouth[1])
    dragged = (min(drag_mm, 0), min(-drag_mm, 0))
    return {
        "rest": {},
        "brow_raise": {"brow": by(brow, 10), "up": (synkinesis_mm, 0)},
        "smile_closed": {"smile": by(mouth, 8), "out": dragged},
        "smile_open": {"smile": by(mouth, 11), "out": dragged, "jaw": 6},
        "pucker": {"out": by(mouth, -6), "eye": (synkinesis_mm, 0)},
        "eyes_gentle": {"eye": shut(0.75)},
        "eyes_tight": {"eye": shut(0.5), "brow": by(brow, -4), "smile": by(mouth, 2)},
        "snarl": {"lip": by(mouth, 4.5), "brow": by(brow, -2)},
        "lower_lip": {"lower": by(mouth, 5)},
    }


def face(arguments, **filming):
    points = shape(**{name: value for name, value in arguments.items() if name != "lower"})
    lip = rows("lip_lower", "lip_lower_outer", "lip_lower_inner")
    for side, size_mm in enumerate(arguments.get("lower", (0, 0))):
        points[lip[side], 1] -= size_mm
    return film(points, **filming)


def examination(
    shapes=None, without=(), covered=(), sight=COVERED_MOUTH, eye_distance_mm=None, **fields
):
    faces = {
        pose: face(arguments, **({"sight": sight} if pose in covered else {}))
        for pose, arguments in (shapes or poses()).items()
        if pose not in without
    }
    takes = tuple(
        Take.still(pose, seen) for pose, seen in measure_series(faces, eye_distance_mm).items()
    )
    fields = {"taken_at": datetime(2025, 3, 14, 9, 30, tzinfo=UTC), **fields}
    return graded(Examination(asked=POSES, takes=takes, **fields), default_model())
