"""Whether enough of a face is seen for an exercise. A cover on an eye protects it, so practice
never waits for one to come off."""

from typing import Literal

from msgspec.structs import replace

from hemiface.face.measures.values import Measures
from hemiface.face.tables.movements import region_of
from hemiface.practice.logic.programme import Exercise
from hemiface.vocabulary import SIDES, Region, Side, Status, other

_UNDER_A_COVER: tuple[Region, ...] = ("eye", "brow", "cheek")  # a pad can hide all three


def lids_shut(measures: Measures) -> Measures:
    """A lid that has shut can be too indistinct to measure, and is then neither lost nor
    covered."""
    left, right = (
        (brow, "ok" if eye == "blurred" else eye, mouth) for brow, eye, mouth in measures.sight
    )
    return replace(measures, sight=(left, right))


def covered_eyes(measures: Measures) -> list[Side]:
    """Clear tape, ointment or a black patch may leave one eye blurred or dark beside a good one."""

    def covered(side: Side) -> bool:
        status = measures.seen(side, "eye")
        alone = measures.seen(other(side), "eye") == "ok"
        return status == "covered" or (alone and status in ("blurred", "too_dark"))

    return list(filter(covered, SIDES)) if measures.status == "ok" else []


def visibility_for(exercise: Exercise, measures: Measures) -> Status | Literal["eye_covered"]:
    """The moving region must be seen on both sides. So must one of the quiet ones, unless an
    eye's cover hides it."""
    covered = covered_eyes(measures)

    def of(region: Region) -> Status | Literal["eye_covered"]:
        hidden = [side for side in SIDES if measures.seen(side, region) != "ok"]
        for side in hidden:
            if side not in covered or region not in _UNDER_A_COVER:
                return measures.seen(side, region)
        return "eye_covered" if hidden else "ok"

    moving = of(region_of(exercise.movement))
    quiet = [of(region) for region in exercise.tolerances_mm]
    enough = not quiet or "ok" in quiet or "eye_covered" in quiet
    return moving if moving != "ok" or enough else quiet[0]
