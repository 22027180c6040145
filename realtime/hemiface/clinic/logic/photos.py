"""What is known of each photo without its pixels: its points, and what someone has corrected."""

import dataclasses
from collections.abc import Mapping, Sequence
from datetime import datetime
from math import isnan, nan

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace
from numpy.typing import NDArray

from hemiface.clinic.logic.series import measure_series
from hemiface.face.measures.head import eye_centres, locate
from hemiface.face.measures.sides import measure_sides
from hemiface.face.measures.values import Measures, SideMeasures
from hemiface.tracking.face import CLEAR, MAP_SHAPE, Face, Skin, Visibility
from hemiface.tracking.landmarks import MIRROR, NAMES, PAIRED, completed, row
from hemiface.tracking.neutral import EYE_DISTANCE_MM, NEUTRAL
from hemiface.vocabulary import REGIONS, SIDES, Movement, Region

Point = tuple[float, float]

# What can be dragged. The other points lie over bone, and make the head's own frame.
MOVABLE = (
    *(f"{name}_{side}" for side in SIDES for name in PAIRED[: PAIRED.index("forehead")]),
    *(name for name in NAMES if name.startswith("lip") and name.endswith("middle")),
)
MOST_MIDLINE_MM = 20.0
_MIDLINE_ENDS = [row("forehead_top"), row("chin")]
# If someone has placed these points by hand, the region counts as seen, whatever the tracker found.
_DECIDING: dict[Region, tuple[str, ...]] = {
    "brow": ("brow",),
    "eye": ("lid_upper", "lid_lower"),
    "mouth": ("corner",),
}


class Shot(Struct, frozen=True, kw_only=True):
    """Places are in the whole picture's pixels, upright and unmirrored. Arrays are as in `Face`."""

    name: str  # of its file
    digest: str = ""  # of its file, by which it is found again; empty for a video's frame
    pose: Movement | None = None  # None if the photo is not used
    guessed: bool = False  # the pose was guessed from the face
    taken_at: datetime | None = None  # by the camera's clock
    picture_px: tuple[int, int]
    focal_px: float | None = None
    box: tuple[int, int, int, int]  # left, top, right and bottom of the part that is shown
    points: bytes = b""  # none if no face was found
    sight: Visibility = CLEAR
    error_px: bytes = b""
    folds: bytes = b""
    spots_mm: bytes = b""
    moved: bytes = b""
    skin_against: str = ""  # the digest of the resting photo that those two were read against
    mirrored: bool = False  # its file is a mirror image
    opposed: bool = False  # its skin shows that it is mirrored against the other photos
    faces: int = 1  # these two are as in `Face`
    number: int = 1
    placed: dict[str, Point] = {}
    # How far the midline was moved toward the left, at the forehead and at the chin, in the
    # millimetres of the average face.
    midline_mm: Point | None = None

    @property
    def manual(self) -> bool:
        return bool(self.placed or self.midline_mm)

    def shows(self, place: Point) -> bool:
        left, top, right, bottom = self.box
        return left <= place[0] <= right and top <= place[1] <= bottom

    @property
    def tracked(self) -> Face | None:
        if not self.points:
            return None
        error_px = completed(_array(self.error_px, -1)) if self.error_px else None
        skin = Skin(_array(self.folds, 2, -1)) if self.folds else None
        if skin and self.moved:
            cells = np.frombuffer(self.moved, np.uint8).reshape(MAP_SHAPE)
            skin = Skin(skin.folds, _array(self.spots_mm, 2, 2, 3), cells)
        points, focal_px = completed(_array(self.points, -1, 3)), self.focal_px or nan
        return Face(points, self.picture_px, self.sight, error_px, skin, focal_px=focal_px)

    @property
    def face(self) -> Face | None:
        """With the corrections."""
        if (face := self.tracked) is None or not self.placed:
            return face
        for name, place in self.placed.items():
            face.points[NAMES.index(name), :2] = place
            if face.error_px is not None:
                face.error_px[NAMES.index(name)] = 0
        left, right = (
            tuple(
                "ok" if all(f"{name}_{side}" in self.placed for name in _DECIDING[r]) else status
                for r, status in zip(REGIONS, seen, strict=True)
            )
            for side, seen in zip(SIDES, face.sight, strict=True)
        )
        return dataclasses.replace(face, sight=(left, right))


class Photo(Struct, frozen=True):
    shot: Shot
    jpeg: bytes = b""  # of the shot's box, the same way round as its file; none if it is not kept


def with_face(shot: Shot, face: Face | None) -> Shot:
    if face is None:
        return shot
    shot = replace(shot, points=_bytes(face.points), sight=face.sight)
    shot = replace(shot, focal_px=None if isnan(face.focal_px) else face.focal_px)
    shot = replace(shot, error_px=b"" if face.error_px is None else _bytes(face.error_px))
    if skin := face.skin:
        moved = skin.moved.tobytes()
        shot = replace(shot, folds=_bytes(skin.folds), spots_mm=_bytes(skin.spots_mm), moved=moved)
    return shot


