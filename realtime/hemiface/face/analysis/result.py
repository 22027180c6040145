"""What goes into the analysis core and what comes out."""

import re
from math import nan
from typing import Literal

from msgspec import Struct

from hemiface.face.account.blinks import Blinks
from hemiface.face.account.observations import Observation
from hemiface.face.account.onsets import Onset
from hemiface.face.event import Event
from hemiface.face.grading.estimate import Grade
from hemiface.face.measures.values import Excursion, Measures
from hemiface.vocabulary import Movement, Side

# A video may be a recorded call, so it is checked for stalls, flips and other faces. With a camera,
# the user sees on the screen which face is followed. A bed has its own checks of the picture, and
# must not be disturbed by visitors.
Scene = Literal["video", "camera", "bed"]


def scene_of(source: str, at_bed: bool) -> Scene:
    """From a source's name, as it is shown and stored."""
    return "bed" if at_bed else "camera" if re.fullmatch(r"camera [^.]+", source) else "video"


class Settings(Struct, frozen=True):
    affected: Side | None = None  # the side that the clinician named; None infers it from movement
    eye_distance_mm: float | None = None  # measured between the pupils; None uses the iris
    face: int | None = None  # which of several, from 1 at the left of the picture as it came


class Result(Struct, frozen=True):
    t_s: float
    measures: Measures = Measures()
    rest_known: bool = False  # until then there are no excursions, movements or flags
    rest_retaken: bool = False  # on the first frame after someone asked for that
    left: Excursion = Excursion()
    right: Excursion = Excursion()
    movement: Movement | None = None  # the voluntary movement under way
    affected: Side | None = None
    affected_inferred: bool = False
    events: tuple[Event, ...] = ()  # recognised or ended on this frame
    flags: tuple[Event, ...] = ()  # involuntary movements under way
    blinks: Blinks = Blinks()
    closure_gap_mm: tuple[float, float] = (nan, nan)  # left by the last eye closure: left, right
    grade: Grade = Grade()
    moved: bytes = b""  # the map of the lower face, as `measures.skin.moved_map` gives it
    onsets: tuple[Onset, ...] = ()  # first seen on this frame
    frozen: bool = False  # the video has stalled: `measures` are of an old picture
    observed: tuple[Observation, ...] = ()  # the holds, blinks and speech that ended on this frame
