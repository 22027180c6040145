"""Made patients in a bed: a real clip played to and fro, in which a stroke comes or goes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hemiface.vocabulary import SIDES, Side
from tools.patients.alter import HEALTHY, Palsy, PinnedCorner
from tools.patients.film import Film, Happening, Shot, Truth, through, to_and_fro
from tools.patients.mesh import CORNER, EYES, LIPS, own_shape_mm
from tools.patients.sitter import person_of, sitter
from tools.patients.sittings import some_side

FPS = 10
WELL_S = 32.0  # before anything happens
DROOP_WITHIN_S, TURNED_WITHIN_S, SPEECH_WITHIN_S, RECOVERY_WITHIN_S = 45.0, 60.0, 120.0, 45.0
_TALK_BEFORE_S = 60.0


class Stretch(NamedTuple):
    sitter: str
    from_s: float
    to_s: float


# Model-labelled, from plots of the mesh and from the frames.
QUIET = (
    Stretch("oodlbee", 0.3, 5.2),
    Stretch("p23", 0.3, 5.0),
    Stretch("p29", 0.3, 3.6),
    Stretch("p30", 0.3, 3.8),
)
TALKING = (
    *(Stretch(name, 0.1, 4.6) for name in ("p01", "p02", "p03", "p04", "p05", "p18", "p37")),
    Stretch("p32", 58.5, 63.5),
    Stretch("p34", 0.1, 4.6),
    Stretch("p35", 15.8, 19.9),
    Stretch("p36", 1.5, 4.7),
)
_LONG_TALKS = (
    Stretch("p32", 58.5, 82.0),
    Stretch("p34", 0.1, 9.8),
    Stretch("p35", 0.1, 19.9),
    Stretch("p36", 0.1, 19.9),
)
_STARES = (
    Stretch("oodlbee", 10.8, 14.5),
    Stretch("p29", 3.8, 8.8),
    Stretch("p31", 0.1, 6.7),
    Stretch("p02", 0.1, 4.8),
)
DOZING = (Stretch("p23", 6.5, 11.5), Stretch("p30", 5.0, 8.3), Stretch("oodlbee", 8.9, 10.2))
# From one held pose to another. The mesh puts them 13° to 29° apart.
TURNS = (
    (Stretch("p29", 3.3, 0.3), Stretch("p29", 5.5, 8.5)),
    (Stretch("p31", 2.5, 1.5), Stretch("p31", 4.0, 4.8)),
    (Stretch("p34", 3.4, 2.6), Stretch("p34", 5.7, 6.4)),
    (Stretch("p35", 2.0, 4.8), Stretch("p35", 1.5, 1.0)),
    (Stretch("p36", 14.2, 15.7), Stretch("p36", 11.9, 11.1)),
)


class Night:
    """A film that is put together one stretch at a time."""

    def __init__(self) -> None:
        self._shots: list[Shot] = []
        self._onsets: list[tuple[str, float]] = []
        self._at: Stretch | None = None

    @property
    def t_s(self) -> float:
        return len(self._shots) / FPS

    def stay(
        self, stretch: Stretch, seconds: float, palsy: Palsy = HEALTHY, begins: str = ""
    ) -> "Night":
        """It gets there through the clip, if that is near. `begins` names what is true from now."""
        name, from_s, to_s = stretch
        if begins:
            self._onsets.append((begins, self.t_s))
        frames = []
        if self._at and self._at.sitter == name and 0 < abs(self._at.from_s - from_s) < 3:
            frames = through(name, self._at.from_s, from_s, FPS)
        trip = to_and_fro(name, from_s, to_s, 2 * abs(to_s - from_s) - 1e-6, FPS)
        frames += trip * int(np.ceil(seconds * FPS / len(trip)))
        rest_s = _rest_s(stretch) if palsy.weak else 0.0
        self._shots += (Shot(name, frame, rest_s, palsy) for frame in frames)
        self._at = stretch
        return self

    def film(self, name: str, side: Side | None = None) -> Film:
        happenings = tuple(Happening(what, t_s, self.t_s) for what, t_s in self._onsets)
        person = person_of(self._shots[0].sitter)
        return Film(f"{name}-{person}", FPS, self._shots, Truth(person, side, happenings))


def _rest_s(stretch: Stretch) -> float:
    """The moment at which the lips are most nearly together and of their usual width."""
    clip = sitter(stretch.sitter)
    frames = through(*stretch, FPS)
    shapes = np.array([own_shape_mm(clip.points[frame]) for frame in frames])
    width_mm = shapes[:, CORNER["left"], 0] - shapes[:, CORNER["right"], 0]
    return (
        frames[np.argmin(LIPS.gap_px(shapes) + np.abs(width_mm - np.median(width_mm)))] / clip.fps
    )


def _unless_it_blinks(stretch: Stretch) -> str:
    """A loop with no blink is a stare, whose eyes are truly exposed."""
    points = sitter(stretch.sitter).points[through(*stretch, FPS)]
    gaps_px = EYES["left"].gap_px(points)
    return "" if gaps_px.min() < gaps_px.max() / 2 else "stare"


def droops() -> Iterator[Film]:
    for stretch in (*QUIET, *TALKING):
        palsy = Palsy(some_side(stretch.sitter), droop_mm=3)
        night = Night().stay(stretch, WELL_S).stay(stretch, DROOP_WITHIN_S, palsy, "droop")
        yield night.film("droop", palsy.side)


def turned_droops() -> Iterator[Film]:
    for before, after in TURNS:
        for side in SIDES:
            night = Night().stay(before, WELL_S)
            night.stay(after, TURNED_WITHIN_S, Palsy(side, droop_mm=4), "droop")
            yield night.film(f"turned-{side}", side)


def still_corners() -> Iterator[Film]:
    """In speech, half of the mouth stops moving, or its corner alone does."""
    for stretch in TALKING:
        side = some_side(stretch.sitter)
        for name, palsy in (("speech", Palsy(side, mouth=0)), ("pinned", PinnedCorner(side))):
            night = Night().stay(stretch, _TALK_BEFORE_S)
            yield night.stay(stretch, SPEECH_WITHIN_S, palsy, "weakness").film(name, side)


def talkers() -> Iterator[Film]:
    """Half of the mouth is still from the start, and they do nothing but talk."""
    for stretch in TALKING:
        palsy = Palsy(some_side(stretch.sitter), mouth=0)
        yield Night().stay(stretch, 25, palsy).film("talker", palsy.side)


def recoveries() -> Iterator[Film]:
    """Admitted with a droop of 5 mm, which goes. Then 3 mm of it come back."""
    for stretch in (*QUIET, *TALKING):
        palsy = Palsy(some_side(stretch.sitter), droop_mm=5)
        night = Night().stay(stretch, WELL_S, palsy)
        night.stay(stretch, RECOVERY_WITHIN_S, HEALTHY, "recovery")
        night.stay(stretch, DROOP_WITHIN_S, replace(palsy, droop_mm=3), "droop")
        yield night.film("recovery", palsy.side)


def stares() -> Iterator[Film]:
    """Stretches with no blink, in which the gaze and the head move."""
    for stretch in _STARES:
        yield Night().stay(stretch, 2 * 60).film("stare")


def restless() -> Iterator[Film]:
    """Nobody is ill: they hold a turn, doze off, talk, and have a visitor in their place."""
    for before, after in TURNS:
        night = Night().stay(before, WELL_S).stay(after, 150, begins=_unless_it_blinks(after))
        yield night.stay(before, 20).stay(after, 40).film("restless")
    for number, dozing in enumerate(DOZING):
        awake = next(each for each in QUIET if each.sitter == dozing.sitter)
        night = Night().stay(awake, WELL_S).stay(dozing, 130).stay(awake, 15)
        night.stay(TALKING[number], 20, begins="visit").stay(awake, 40, begins="visit over")
        yield night.film("restless")
    for stretch in _LONG_TALKS:
        yield Night().stay(stretch, 200).film("talking")
