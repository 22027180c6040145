"""Which regions of a face can be measured."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.head import Head
from hemiface.tracking.face import CLEAR, Visibility
from hemiface.tracking.landmarks import NAMES
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import REGIONS, SIDES, Region, Status

# Pixels between the eyes. At 40 one pixel is 1.6 mm, and a lid difference of 1 mm is lost.
MIN_EYE_DISTANCE_PX: dict[Region, float] = {"brow": 32.0, "eye": 40.0, "mouth": 32.0}
# Palsy photos, shrunk: a photo's brows and corners are within their stated error down to this. It
# is read more carefully than a frame, and may be all that there is.
_PHOTO_EYE_DISTANCE_PX = MIN_EYE_DISTANCE_PX | {"brow": 24.0, "mouth": 24.0}

# Past the first angle the nose begins to hide the far side; past the others depth errors dominate.
MAX_FAR_SIDE_YAW_DEG = 32.0
MAX_YAW_DEG = 42.0
MAX_PITCH_DEG = 35.0
# Seen from further below, the lower lid hides a quarter of the eye. A video is still measured,
# since it is judged against its own rest.
_MOST_PHOTO_LIFT_DEG = 20.0

_PREFIXES: dict[Region, tuple[str, ...]] = {
    "brow": ("brow",),
    "eye": ("eye", "lid", "iris"),
    "mouth": ("corner", "lip", "ala", "chin", "subnasale"),
}


def region_visibility(sight: Visibility, head: Head, photo: bool = False) -> Visibility:
    """Each region's status, from the picture's visibility together with the face's size and
    pose."""
    yaw = head.pose.yaw_deg
    turned = abs(yaw) > MAX_YAW_DEG or abs(head.pose.pitch_deg) > MAX_PITCH_DEG
    size_px = head.px_per_unit * EYE_DISTANCE_MM
    if photo and head.pose.pitch_deg > _MOST_PHOTO_LIFT_DEG:
        sight = (sight[0][0], "turned", sight[0][2]), (sight[1][0], "turned", sight[1][2])
    if not turned and abs(yaw) <= MAX_FAR_SIDE_YAW_DEG and size_px >= MIN_EYE_DISTANCE_PX["eye"]:
        return sight

    def status(seen: Status, region: Region, turned_away_deg: float) -> Status:
        if turned or turned_away_deg > MAX_FAR_SIDE_YAW_DEG:
            return "turned"
        least_px = _PHOTO_EYE_DISTANCE_PX if photo else MIN_EYE_DISTANCE_PX
        return "too_small" if size_px < least_px[region] else seen

    left, right = (
        tuple(status(seen, region, away) for seen, region in zip(side, REGIONS, strict=True))
        for side, away in zip(sight, (yaw, -yaw), strict=True)
    )
    return left, right


def overall(sight: Visibility) -> Status:
    """Ok if any region is measured, and otherwise the commonest reason."""
    statuses = [*sight[0], *sight[1]]
    return "ok" if "ok" in statuses else max(statuses, key=statuses.count)


def seen(points: NDArray, sight: Visibility) -> NDArray:
    """The points, with NaN for those of regions that are not measured."""
    return points if sight == CLEAR else np.where(hidden_rows(sight)[:, None], np.nan, points)


@cache
def hidden_rows(sight: Visibility) -> NDArray[np.bool_]:
    """The points of regions that are not measured. A midline point needs both sides."""
    hidden = np.zeros(len(NAMES), dtype=bool)
    for opposite, statuses in zip(SIDES[::-1], sight, strict=True):
        for region, status in zip(REGIONS, statuses, strict=True):
            if status != "ok":
                hidden |= [
                    name.startswith(_PREFIXES[region]) and not name.endswith(opposite)
                    for name in NAMES
                ]
    return hidden
