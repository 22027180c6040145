"""What the skin showed, as measures. A side's skin counts only while its mouth is measured, and
its cheek only while the eye above it is too."""

from collections.abc import Iterator
from math import isnan, nan

import numpy as np
from msgspec.structs import replace

from hemiface.face.measures.values import Measures, SideMeasures
from hemiface.face.tables.limits import MOST_SKIN_ERROR_MM
from hemiface.tracking.face import Skin, Visibility
from hemiface.vocabulary import REGIONS

_EYE, _MOUTH = REGIONS.index("eye"), REGIONS.index("mouth")


def with_skin(
    sides: tuple[SideMeasures, SideMeasures], skin: Skin, sight: Visibility, scale: float
) -> Iterator[SideMeasures]:
    """`scale` is this patient's millimetres to the average face's."""
    spots_mm = (scale * skin.spots_mm[..., 1:]).tolist()
    for side, seen, fold, spots in zip(sides, sight, skin.folds.tolist(), spots_mm, strict=True):
        if seen[_MOUTH] != "ok":
            yield side
            continue
        cheek, chin = (spot if spot[1] <= MOST_SKIN_ERROR_MM else (nan, nan) for spot in spots)
        cheek = cheek if seen[_EYE] == "ok" else (nan, nan)
        yield replace(
            side,
            fold_depth=fold[0],
            fold_angle_deg=fold[1],
            brightness=fold[2],
            cheek_lift_mm=cheek[0],
            cheek_error_mm=cheek[1],
            chin_lift_mm=chin[0],
            chin_error_mm=chin[1],
        )


def without_lifts(measures: Measures) -> Measures:
    """Drops the skin's movements, for a face that was compared with what later proved not to be
    rest."""
    left, right = (
        replace(side, cheek_lift_mm=nan, chin_lift_mm=nan)
        for side in (measures.left, measures.right)
    )
    return replace(measures, left=left, right=right)


def moved_map(skin: Skin | None, measures: Measures) -> bytes:
    """The bytes of `Skin.moved`, with zeros for a side that is not measured, or none."""
    seen = [not isnan(side.cheek_lift_mm) for side in (measures.left, measures.right)]
    if skin is None or not any(seen):
        return b""
    return (skin.moved if all(seen) else skin.moved * np.array(seen)[:, None, None]).tobytes()