def flipped(shot: Shot) -> Shot:
    """As if it had been found to be a mirror image, or not to be one after all."""
    width, (left, top, right, bottom) = shot.picture_px[0], shot.box
    if face := shot.tracked:
        shot = with_face(shot, face.mirror_image())
    placed = {NAMES[MIRROR[NAMES.index(n)]]: (width - x, y) for n, (x, y) in shot.placed.items()}
    return replace(
        shot,
        box=(width - right, top, width - left, bottom),
        mirrored=not shot.mirrored,
        opposed=not shot.opposed,
        placed=placed,
        midline_mm=shot.midline_mm and (-shot.midline_mm[0], -shot.midline_mm[1]),
    )


def with_point(shot: Shot, name: str, place: Point) -> Shot:
    """An iris's centre takes its rim along."""
    face = shot.face
    assert face is not None
    shift = np.subtract(place, face.points[NAMES.index(name), :2])
    part, _, side = name.rpartition("_")
    names = [name, *([f"iris_outer_{side}", f"iris_inner_{side}"] if part == "iris" else [])]
    places = (face.points[[NAMES.index(each) for each in names], :2] + shift).tolist()
    moved = {each: (x, y) for each, (x, y) in zip(names, places, strict=True)}
    return replace(shot, placed={**shot.placed, **moved})


def with_pose(shots: Sequence[Shot], number: int, pose: Movement | None) -> list[Shot]:
    """The photo that had that pose takes this one's in exchange."""
    old = shots[number].pose
    changed = [replace(shot, pose=old) if pose and shot.pose == pose else shot for shot in shots]
    changed[number] = replace(shots[number], pose=pose, guessed=False)
    return changed


def posed(shots: Sequence[Shot]) -> dict[Movement, Shot]:
    return {shot.pose: shot for shot in shots if shot.pose}


def opposed(shots: Sequence[Shot]) -> list[Shot]:
    """Those that are mirrored against the resting photo."""
    used = posed(shots)
    rest = used.get("rest")
    return [shot for shot in used.values() if rest and shot.opposed != rest.opposed]


def midline_of(shot: Shot, shots: Sequence[Shot]) -> Point:
    """A photo whose midline was not moved uses the resting photo's, or the move would read as
    movement."""
    rest = posed(shots).get("rest")
    return shot.midline_mm or (rest and rest.midline_mm) or (0.0, 0.0)


def midline_px(face: Face) -> tuple[NDArray, NDArray]:
    """The unmoved midline's two ends in the picture, and one millimetre toward the left there."""
    head = locate(face)
    left, right = eye_centres(face.points)
    step = (left - right) / EYE_DISTANCE_MM
    off_mm = head.points[_MIDLINE_ENDS, :1]
    return face.points[_MIDLINE_ENDS, :2] - off_mm * step, step


def skin_is_read(shot: Shot, rest: Shot | None) -> bool:
    """Whether its map is that of the movement from this resting photo."""
    same = rest is not None and rest.digest == shot.skin_against and rest.opposed == shot.opposed
    return bool(shot.moved) and same


def measure_shots(shots: Sequence[Shot], eye_distance_mm: float | None) -> dict[Movement, Measures]:
    used = posed(shots)
    faces = {pose: shot.face for pose, shot in used.items()}
    for pose, face in faces.items():
        if face and face.skin and not skin_is_read(used[pose], used.get("rest")):
            faces[pose] = dataclasses.replace(face, skin=Skin(face.skin.folds))
    return {
        pose: _about_midline(measures, faces[pose], midline_of(used[pose], shots))
        for pose, measures in measure_series(faces, eye_distance_mm).items()
    }


def _about_midline(measures: Measures, face: Face | None, moved_mm: Point) -> Measures:
    """Adds the difference that another midline makes. Heights are at right angles to it."""
    if face is None or moved_mm == (0.0, 0.0) or measures.status != "ok":
        return measures
    front = locate(face).points
    top, bottom = NEUTRAL[_MIDLINE_ENDS, 1]
    slope = (moved_mm[0] - moved_mm[1]) / (top - bottom)
    turn = np.array([[1, slope], [-slope, 1]]) / np.hypot(1, slope)
    turned = (front - (moved_mm[0] - slope * top, 0)) @ turn
    old, new = (each * measures.eye_distance_mm / EYE_DISTANCE_MM for each in (front, turned))
    left, right = (
        SideMeasures(*map(_shifted, *map(astuple, sides)))
        for sides in zip(
            (measures.left, measures.right), *map(measure_sides, (old, new)), strict=True
        )
    )
    philtrum_mm = measures.philtrum_mm + float((new - old)[row("lip_upper_middle"), 0])
    return replace(measures, left=left, right=right, philtrum_mm=philtrum_mm)


def _shifted(value: float, old: float, new: float) -> float:
    return value if isnan(old + new) else value + new - old


def faces_of(shots: Sequence[Shot]) -> Mapping[Movement, Face | None]:
    return {pose: shot.face for pose, shot in posed(shots).items()}


def _bytes(values: NDArray) -> bytes:
    return np.asarray(values, "<f4").tobytes()


def _array(content: bytes, *shape: int) -> NDArray[np.float32]:
    return np.frombuffer(content, "<f4").astype(np.float32).reshape(shape)
