"""Whether an eye is open, shut or left ajar. This is the only place that decides it."""

from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.vocabulary import larger


def awake(measures: Measures) -> bool:
    """False only if the eyes are seen, and neither is open."""
    return not larger(measures.fissure_mm) < limits.AWAKE_MM


def is_shut(gap_mm: float) -> bool:
    return gap_mm < limits.SHUT_MM


def is_ajar(gap_mm: float, twin_mm: float, error_mm: float = 0.0) -> bool:
    """Whether a lid that should be shut surely leaves a gap. A gap that is neither ajar nor
    `is_shut` is undecided. `twin_mm` is the other eye's gap, or NaN."""
    least_mm = max(limits.SHUT_MM, limits.BELIEVED_ERRORS * error_mm)
    return gap_mm >= max(limits.OPEN_MM, least_mm) or gap_mm - twin_mm >= least_mm
