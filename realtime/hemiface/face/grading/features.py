"""The classifier's input: the weaker side's rest and movements against the other's."""

from math import isnan, nan

import numpy as np
from numpy.typing import NDArray

from hemiface.face.account.performance import Performance
from hemiface.face.account.synkinesis import showing
from hemiface.face.measures.motion import Motion
from hemiface.face.tables.limits import OPEN_MM
from hemiface.face.tables.movements import SMILES
from hemiface.vocabulary import Movement, Region, Side, other, own_and_other

_SYNKINESIS: dict[str, tuple[tuple[Movement, ...], Region]] = {
    "eye_in_pucker": (("pucker",), "eye"),
    "eye_in_smile": (SMILES, "eye"),
    "eye_in_snarl": (("snarl", "upper_teeth"), "eye"),
    "corner_in_brow_raise": (("brow_raise",), "mouth"),
    "corner_in_closure": (("eyes_gentle",), "mouth"),
    "corner_in_tight_closure": (("eyes_tight",), "mouth"),
    "brow_in_other": (("pucker", "eyes_gentle", *SMILES), "brow"),
    "cheek_in_other": (("brow_raise", "eyes_gentle", "pucker"), "cheek"),
    "chin_in_other": (("brow_raise", "eyes_gentle", "smile_closed"), "chin"),
}
_LIFTS = ("mouth_mm", "corner_up_mm", "upper_lip_mm")

FEATURES = (
    "brow_ratio",
    "brow_lack_mm",
    "open_share",
    "gentle_gap_mm",
    "tight_gap_mm",
    "smile_ratio",
    "smile_up_ratio",
    "smile_lip_ratio",
    "smile_lack_mm",
    "snarl_ratio",
    "snarl_ala_ratio",
    "snarl_cheek_ratio",
    "smile_cheek_ratio",
    "pucker_ratio",
    "lower_lip_ratio",
    "rest_brow_mm",
    "rest_fissure_mm",
    "rest_corner_mm",
    "rest_corner_out_mm",
    *(f"{name}_mm" for name in _SYNKINESIS),
    "largest_synkinesis_mm",
    "brow_flicker",
    "smile_flicker",
    "cheek_flicker",
)


def likelier_side(performance: Performance) -> Side:
    """The side to describe, even when neither is clearly weak. Mirroring the face swaps it."""
    return performance.evidence().likelier_side


def features(performance: Performance, weak: Side) -> NDArray[np.float32]:
    """In the order of `FEATURES`; NaN for what was not seen."""
    peaks, strong = performance.peaks, other(weak)
    smiles = [peaks[movement] for movement in performance.tests("mouth")]
    closures = performance.tests("eye")
    rest_weak, rest_strong = performance.rest.side(weak), performance.rest.side(strong)

    def ratio(field: str, motions: list[Motion], least_mm: float = 1.5, sign: int = 1) -> float:
        own, opposite = (
            sign * sum(getattr(m.side(s), field) for m in motions) for s in (weak, strong)
        )
        return float(np.clip(own / opposite, -0.5, 1.25)) if opposite >= least_mm else nan

    def posed(*movements: Movement) -> list[Motion]:
        return [peaks[movement] for movement in movements if movement in peaks][:1]

    def lack_mm(movements: list[Movement]) -> float:
        efforts = [own_and_other(peaks[m].effort_mm(m), weak) for m in movements if m in peaks]
        return sum(b - a for a, b in efforts) / len(efforts) if efforts else nan

    def gap_mm(movement: Movement) -> float:
        gaps_mm = peaks[movement].fissure_mm if movement in closures else (nan, nan)
        own, opposite = own_and_other(gaps_mm, weak)
        # The other, shut eye's reading is the tracker's error, and this eye's may be out by as
        # much.
        return max(own - 2 * opposite, 0.0) if own < OPEN_MM + opposite else own - opposite

    def left_open() -> float:
        """The share of its resting gap that the gentlest closure leaves."""
        return gap_mm(closures[0]) / max(rest_weak.fissure_mm, 1.0) if closures else nan

    synkinesis = {name: _synkinesis(performance, weak, name) for name in _SYNKINESIS}
    values = (
        ratio("brow_mm", posed("brow_raise")),
        lack_mm(["brow_raise"]),
        left_open(),
        gap_mm("eyes_gentle"),
        gap_mm("eyes_tight"),
        *(ratio(field, smiles) for field in _LIFTS),
        lack_mm(performance.tests("mouth")),
        ratio("upper_lip_mm", posed("snarl", "upper_teeth")),
        ratio("ala_mm", posed("snarl"), 1.0),
        ratio("cheek_mm", posed("snarl"), 1.0),
        ratio("cheek_mm", smiles),
        ratio("corner_out_mm", posed("pucker"), sign=-1),
        ratio("lower_lip_mm", posed("lower_lip")),
        rest_weak.brow_mm - rest_strong.brow_mm,
        rest_weak.fissure_mm - rest_strong.fissure_mm,
        rest_weak.corner_mm - rest_strong.corner_mm,
        rest_weak.corner_out_mm - rest_strong.corner_out_mm,
        *synkinesis.values(),
        max((size for size in synkinesis.values() if not isnan(size)), default=nan),
        # Grades V and VI differ by a flicker of movement, which the plain ratios hardly show.
        *np.clip(
            (
                ratio("brow_mm", posed("brow_raise")),
                ratio("corner_up_mm", smiles),
                ratio("cheek_mm", [*posed("snarl"), *smiles]),
            ),
            -0.05,
            0.25,
        ),
    )
    return np.array(values, dtype=np.float32)


def _synkinesis(performance: Performance, side: Side, name: str) -> float:
    movements, region = _SYNKINESIS[name]
    peaks = [performance.peaks[movement] for movement in movements if movement in performance.peaks]
    sizes = [showing(peak, side, region).excess_mm for peak in peaks]
    return max((max(size, 0.0) for size in sizes if not isnan(size)), default=nan)
