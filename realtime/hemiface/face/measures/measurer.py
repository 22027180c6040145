"""From one patient's faces to their measures."""

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures import asymmetry, error, quality
from hemiface.face.measures.head import Skull, locate
from hemiface.face.measures.parallax import Parallax
from hemiface.face.measures.scale import IrisScale, MouthDepth, Stretch
from hemiface.face.measures.sides import measure_sides
from hemiface.face.measures.skin import with_skin
from hemiface.face.measures.values import Measures
from hemiface.tracking.face import Face, Visibility
from hemiface.tracking.landmarks import row, rows
from hemiface.tracking.neutral import EYE_DISTANCE_MM

# Tracked eye corners slide when the lids close, so only eyes this open say where the eyes are.
# Footage: those of a shut or covered eye are best given this share of their say.
_OPEN_MM, _SHUT_TRUST = 5.0, 0.06

_LIDS = rows("lid_upper", "lid_lower")
_CHIN, _PHILTRUM = row("chin"), row("lip_upper_middle")


class FaceMeasurer:
    """One patient's measurer, which learns their skull, their scale and the lens as it goes.

    The first face is measured by its own eyes and irises.
    """

    def __init__(self, eye_distance_mm: float | None = None) -> None:
        self._entered_mm = eye_distance_mm
        self._iris, self._depth, self._stretch = IrisScale(), MouthDepth(), Stretch()
        self._skull, self.parallax = Skull(), Parallax()

    @property
    def learnt_scale_mm(self) -> float | None:
        """The distance between the eyes as the irises give it, once enough of them were seen."""
        return self._iris.eye_distance_mm if self._iris.sure and not self._stretch.found else None

    def learn_scale(self, face: Face | None) -> None:
        """Learns only the scale from a face, for one whose expression is not at rest."""
        if face is not None:
            head = locate(face)
            seen = quality.seen(head.points, quality.region_visibility(face.sight, head))
            self._iris.learn(seen, head.px_per_unit, face.error_px is not None)

    def measure(self, face: Face | None, learn: bool = True, t_s: float | None = None) -> Measures:
        """With `learn` off, the face is measured against the earlier ones and changes nothing.
        `t_s` is given for the frames of a video."""
        if face is None:
            return Measures()
        head = locate(face, video=t_s is not None)
        sight = quality.region_visibility(face.sight, head, photo=t_s is None)
        status = quality.overall(sight)
        if status != "ok":
            return Measures(status, sight, pose=head.pose)

        front = quality.seen(self._aligned(face, head.points, sight, learn), sight)
        if learn and t_s is not None:
            self.parallax.learn(front, face, head, t_s)
        lens_mm = self.parallax.allow_for(front, face, head)
        if learn:
            self._iris.learn(front, head.px_per_unit, face.error_px is not None)
            self._depth.learn(front, head.pose)
            self._stretch.learn(front, head.pose)
        if self._stretch.found:
            return Measures("stretched", (("stretched",) * 3,) * 2, pose=head.pose)
        self._depth.allow_for(front, head.pose)
        eye_distance_mm = self._entered_mm or self._iris.eye_distance_mm
        scale = eye_distance_mm / EYE_DISTANCE_MM
        front_mm = front * scale
        left, right = measure_sides(front_mm)
        if face.skin:
            left, right = with_skin((left, right), face.skin, sight, scale)
        errors, lasting = error.of_view(
            (left, right), scale / head.px_per_unit, face.error_px, sight, lens_mm, t_s is None
        )
        return Measures(
            status=status,
            sight=sight,
            index=asymmetry.published(quality.seen(face.points.astype(float), sight)),
            corrected=asymmetry.corrected(front),
            pose=head.pose,
            left=left,
            right=right,
            chin_mm=float(front_mm[_CHIN, 1]),
            eye_distance_mm=eye_distance_mm,
            error_mm=errors,
            lasting_brow_mm=lasting[0],
            lasting_eye_mm=lasting[1],
            lasting_mouth_mm=lasting[2],
            philtrum_mm=float(front_mm[_PHILTRUM, 0]),
        )

    def _aligned(self, face: Face, points: NDArray, sight: Visibility, learn: bool) -> NDArray:
        gaps_mm = [upper - lower for upper, lower in points[_LIDS, 1].tolist()]
        seen = [side[1] == "ok" for side in sight]
        # Other trackers' layouts have too few bony points to stand in for a shut eye.
        trusts = tuple(
            _trust(gap_mm if face.error_px is not None else _OPEN_MM) if ok else _SHUT_TRUST
            for gap_mm, ok in zip(gaps_mm, seen, strict=True)
        )
        learn = learn and all(seen) and min(gaps_mm) >= _OPEN_MM
        return self._skull.align(np.ascontiguousarray(points), trusts, learn)


def _trust(gap_mm: float) -> float:
    return min(max(gap_mm / _OPEN_MM, 0.0) ** 3 + _SHUT_TRUST, 1.0)
