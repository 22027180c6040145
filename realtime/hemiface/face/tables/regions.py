"""The regions of the face, a row each. The sources are named as in `limits`."""

from dataclasses import dataclass

from hemiface.vocabulary import Movement, Region


@dataclass(frozen=True)
class FlagRow:
    label: str  # of its involuntary movement
    # Simulator: the least involuntary movement that is flagged, set so that 2 mm is caught.
    least_mm: float
    # Footage and simulator: the error of the left-right difference for each degree of head turn.
    error_mm_per_deg: float
    # Healthy faces: how unevenly it may join in another region's movement, as a share of its twin.
    joins_unevenly_share: float
    # Simulator: the share of the corner's rise that carries this skin along by itself.
    follows_corner_share: float = 0.0


FLAG_TABLE: dict[Region, FlagRow] = {
    "brow": FlagRow("brow_rise", 1.6, 0.053, 0.6),
    "eye": FlagRow("eye_narrowing", 1.0, 0.027, 0.22),
    "mouth": FlagRow("corner_rise", 1.3, 0.027, 0.6),
    "cheek": FlagRow("cheek_rise", 1.0, 0.027, 0.6, follows_corner_share=0.6),
    "chin": FlagRow("chin_rise", 0.9, 0.027, 0.6, follows_corner_share=0.2),
}


@dataclass(frozen=True)
class RegionRow:
    """Of a region that is graded."""

    height: str  # the field of `SideMeasures` that places it at rest
    tests: tuple[Movement, ...]  # the movements by which it is graded
    # Literature: what onlookers notice, and a healthy adult's full movement.
    noticed_mm: float
    usual_mm: float
    # Footage: how far it wanders in a still face. Lids take a while to settle after a blink.
    still_mm: float


REGION_TABLE: dict[Region, RegionRow] = {
    "brow": RegionRow("brow_mm", ("brow_raise",), 3.0, 10.6, 0.7),
    "eye": RegionRow("fissure_mm", ("eyes_gentle", "eyes_tight"), 1.0, 9.0, 1.0),
    "mouth": RegionRow("corner_mm", ("smile_open", "smile_closed"), 3.0, 9.3, 0.7),
}
