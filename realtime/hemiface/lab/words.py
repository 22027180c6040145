"""Gaps and steps of the wall clock in plain words, for the window and the terminal alike."""

from hemiface.screens import wording
from hemiface.store.timeline import ClockStep, Gap

_GAPS = {"no_pictures": "No pictures", "skipped": "Frames skipped", "restart": "Not recording"}


def gap_words(gap: Gap) -> str:
    return f"{_GAPS[gap.reason]} for {_length(gap.end_s - gap.start_s)}"


def step_words(step: ClockStep) -> str:
    way = "back" if step.by_s < 0 else "forward"
    return f"Computer's clock set {way} by {_length(abs(step.by_s))}"


def _length(duration_s: float) -> str:
    return f"{duration_s:.1f} s" if duration_s < 60 else wording.clock(round(duration_s))
