"""Photos as sittings: each one's points and picture, and which pose it shows."""

import dataclasses
import hashlib
import io
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from msgspec.structs import replace
from PIL import Image

from hemiface.clinic.logic.from_photos import mirrored_apart
from hemiface.clinic.logic.names import poses_named, poses_spelt
from hemiface.clinic.logic.photos import Photo, Shot, with_face
from hemiface.clinic.logic.record import POSE_NAMES
from hemiface.clinic.logic.sorting import misnamed, sort_poses
from hemiface.errors import HemifaceError, no_such_face, printable, unreadable
from hemiface.face.account.recognise import lone_poses
from hemiface.face.analysis import panels
from hemiface.face.analysis.mirroring import SkinCrop, skin_crop
from hemiface.face.grading.mosaic import MosaicTile, tile
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.tables.movements import family
from hemiface.live.capture.folders import counts_as_photo, media_in
from hemiface.live.capture.photo import focal_px, read_photo
from hemiface.live.processes.child import usable_cores
from hemiface.tracking.face import Face, Picture
from hemiface.tracking.skin import SidePictures, halves
from hemiface.vocabulary import Movement

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core

DatedPhotos = dict[Path, datetime | None]  # one sitting's photos, each with its own date

MOST_PHOTOS = 60  # a sitting has nine, and a few retakes
_LEAST_MISNAMED = 2  # one may be a patient who did something else
_LEAST_TOLD_SHARE = 0.55  # of a sheet's panels, each as a pose of its own
_MARGIN = 0.95  # from the face's middle to the picture's edge, in the face's own size
_MOST_SEARCHED = 2000
_LONGEST_PX = 1400  # five or more to a millimetre, for placing a point
DISAGREE = "The photos' names or numbers disagree with their poses."


@dataclass
class PhotoSeries:
    """One sitting's photos."""

    paths: list[Path] = field(default_factory=list)  # one for each of `photos`
    photos: list[Photo] = field(default_factory=list)
    tiles: dict[Movement, MosaicTile] = field(default_factory=dict)
    misnamed: bool = False
    errors: list[str] = field(default_factory=list)  # of files that could not be read
    most_faces: int = 0  # in one picture
    # Faces that could each be the patient's, by their numbers. Only if pictures are wanted.
    candidates: list[Photo] = field(default_factory=list)

    @property
    def shots(self) -> list[Shot]:
        return [photo.shot for photo in self.photos]


@dataclass(frozen=True)
class _Tracked:
    photo: Photo
    face: Face | None
    skin: SkinCrop | None
    halves: SidePictures | None
    tile: MosaicTile | None


