"""The columns that tables and streams give of each frame, and what each one means.

frames.csv, points.csv, the export's dictionary, the plain feed and LSL all read them from here. To
give a further measure or point in all of them, add a line at the end of its table.
"""

from math import nan
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import astuple, replace

from hemiface.face.analysis.result import Result
from hemiface.face.measures.row import EXCURSIONS, INDEX_NAMES, MEASURES, to_row
from hemiface.vocabulary import ALL_REGIONS, REGIONS, SIDES, Region, Side, sided

Cell = str | int | float | None

NUMBERS = (*MEASURES, *EXCURSIONS)  # a frame's row
STATUSES = tuple(f"status_{region}_{side}" for side in SIDES for region in REGIONS)
WORDS = ("status", *STATUSES, "movement")
_UNITS = {"at": "s", "mm": "mm", "mm2": "mm2", "deg": "deg", "s": "s", "x": "px", "y": "px"}


class Meaning(NamedTuple):
    """What a column holds. `side` is the patient's own, where it is about one."""

    unit: str
    description: str
    side: Side | None = None


def meaning(column: str, text: str, side: Side | None = None) -> Meaning:
    """The unit is the one in the column's name."""
    unit = _UNITS.get(column.rpartition("_")[2], "")
    return Meaning(unit, f"{text} (the patient's {side})" if side else text, side)


def described(texts: dict[str, str]) -> dict[str, Meaning]:
    """A measure that each side has becomes two columns."""
    meanings: dict[str, Meaning] = {}
    for name, text in texts.items():
        if sided(name, "left") in NUMBERS:
            meanings |= {sided(name, side): meaning(name, text, side) for side in SIDES}
        else:
            meanings[name] = meaning(name, text)
    return meanings


SOURCE = described({"source": "The camera or file"})
FRAME = described({"frame": "The frame's number in the session, from 0"})
TIME = described({"t_s": "When the frame was captured, on the session's clock"})
CAPTURED_AT = described(
    {"captured_at": "The same moment as t_s or onset_s, in seconds since 1970; empty if not known"}
)

_PUBLISHED = "Asymmetry index of Szczapa et al. (2019), as published"
_CORRECTED = "Asymmetry index with the head's pose removed"
_SHAPE = {
    "status": "ok, or why nothing was measured",
    **{f"index_{name}": f"{_PUBLISHED}: {name}" for name in INDEX_NAMES},
    **{f"corrected_{name}": f"{_CORRECTED}: {name}" for name in INDEX_NAMES},
    "yaw_deg": "Head turn, positive to the patient's left",
    "pitch_deg": "Head nod, positive with the chin up",
    "roll_deg": "Head tilt, positive toward the patient's left shoulder",
    "brow_mm": "Height of the brow's middle above the line through the eyes",
    "fissure_mm": "Gap between the eyelids",
    "corner_mm": "Height of the mouth's corner above the line through the eyes, so negative",
    "corner_out_mm": "Distance of the mouth's corner from the midline",
    "upper_lip_mm": "Height of the upper lip's top edge, halfway to the corner",
    "lower_lip_mm": "Height of the lower lip's bottom edge, halfway to the corner",
    "ala_mm": "Height of the wing of the nose",
    "brow_height_mm": "From the iris's centre up to the brow",
    "mrd1_mm": "From the iris's centre up to the upper lid",
    "mrd2_mm": "From the iris's centre down to the lower lid",
    "commissure_mm": "From the lower lip at the midline to the mouth's corner",
    "smile_angle_deg": "Angle of that line from straight down the midline",
    "dental_show_mm": "Gap between the lips, about halfway to the corner, as Emotrics takes it",
    "eye_distance_mm": "Distance between the eyes' centres: the scale of all other millimetres",
}
_SIGHT = {
    f"status_{region}_{side}": meaning("", f"ok, or why the {region} was not measured", side)
    for side in SIDES
    for region in REGIONS
}
_FURTHER = {
    "philtrum_mm": "The middle of the upper lip, from the midline toward the patient's left",
    "fold_depth": "The share by which the nasolabial fold is darker than the skin beside it",
    "fold_angle_deg": "Angle of that fold, outward from straight down",
    **{
        f"excursion_{region}_mm": f"Movement of the {region} from rest, along its muscle's pull"
        for region in ALL_REGIONS
    },
    **{
        f"error_{region}_mm": f"Standard deviation of the {region}'s left-right difference"
        for region in REGIONS
    },
    "opening_mm2": "Area between the lips, from their middle to this side's corner",
}
FRAME_COLUMNS = {
    **SOURCE,
    **FRAME,
    **TIME,
    **described(_SHAPE),
    **_SIGHT,
    **described({"movement": "The voluntary movement under way, if any"}),
    **CAPTURED_AT,
    **described(_FURTHER),
}

# Each with the region that must be seen: the points of a hidden one are guesses.
POINTS: dict[str, Region] = {
    "eye_inner": "eye",
    "eye_outer": "eye",
    "lid_upper": "eye",
    "lid_lower": "eye",
    "brow": "brow",
    "corner": "mouth",
}
POINT_COLUMNS = {
    **SOURCE,
    **FRAME,
    **{
        f"{name}_{side}_{axis}": meaning(
            axis, f"The point {name}: {axis} from the stored picture's top left corner", side
        )
        for name in POINTS
        for side in SIDES
        for axis in "xy"
    },
    **CAPTURED_AT,
}
EVENT_COLUMNS = (
    *("source", "onset_s", "duration_s", "kind", "label", "side", "region", "trigger", "size_mm"),
    "captured_at",
)

_VALUES = ("source", "frame", "t_s", "captured_at", *WORDS, *NUMBERS)
_in_order = itemgetter(*map(_VALUES.index, FRAME_COLUMNS))


def numbers(result: Result) -> tuple[float, ...]:
    """In the order of NUMBERS."""
    measures = result.measures
    if not any(measures.error_mm):  # not known, which no table may give as zero
        measures = replace(measures, error_mm=(nan,) * len(REGIONS))
    return (*to_row(measures), *astuple(result.left), *astuple(result.right))


def words(result: Result) -> tuple[str | None, ...]:
    """In the order of WORDS."""
    left, right = result.measures.sight
    return (result.measures.status, *left, *right, result.movement)


def frame_row(source: str, frame: int, result: Result, captured_at: float) -> tuple[Cell, ...]:
    """In the order of FRAME_COLUMNS."""
    return _in_order((source, frame, result.t_s, captured_at, *words(result), *numbers(result)))
