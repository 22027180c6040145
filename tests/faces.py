"""Faces made of points alone, for telling stories to the analysis without rendering."""

import numpy as np

from hemiface.tracking.face import CLEAR, Face
from hemiface.tracking.landmarks import MIDLINE, PAIRED, row, rows
from hemiface.tracking.neutral import NEUTRAL

PICTURE_PX = (1280, 720)
OPEN_MM = NEUTRAL[row("lid_upper", "left"), 1] - NEUTRAL[row("lid_lower", "left"), 1]


def _named(prefix):
    return rows(*(name for name in PAIRED if name.startswith(prefix)))


def shape(brow=(0, 0), eye=(0, 0), smile=(0, 0), out=(0, 0), up=(0, 0), lip=(0, 0), jaw=0.0):
    """The average face with (left, right) movements in mm: brow raised, eye narrowed, corner pulled
    as in a smile, corner moved out, corner moved up, upper lip raised; and the jaw dropped."""
    points = NEUTRAL.copy()
    for side, sign in enumerate((1, -1)):
        points[_named("brow")[side], 1] += brow[side]
        upper, lower = _named("lid_upper")[side], _named("lid_lower")[side][::-1]
        points[upper, 1] += (points[lower, 1] - points[upper, 1]) * min(eye[side] / OPEN_MM, 1)
        pull = np.array([sign * (0.64 * smile[side] + out[side]), 0.77 * smile[side] + up[side]])
        points[rows("corner")[side], :2] += pull
        points[_named("lip")[side], :2] += 0.35 * pull
        points[[*_named("lip_upper")[side], *rows("ala")[side]], 1] += lip[side]
    lower_lip = [*_named("lip_lower").ravel(), *(row(n) for n in MIDLINE if "lower" in n)]
    points[[*lower_lip, row("chin")], 1] -= jaw
    points[rows("lip_lower_lateral", "lip_lower_inner_lateral"), 1] += 0.4 * jaw
    return points


def film(points, yaw=0.0, pitch=0.0, roll=0.0, distance_mm=600.0, sight=CLEAR, rng=None):
    """The face as a perfect tracker would see it, with a little noise if `rng` is given."""
    (cy, cp, cr), (sy, sp, sr) = (f(np.radians([yaw, pitch, roll])) for f in (np.cos, np.sin))
    turn = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    nod = np.array([[1, 0, 0], [0, cp, sp], [0, -sp, cp]])
    tilt = np.array([[cr, sr, 0], [-sr, cr, 0], [0, 0, 1]])
    view = points @ (tilt @ turn @ nod).T
    if rng is not None:
        view = view + rng.normal(0, 0.06, view.shape)
    view[:, :2] /= 1 - view[:, 2:] / distance_mm
    pixels = view * (1065 / distance_mm) * (1, -1, -1) + (640, 320, 0)
    return Face(pixels.astype(np.float32), PICTURE_PX, sight)


def story(*beats, fps=30.0, ramp_s=0.15, seed=0):
    """(t_s, face) for beats of (seconds, arguments of `shape` and `film`); None is no face."""
    rng = np.random.default_rng(seed)
    start_s, frame, before = 0.0, 0, None
    for seconds, arguments in beats:
        filming = {k: v for k, v in (arguments or {}).items() if k not in _SHAPE_ARGUMENTS}
        target = shape(**{k: v for k, v in (arguments or {}).items() if k in _SHAPE_ARGUMENTS})
        before = target if before is None else before
        while (t_s := frame / fps) < start_s + seconds:
            share = min((t_s - start_s + 1 / fps) / min(ramp_s, seconds / 2), 1.0)
            points = before + (target - before) * share
            yield t_s, None if arguments is None else film(points, rng=rng, **filming)
            frame += 1
        start_s, before = start_s + seconds, target


_SHAPE_ARGUMENTS = ("brow", "eye", "smile", "out", "up", "lip", "jaw")
