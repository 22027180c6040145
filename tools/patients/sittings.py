"""Made patients who are examined, show synkinesis, or practise."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hemiface.vocabulary import SIDES, Movement, Side
from tools.paths import DATA, cache_dir
from tools.patients.alter import HEALTHY, Alterer, Palsy
from tools.patients.film import Film, Happening, Shot, Truth, alterer, through, to_and_fro
from tools.patients.sitter import Sitter, cropped, person_of

FPS = 15
WEAK, SYNKINESIS_MM, HOLD_S = 0.4, 2.0, 2.0
UPPER_FACE = ("brow_raise", "eyes_gentle")
_REST_S = 2.0
_PHOTOGRAPHED = 24


class Move(NamedTuple):
    """Where a clip shows a movement: rest, then the rise, then the hold. It may run backward."""

    sitter: str
    movement: Movement
    rest_s: float
    start_s: float
    top_s: float
    end_s: float


# Model-labelled, from plots of the mesh and from the frames.
MOVES = (
    Move("oodlbee", "brow_raise", 10.9, 11.7, 12.3, 12.5),
    Move("oodlbee", "eyes_gentle", 11.6, 10.7, 10.1, 8.9),
    Move("oodlbee", "smile_open", 14.0, 14.6, 15.5, 16.8),
    Move("p32", "brow_raise", 7.7, 8.15, 8.5, 9.05),
    Move("p32", "smile_closed", 65.95, 66.3, 66.6, 67.3),
    Move("p32", "pucker", 53.95, 54.5, 54.85, 55.65),
    Move("p32-2", "brow_raise", 6.7, 7.1, 7.4, 7.9),
    Move("p32-2", "smile_closed", 67.25, 67.65, 68.0, 68.9),
    Move("p32-2", "pucker", 54.5, 55.2, 55.8, 56.5),
    Move("p19", "smile_open", 0.0, 0.7, 1.25, 2.5),
    Move("p20", "smile_open", 0.0, 0.7, 1.25, 2.5),
    Move("p23", "eyes_gentle", 14.4, 13.3, 11.9, 10.6),
    Move("p30", "eyes_gentle", 3.5, 4.0, 4.8, 6.0),
)


def some_side(name: str) -> Side:
    return SIDES[zlib.crc32(name.encode()) // 2 % 2]


class _Sitting:
    """A film that is put together one repetition at a time."""

    def __init__(self) -> None:
        self.shots: list[Shot] = []
        self.happenings: list[Happening] = []

    def repeat(self, move: Move, palsy: Callable[[float], Palsy], verdict: str = "") -> None:
        """`palsy` is asked for each frame, with how far the movement has come, from 0 to 1."""
        name, rest_s = move.sitter, (move.rest_s + move.start_s) / 2
        rest = to_and_fro(name, move.start_s, move.rest_s, _REST_S / 2, FPS)
        rise = through(name, move.start_s, move.top_s, FPS)
        hold = to_and_fro(name, move.top_s, move.end_s, HOLD_S + 0.4, FPS)
        come = _progress(alterer(name, rest_s), rise, hold[0])
        frames = [*rest * (1 if self.shots else 3), *rise, *hold, *rise[::-1], *rest]
        shares = [*come, *[1.0] * len(hold), *come[::-1], *[0.0] * len(rest)]
        shares = [0.0] * (len(frames) - len(shares)) + shares
        over_half = (len(self.shots) + np.flatnonzero(np.array(shares) >= 0.5)) / FPS
        self.happenings.append(
            Happening(move.movement, float(over_half[0]), float(over_half[-1]), verdict)
        )
        self.shots += (
            Shot(name, frame, rest_s, palsy(share))
            for frame, share in zip(frames, shares, strict=True)
        )

    def film(self, name: str, side: Side | None) -> Film:
        truth = Truth(person_of(self.shots[0].sitter), side, tuple(self.happenings))
        return Film(name, FPS, self.shots, truth)


def _progress(face: Alterer, rise: list[int], top: int) -> list[float]:
    shapes = [face.pose(n).shape_mm(face.sitter.points[n])[:, :2].ravel() for n in (*rise, top)]
    way = shapes[-1] - shapes[0]
    shares = (np.array(shapes[:-1]) - shapes[0]) @ way / (way @ way)
    return [round(float(share), 2) for share in np.clip(shares, 0, 1)]


def _always(palsy: Palsy) -> Callable[[float], Palsy]:
    return lambda _: palsy


def _joining_in(move: Move, side: Side) -> Callable[[float], Palsy]:
    """The eye narrows with the mouth, and the corner is drawn up with the brow or the eye."""
    if move.movement in UPPER_FACE:
        return lambda share: Palsy(side, pull_mm=SYNKINESIS_MM * share)
    return lambda share: Palsy(side, squint_mm=SYNKINESIS_MM * share)


def examinations() -> Iterator[Film]:
    """Each sitter's movements: healthy, with each side weak, and with only the mouth weak."""
    for name in dict.fromkeys(move.sitter for move in MOVES):
        moves = [move for move in MOVES if move.sitter == name]
        palsies = {"healthy": HEALTHY} | {side: Palsy(side, WEAK, WEAK, WEAK) for side in SIDES}
        if len(moves) > 1:
            palsies["central"] = Palsy(some_side(name), mouth=WEAK)
        for label, palsy in palsies.items():
            sitting = _Sitting()
            for move in moves:
                sitting.repeat(move, _always(palsy))
            yield sitting.film(f"exam-{name}-{label}", None if palsy.absent else palsy.side)


