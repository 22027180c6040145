"""What each exported column means."""

import re
from typing import NamedTuple

from hemiface.face.rows import FRAME_COLUMNS, POINT_COLUMNS
from hemiface.lab.export.episodes import Episode
from hemiface.vocabulary import ROMAN

TABLES = {
    "frames.csv": FRAME_COLUMNS,
    "points.csv": POINT_COLUMNS,
    "events.csv": ("source", *Episode._fields),
    "grades.csv": (
        *("source", "t_s", "house_brackmann", "affected"),
        *(f"probability_{grade}" for grade in range(1, len(ROMAN) + 1)),
        "captured_at",
    ),
    "corrected_frames.csv": ("rater", *FRAME_COLUMNS),
    "corrected_points.csv": (
        *("rater", "source", "frame", "point", "machine_x", "machine_y", "rater_x", "rater_y"),
        "captured_at",
    ),
}

# By a column's name with its side and its unit taken out.
_MEANINGS = {
    "source": "The camera or file",
    "frame": "The frame's number in the session, from 0",
    "t": "When the frame was captured, on the session's clock",
    "status": "ok, or why nothing was measured",
    "yaw": "Head turn, positive to the patient's left",
    "pitch": "Head nod, positive with the chin up",
    "roll": "Head tilt, positive toward the patient's left shoulder",
    "brow": "Height of the brow's middle above the line through the eyes",
    "fissure": "Gap between the eyelids",
    "corner": "Height of the mouth's corner above the line through the eyes, so negative",
    "corner_out": "Distance of the mouth's corner from the midline",
    "upper_lip": "Height of the upper lip's top edge, halfway to the corner",
    "lower_lip": "Height of the lower lip's bottom edge, halfway to the corner",
    "ala": "Height of the wing of the nose",
    "brow_height": "From the iris's centre up to the brow",
    "mrd1": "From the iris's centre up to the upper lid",
    "mrd2": "From the iris's centre down to the lower lid",
    "commissure": "From the lower lip at the midline to the mouth's corner",
    "smile_angle": "Angle of that line from straight down the midline",
    "dental_show": "Gap between the lips, about halfway to the corner, as Emotrics takes it",
    "eye_distance": "Distance between the eyes' centres: the scale of all other millimetres",
    "movement": "The voluntary movement under way, if any",
    "captured_at": "The same moment as t_s or onset_s, in seconds since 1970; empty if not known",
    "philtrum": "The middle of the upper lip, from the midline toward the patient's left",
    "fold_depth": "The share by which the nasolabial fold is darker than the skin beside it",
    "fold_angle": "Angle of that fold, outward from straight down",
    "onset": "When the episode began; for an advisory, when it was raised",
    "duration": "How long it lasted; 0 for an instant",
    "kind": "involuntary (a flag), movement, blink, advisory, annotation, gap or clock_step",
    "label": "The movement, the sort of flag, advisory, gap or step, or the rater's label",
    "side": "The patient's own left or right",
    "region": "brow, eye, mouth, cheek or chin",
    "trigger": "The voluntary movement during which a flag was raised",
    "size": "The episode's largest movement",
    "peak": "When the movement was largest",
    "complete": "0 if it was still open when recording stopped, to which its duration then runs",
    "rater": "Who annotated or corrected; empty for the machine",
    "text": "The rater's free text; for a step of the clock, its size",
    "blind": "1 if annotated with the machine's output hidden",
    "confirmed_by": "The raters who confirmed the flag, with semicolons between",
    "rejected_by": "The raters who rejected the flag, with semicolons between",
    "house_brackmann": "Provisional grade, 1 to 6, from this time on; not clinically validated",
    "affected": "The side that the grade finds weak",
    "point": "The name of the point that was moved",
}
_PATTERNS = {
    r"index_(\w+)": "Asymmetry index of Szczapa et al. (2019), as published: {}",
    r"corrected_(\w+)": "Asymmetry index with the head's pose removed: {}",
    r"status_(\w+)": "ok, or why the {} was not measured",
    r"excursion_(\w+)": "Movement of the {} from rest, along its muscle's pull",
    r"probability_(\d)": "Probability of grade {}",
    r"(machine|rater)_([xy])": "Where the {} put the point: {} in the stored picture",
    r"(\w+)_([xy])": "The point {}: {} from the stored picture's top left corner",
}
_UNITS = {"at": "s", "mm": "mm", "deg": "deg", "s": "s", "x": "px", "y": "px"}


class Meaning(NamedTuple):
    unit: str
    description: str


def meaning(column: str) -> Meaning:
    words = column.split("_")
    unit = _UNITS.get(words[-1], "")
    sides = [word for word in words if word in ("left", "right")]
    stem = "_".join(word for word in words if word not in (*sides, "mm", "deg", "s"))
    text = _MEANINGS.get(stem) or next(
        wording.format(*found.groups())
        for pattern, wording in _PATTERNS.items()
        if (found := re.fullmatch(pattern, stem))
    )
    return Meaning(unit, f"{text} (the patient's {sides[0]})" if sides else text)
