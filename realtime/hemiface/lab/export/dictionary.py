"""The tables of an export, and what each of their columns means."""

from hemiface.face.columns import (
    CAPTURED_AT,
    FRAME,
    FRAME_COLUMNS,
    POINT_COLUMNS,
    SOURCE,
    TIME,
    described,
)
from hemiface.vocabulary import ROMAN

_RATER = described({"rater": "Who annotated or corrected; empty for the machine"})
_EPISODE = {
    "onset_s": "When the episode began; for an advisory, when it was raised",
    "duration_s": "How long it lasted; 0 for an instant",
    "kind": "involuntary (a flag), movement, blink, advisory, annotation, gap or clock_step",
    "label": "The movement, the sort of flag, advisory, gap or step, or the rater's label",
    "side": "The patient's own left or right",
    "region": "brow, eye, mouth, cheek or chin",
    "trigger": "The voluntary movement during which a flag was raised",
    "size_mm": "The episode's largest movement",
    "peak_s": "When the movement was largest",
    "complete": "0 if it was still open when recording stopped, to which its duration then runs",
    "rater": _RATER["rater"].description,
    "text": "The rater's free text; for a step of the clock, its size",
    "blind": "1 if annotated with the machine's output hidden",
    "confirmed_by": "The raters who confirmed the flag, with semicolons between",
    "rejected_by": "The raters who rejected the flag, with semicolons between",
}
_GRADE = {
    "house_brackmann": "Provisional grade, 1 to 6, from this time on; not clinically validated",
    "affected": "The side that the grade finds weak",
    **{f"probability_{n}": f"Probability of grade {n}" for n in range(1, len(ROMAN) + 1)},
}
_MOVE = {
    "point": "The name of the point that was moved",
    **{
        f"{who}_{axis}": f"Where the {who} put the point: {axis} in the stored picture"
        for who in ("machine", "rater")
        for axis in "xy"
    },
}

EPISODE_COLUMNS = described(_EPISODE) | CAPTURED_AT  # the fields of `episodes.Episode`
TABLES = {
    "frames.csv": FRAME_COLUMNS,
    "points.csv": POINT_COLUMNS,
    "events.csv": SOURCE | EPISODE_COLUMNS,
    "grades.csv": SOURCE | TIME | described(_GRADE) | CAPTURED_AT,
    "corrected_frames.csv": _RATER | FRAME_COLUMNS,
    "corrected_points.csv": _RATER | SOURCE | FRAME | described(_MOVE) | CAPTURED_AT,
}
