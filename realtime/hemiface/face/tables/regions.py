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
    "cheek": FlagRow("cheek_rise", 1.0, 0.027, 0.6, follows_corner_share=0.5),
    "chin": FlagRow("chin_rise", 0.9, 0.027, 0.6, follows_corner_share=0.1),
}


@dataclass(frozen=True, kw_only=True)
class RegionRow:
    """Of a region that is graded."""

    height: str  # the field of `SideMeasures` that places it at rest
    tests: tuple[Movement, ...]  # the movements by which it is graded
    # Literature: what onlookers notice, and a healthy adult's full movement.
    noticed_mm: float
    usual_mm: float
    # Footage: how far it wanders in a still face. Lids take a while to settle after a blink.
    still_mm: float
    # Healthy faces: how much less one side may move than the other, as a share and in mm.
    uneven_share: float
    uneven_mm: float
    # Healthy faces: a lack beyond these names a side with no other region to bear it out.
    gross_share: float
    gross_mm: float


REGION_TABLE: dict[Region, RegionRow] = {
    "brow": RegionRow(
        height="brow_mm",
        tests=("brow_raise",),
        noticed_mm=3.0,
        usual_mm=10.6,
        still_mm=0.7,
        uneven_share=0.35,
        uneven_mm=1.5,
        gross_share=0.5,
        gross_mm=3.5,
    ),
    "eye": RegionRow(
        height="fissure_mm",
        tests=("eyes_gentle", "eyes_tight"),
        noticed_mm=1.0,
        usual_mm=9.0,
        still_mm=1.0,
        uneven_share=0.15,
        uneven_mm=1.2,
        gross_share=0.25,
        gross_mm=2.0,
    ),
    "mouth": RegionRow(
        height="corner_mm",
        tests=("smile_open", "smile_closed"),
        noticed_mm=3.0,
        usual_mm=9.3,
        still_mm=0.7,
        uneven_share=0.33,
        uneven_mm=3.0,
        gross_share=0.5,
        gross_mm=5.0,
    ),
}