@dataclass(frozen=True)
class PhotoTracker:
    """Holds at most two whole pictures at a time."""

    core: "Core"
    mirrored: bool = False
    pictures: bool = False  # whether each photo's picture is wanted
    tiles: bool = False

    def series(self, sitting: DatedPhotos, step: Callable[[], None] = lambda: None) -> PhotoSeries:
        """Poses come from the files' names, unless the names give none or the faces contradict
        them."""
        paths, series, seen = list(sitting), PhotoSeries(), list[tuple[Path, _Tracked]]()
        if len(paths) > MOST_PHOTOS:
            raise HemifaceError(
                f"{printable(paths[0].absolute().parent)} holds over {MOST_PHOTOS} photos of "
                "one sitting: put each examination in a folder of its own."
            )
        named = _by_name(paths)
        pool = ThreadPoolExecutor(min(usable_cores(), 2) if self.core.device == "cpu" else 1)
        with ExitStack() as stack:
            stack.callback(pool.shutdown, cancel_futures=True)
            jobs = [pool.submit(self._read, p, sitting[p], p not in named.values()) for p in paths]
            for path, job in zip(paths, jobs, strict=True):
                step()
                try:
                    own, faces, candidates = job.result()
                except HemifaceError as error:
                    series.errors.append(str(error))
                    continue
                seen += ((path, each) for each in own)
                series.most_faces = max(series.most_faces, faces)
                series.candidates = max(series.candidates, candidates, key=len)
        choice = self.core.settings.face
        if choice and series.most_faces and choice > series.most_faces:
            where = paths[0] if len(paths) == 1 else paths[0].absolute().parent
            raise no_such_face(printable(where.name), choice, series.most_faces)
        series.paths = [path for path, _ in seen]
        tracked = [each for _, each in seen]
        poses = {pose: series.paths.index(p) for pose, p in named.items() if p in series.paths}
        wrong = misnamed({pose: tracked[number].face for pose, number in poses.items()})
        series.misnamed = len(wrong) >= _LEAST_MISNAMED
        if guessed := series.misnamed or not named:
            poses = sort_poses([each.face for each in tracked]) if tracked[1:] else {}
        posed = self._with_skin({pose: tracked[n] for pose, n in poses.items()}, guessed)
        shots = {number: posed[pose] for pose, number in poses.items()}
        series.photos = [
            replace(each.photo, shot=shots.get(number, each.photo.shot))
            for number, each in enumerate(tracked)
        ]
        tiles = {pose: tracked[number].tile for pose, number in poses.items()}
        series.tiles = {pose: each for pose, each in tiles.items() if each is not None}
        return series

    def frames(self, pictures: Mapping[Movement, Picture]) -> list[Photo]:
        """A video's, at the peak of each pose."""
        seen = {m: self._seen(each, self.patient(each), m) for m, each in pictures.items()}
        shots = self._with_skin(seen, guessed=False)
        return [replace(seen[pose].photo, shot=shot) for pose, shot in shots.items()]

    def patient(self, picture: Picture) -> Face | None:
        """The face that was chosen, or else the largest."""
        if choice := self.core.settings.face:
            return panels.patient_among(self.everyone(picture), choice)
        return self.core.tracker.photo(picture)

    def everyone(self, picture: Picture) -> list[Face]:
        self.core.tracker.mirrored = self.mirrored
        return self.core.tracker.everyone(picture)

    def _read(
        self, path: Path, taken_at: datetime | None, sheet: bool
    ) -> tuple[list[_Tracked], int, list[Photo]]:
        """The patient's face or, if it may be a `sheet` of poses and is one, each panel's. With it
        come the count of faces, and the `PhotoSeries.candidates`."""
        picture, name = read_photo(path, self.mirrored), printable(path.name)
        faces, choice = self.everyone(picture), self.core.settings.face
        known: dict[str, object] = {"digest": digest(path), "taken_at": taken_at}
        shown = panels.panels(picture, faces, self.mirrored) if sheet and not choice else []
        # Panels that all show one pose are a before-and-after picture, or a caller beside their own
        # inset.
        if shown and len(sort_poses(shown)) >= _LEAST_TOLD_SHARE * len(shown):
            own = [self._seen(picture, f, f"{name} #{n}", **known) for n, f in enumerate(shown, 1)]
            return own, len(faces), []
        candidates = []
        if (face := panels.patient_among(faces, choice)) and face.faces > 1:
            known |= {"faces": face.faces, "number": face.number}
            if self.pictures:
                candidates = [cut_out(picture, f, name, self.mirrored) for f in faces]
        face = face and dataclasses.replace(face, focal_px=focal_px(path, picture))
        return [self._seen(picture, face, name, **known)], len(faces), candidates

    def _seen(self, picture: Picture, face: Face | None, name: str, **known: object) -> _Tracked:
        photo = cut_out(picture, face, name, self.mirrored, self.pictures)
        photo = replace(photo, shot=replace(photo.shot, **known))
        if face is None:
            return _Tracked(photo, None, None, None, None)
        small = tile(picture, face) if self.tiles else None
        return _Tracked(photo, face, skin_crop(picture, face), halves(picture, face), small)

    def _with_skin(self, seen: Mapping[Movement, _Tracked], guessed: bool) -> dict[Movement, Shot]:
        faces = self.core.skin.reader.series(
            {m: (t.face, t.halves) for m, t in seen.items() if t.face and t.halves is not None}
        )
        apart = mirrored_apart({m: each.skin for m, each in seen.items() if each.skin is not None})
        against = seen["rest"].photo.shot.digest if "rest" in faces else "none"
        return {
            pose: replace(
                with_face(each.photo.shot, faces.get(pose)),
                pose=pose,
                guessed=guessed,
                opposed=pose in apart,
                skin_against=against,
            )
            for pose, each in seen.items()
        }


