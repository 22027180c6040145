"""A session's one clock: where its parts lie on it, its gaps, and steps of the wall clock."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

CLOCK_STEP = "clock_step"  # the name of the documents
# Frames have a gap between them when they are this far apart, and this many times as far as the
# frames around them.
_GAP_S, _GAP_STEPS, _AROUND = 0.25, 2.5, 8


class ClockStep(Struct, frozen=True):
    """The computer's clock was set. The session's times, and `captured_at`, went on as before."""

    t_s: float
    by_s: float  # negative if it was set back


class Gap(Struct, frozen=True):
    """A stretch with no frames, from the one before it to the one after."""

    start_s: float
    end_s: float
    reason: Literal["no_pictures", "skipped", "restart"]


class PartOffset(NamedTuple):
    """What is added to a part's own numbers to make them the session's."""

    frames: int = 0
    t_s: float = 0.0
    captured_at: float = 0.0
    event_id: int = 0


def find_gaps(t_s: np.ndarray, seq: np.ndarray, part: np.ndarray) -> list[Gap]:
    steps_s, counts, restarts = np.diff(t_s), np.diff(seq).clip(1), np.diff(part) != 0
    gaps = []
    for at in np.flatnonzero((steps_s > _GAP_S) | restarts).tolist():
        near = slice(max(0, at - _AROUND), at + _AROUND + 1)
        ends_s = float(t_s[at]), float(t_s[at + 1])
        if restarts[at]:
            gaps.append(Gap(*ends_s, "restart"))
        elif steps_s[at] > _GAP_STEPS * np.median(steps_s[near]):
            skipped_s = counts[at] * np.median(steps_s[near] / counts[near])
            gaps.append(
                Gap(*ends_s, "skipped" if skipped_s > 0.75 * steps_s[at] else "no_pictures")
            )
    return gaps
