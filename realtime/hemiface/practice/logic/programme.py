"""What a therapist prescribes."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from hemiface.face.tables.limits import HEALTHY_MARGIN_MM
from hemiface.face.tables.movements import CLOSURES, MOVEMENT_TABLE
from hemiface.face.tables.regions import FLAG_TABLE
from hemiface.vocabulary import ALL_REGIONS, SKIN_REGIONS, Region, Side

Drill = Literal[
    "brow_raise",
    "smile_closed",
    "smile_open",
    "pucker",
    "eyes_gentle",
    "eyes_tight",
    "snarl",
    "lower_lip",
    "upper_teeth",
]
DRILLS: tuple[Drill, ...] = get_args(Drill)
StepKind = Literal["massage", "stretch", "relaxation", "eye_care", "other"]
STEP_KINDS: tuple[StepKind, ...] = get_args(StepKind)

# The least and the most of each setting. No face moves 30 mm, and under 0.3 mm is camera noise.
REPETITIONS = (1, 50)
HOLD_S = (0.5, 60.0)
REST_S = (0.0, 120.0)
BAND_MM = (0.5, 30.0)
TOLERANCE_MM = (0.3, 15.0)
DURATION_S = (5.0, 1800.0)
TIMES_A_DAY = (1, 12)
MOST_EXERCISES = 30  # with the steps
LONGEST_NAME, LONGEST_CUE, LONGEST_WORDS = 80, 100, 600
# A bare name, so that a programme from elsewhere cannot point at any other file.
_FILE_NAME = r"\A(|[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*)\Z"

_Band = Annotated[float, Meta(ge=BAND_MM[0], le=BAND_MM[1])] | None
_Tolerance = Annotated[float, Meta(ge=TOLERANCE_MM[0], le=TOLERANCE_MM[1])] | None


class Exercise(Struct, frozen=True, forbid_unknown_fields=True):
    """The band runs from `floor_mm` to `ceiling_mm`. A region with no tolerance is not watched."""

    movement: Drill
    repetitions: Annotated[int, Meta(ge=REPETITIONS[0], le=REPETITIONS[1])] = 5
    hold_s: Annotated[float, Meta(ge=HOLD_S[0], le=HOLD_S[1])] = 5.0
    rest_s: Annotated[float, Meta(ge=REST_S[0], le=REST_S[1])] = 3.0
    floor_mm: _Band = None
    ceiling_mm: _Band = None
    both_sides: bool = False  # the hold waits until the lesser side is in the band too
    quiet_brow_mm: _Tolerance = None
    quiet_eye_mm: _Tolerance = None
    quiet_mouth_mm: _Tolerance = None
    quiet_cheek_mm: _Tolerance = None
    quiet_chin_mm: _Tolerance = None
    cue: Annotated[str, Meta(max_length=LONGEST_CUE)] = ""  # the therapist's own words

    @property
    def tolerances_mm(self) -> dict[Region, float]:
        every = {region: getattr(self, quiet_field(region)) for region in ALL_REGIONS}
        return {region: mm for region, mm in every.items() if mm is not None}

    @property
    def shuts_eyes(self) -> bool:
        return self.movement in CLOSURES

    def mistake(self) -> tuple[str, str] | None:
        """The setting that contradicts another, and what is wrong with it."""
        if self.floor_mm and self.ceiling_mm and self.ceiling_mm <= self.floor_mm:
            return "ceiling_mm", f"must be above the band's floor of {self.floor_mm:g} mm"
        if self.both_sides and self.floor_mm is None:
            return "both_sides", "needs a band with a floor; set one, or turn this off"
        for region in self.tolerances_mm:
            if region not in MOVEMENT_TABLE[self.movement].watched:
                return quiet_field(region), f"the {region} makes this movement; remove this setting"
        return None


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    """Timed, and not judged by the camera. With no title or words it has those of its kind."""

    step: StepKind
    duration_s: Annotated[float, Meta(ge=DURATION_S[0], le=DURATION_S[1])] = 60.0
    title: Annotated[str, Meta(max_length=LONGEST_NAME)] = ""
    words: Annotated[str, Meta(max_length=LONGEST_WORDS)] = ""
    media: Annotated[str, Meta(max_length=120, pattern=_FILE_NAME)] = ""  # a picture or a clip
    after: int = 0  # this many exercises come before it


Item = Exercise | Step


class Programme(Struct, frozen=True):
    """One that is not `prescribed` is a starter, and stops when it meets a flaccid face."""

    name: str
    exercises: tuple[Exercise, ...]
    affected: Side | None = None
    prescribed: bool = True
    drawn_face: bool = False  # for a patient who would rather not see their own
    steps: tuple[Step, ...] = ()
    times_a_day: int = 1

    @property
    def items(self) -> tuple[Item, ...]:
        """The exercises and the steps, in the order in which they are done."""
        ordered: list[Item] = []
        for number in range(len(self.exercises) + 1):
            ordered += [step for step in self.steps if step.after == number]
            ordered += self.exercises[number : number + 1]
        return tuple(ordered)

    def with_items(self, items: Sequence[Item]) -> "Programme":
        exercises: list[Exercise] = []
        steps: list[Step] = []
        for item in items:
            if isinstance(item, Step):
                steps.append(replace(item, after=len(exercises)))
            else:
                exercises.append(item)
        return replace(self, exercises=tuple(exercises), steps=tuple(steps))

    def without_words(self) -> "Programme":
        """As a session keeps it. The therapist's words may name the patient, and sessions are
        exported."""
        steps = tuple(replace(step, title="", words="", media="") for step in self.steps)
        exercises = tuple(replace(exercise, cue="") for exercise in self.exercises)
        return replace(self, exercises=exercises, steps=steps)


def quiet_field(region: Region) -> str:
    return f"quiet_{region}_mm"


def plain_exercise(movement: Drill, repetitions: int = 5, hold_s: float = 5.0) -> Exercise:
    """With no band, and as strict about unwanted movement as the monitor's flags are."""
    quiet = {
        region: FLAG_TABLE[region].least_mm + HEALTHY_MARGIN_MM[1] * (region in SKIN_REGIONS)
        for region in MOVEMENT_TABLE[movement].watched
    }
    return Exercise(
        movement,
        repetitions,
        hold_s,
        quiet_brow_mm=quiet.get("brow"),
        quiet_eye_mm=quiet.get("eye"),
        quiet_mouth_mm=quiet.get("mouth"),
        quiet_cheek_mm=quiet.get("cheek"),
        quiet_chin_mm=quiet.get("chin"),
    )
