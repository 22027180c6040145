"""From one patient's faces to their measures."""

from math import isnan

from numpy.typing import NDArray

from hemiface.face.measures import asymmetry, error, quality
from hemiface.face.measures.head import eye_centres, level, locate
from hemiface.face.measures.proportions import MouthDepth, Stretch
from hemiface.face.measures.scale import IrisScale
from hemiface.face.measures.sides import measure_sides
from hemiface.face.measures.skin import with_skin
from hemiface.face.measures.values import Measures
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import row, rows
from hemiface.tracking.neutral import EYE_DISTANCE_MM

# Tracked eye corners slide when the lids close, so only eyes this open say where the eyes are.
_OPEN_MM = 5.0
_TRUST_OPEN_EYES = 0.7
# The eyes' place is averaged over about this many views.
_MEMORY = 600

_LIDS = rows("lid_upper", "lid_lower")
_CHIN, _PHILTRUM = row("chin"), row("lip_upper_middle")


class FaceMeasurer:
    """Measures faces, while learning where this patient's eyes sit and how far apart they are.

    The first face is measured by its own eyes and irises.
    """

    def __init__(self, eye_distance_mm: float | None = None) -> None:
        self._entered_mm = eye_distance_mm
        self._iris, self._depth, self._stretch = IrisScale(), MouthDepth(), Stretch()
        self._eyes: NDArray | None = None
        self._views = 0

    @property
    def learnt_scale_mm(self) -> float | None:
        """The distance between the eyes as the irises give it, once enough of them were seen."""
        return self._iris.eye_distance_mm if self._iris.sure and not self._stretch.found else None

    def learn_scale(self, face: Face | None) -> None:
        """Learns only the scale from a face, for one whose expression is not at rest."""
        if face is not None:
            head = locate(face)
            seen = quality.seen(head.points, quality.region_visibility(face.sight, head))
            front = level(seen, eye_centres(head.points))
            self._iris.learn(front, head.px_per_unit)

    def measure(self, face: Face | None, learn: bool = True) -> Measures:
        """With `learn` off, the face is measured against the earlier ones and changes nothing."""
        if face is None:
            return Measures()
        head = locate(face)
        sight = quality.region_visibility(face.sight, head)
        status = quality.overall(sight)
        if status != "ok":
            return Measures(status, sight, pose=head.pose)

        eyes, points = eye_centres(head.points), quality.seen(head.points, sight)
        front = level(points, self._place_eyes(points, eyes, learn))
        if learn:
            self._iris.learn(front, head.px_per_unit)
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
            error_mm=error.of_view(scale / head.px_per_unit, face.error_px, sight),
            philtrum_mm=float(front_mm[_PHILTRUM, 0]),
        )

    def _place_eyes(self, points: NDArray, seen: NDArray, learn: bool) -> NDArray:
        """Where the eyes' centres are: partly as seen now, and partly as they usually are."""
        gaps = [upper - lower for upper, lower in points[_LIDS, 1].tolist()]
        open_share = 0.0 if isnan(sum(gaps)) else min(max(min(gaps) / _OPEN_MM, 0.0), 1.0)
        usual = seen if self._eyes is None else self._eyes
        if learn and open_share == 1:
            self._views = min(self._views + 1, _MEMORY)
            usual = self._eyes = usual + (seen - usual) / self._views
        return usual + (seen - usual) * _TRUST_OPEN_EYES * open_share