def _by_name(paths: Sequence[Path]) -> dict[Movement, Path]:
    """Empty if no name stands for a pose. A number in a single photo's name stands for none."""
    told, poses = poses_named if len(paths) > 1 else poses_spelt, dict[Movement, Path]()
    for path, pose in zip(paths, told([path.stem for path in paths]), strict=True):
        if pose in poses:
            raise HemifaceError(
                f"The pose {pose} ({POSE_NAMES[pose]}) is doubled in {printable(path.parent)}, by "
                f"{printable(poses[pose].name)} and {printable(path.name)}: keep one of them."
            )
        if pose:
            poses[pose] = path
    return poses


def guess_lone_poses(course: Sequence[PhotoSeries]) -> None:
    """For sittings in which no pose was found, and every photo shows the same: the last is used."""
    untold = [each for each in course if not any(shot.pose for shot in each.shots)]
    guessed = iter(
        lone_poses([FaceMeasurer().measure(s.face) for each in untold for s in each.shots])
    )
    for series in untold:
        poses = {n: pose for n in range(len(series.photos)) if (pose := next(guessed))}
        if len({family(pose) for pose in poses.values()}) == 1 and not series.misnamed:
            last = max(poses)
            shot = replace(series.shots[last], pose=poses[last], guessed=True)
            series.photos[last] = replace(series.photos[last], shot=shot)


def one_scale(course: Sequence[PhotoSeries]) -> float | None:
    """The distance between the eyes, from all their irises together."""
    measurer, measured_mm = FaceMeasurer(), float("nan")
    faces = [face for each in course for shot in each.shots if shot.pose and (face := shot.face)]
    for face in faces:
        measurer.learn_scale(face)
    for face in faces:
        if np.isfinite(measured_mm := measurer.measure(face, learn=False).eye_distance_mm):
            return round(float(measured_mm), 2)
    return None


def cut_out(
    picture: Picture, face: Face | None, name: str, mirrored: bool = False, pixels: bool = True
) -> Photo:
    """Crops the head, and drops the file's metadata, such as where it was taken."""
    height, width = picture.shape[:2]
    box = 0, 0, width, height
    if face:
        low, high = face.points[:, :2].min(axis=0), face.points[:, :2].max(axis=0)
        reach = _MARGIN * (high - low).max() * np.array([[-1], [1]])
        ends = np.clip((low + high) / 2 + reach, 0, (width, height)).astype(int)
        (left, top), (right, bottom) = ends.tolist()
        box = (left, top, right, bottom) if right > left and bottom > top else box
    shot = Shot(name=name, picture_px=(width, height), box=box, mirrored=mirrored)
    return Photo(with_face(shot, face), jpeg_of(picture, shot) if pixels else b"")


def jpeg_of(picture: Picture, shot: Shot) -> bytes:
    left, top, right, bottom = shot.box
    part = picture[top:bottom, left:right]
    if (share := _LONGEST_PX / max(part.shape)) < 1:
        size_px = [max(1, round(share * n)) for n in part.shape[1::-1]]
        part = np.asarray(cv2.resize(part, size_px, interpolation=cv2.INTER_AREA), np.uint8)
    content = io.BytesIO()
    Image.fromarray(part[:, :: -1 if shot.mirrored else 1, ::-1]).save(content, "JPEG", quality=92)
    return content.getvalue()


def found_again(photos: Sequence[Photo], folder: Path) -> list[Photo]:
    """Restores pictures that were not kept, from the identical files in a folder."""
    wanted = {photo.shot.digest for photo in photos if not photo.jpeg}
    held = filter(counts_as_photo, islice(media_in(folder), _MOST_SEARCHED))
    paths = {own: path for path in held if (own := digest(path)) in wanted}
    return [
        Photo(shot, jpeg_of(read_photo(paths[shot.digest], shot.mirrored), shot))
        if (shot := photo.shot).digest in paths
        else photo
        for photo in photos
    ]


def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except OSError as error:
        raise unreadable(path, error) from None