def synkineses() -> Iterator[Film]:
    """Each movement twice, with another region of one side joining in."""
    for move in MOVES:
        for side in SIDES:
            sitting = _Sitting()
            for _ in range(2):
                sitting.repeat(move, _joining_in(move, side))
            yield sitting.film(f"synkinesis-{move.sitter}-{move.movement}-{side}", side)


def practices() -> Iterator[Film]:
    """Four repetitions: clean, with synkinesis, clean, and made by the good side alone."""
    for move in MOVES:
        name = f"practice-{move.sitter}-{move.movement}"
        side, sitting = some_side(name), _Sitting()
        sitting.repeat(move, _always(HEALTHY), "clean")
        sitting.repeat(move, _joining_in(move, side), "unwanted")
        sitting.repeat(move, _always(HEALTHY), "clean")
        still = replace(Palsy(side), **{_mover(move.movement): 0.0})  # type: ignore[arg-type]
        sitting.repeat(move, _always(still), "one_sided")
        yield sitting.film(name, side)


def _mover(movement: Movement) -> str:
    return {"brow_raise": "brow", "eyes_gentle": "eye"}.get(movement, "mouth")


def photographed() -> list[str]:
    """People of the London Set, who have a photo at rest and one smiling."""
    return sorted(path.name[:3] for path in (DATA / "london").glob("*_smile.jpg"))[:_PHOTOGRAPHED]


def photos(person: str) -> Path:
    """A folder with their rest, and their smile with `some_side` weak."""
    from tools.evaluate.peers import FaceMesh

    folder = cache_dir("patients/photos") / f"{person}-{some_side(person)}"
    if not (folder / "smile_open.jpg").exists():
        files = (DATA / "london" / f"{person}_{pose}.jpg" for pose in ("rest", "smile"))
        pair = list(cropped(np.asarray(cv2.imread(str(file))) for file in files))
        points = np.array([FaceMesh().mesh(picture) for picture in pair])
        face = Alterer(Sitter(person, 1, [cv2.imencode(".png", p)[1] for p in pair], points), 0)
        folder.mkdir(exist_ok=True)
        cv2.imwrite(str(folder / "rest.jpg"), pair[0])
        weak = Palsy(some_side(person), WEAK, WEAK, WEAK)
        cv2.imwrite(str(folder / "smile_open.jpg"), face.picture(1, weak))
    return folder
