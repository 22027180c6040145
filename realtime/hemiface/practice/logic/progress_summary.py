"""What a patient can truly be told of their progress, and the days on which they practised."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from hemiface.practice.logic.adherence import is_whole
from hemiface.practice.logic.programme import Drill
from hemiface.practice.logic.progress import FIRST_DAYS, DailySeries, Practice, Trend, trends

ProgressChange = Literal["too_early", "none", "harder", "quieter", "stronger", "evener"]
_IN_ORDER: tuple[ProgressChange, ...] = (
    "harder",
    "quieter",
    "stronger",
    "evener",
)  # bad news is not hidden
# One day in twenty is outside the noise by chance, and there are many measures, so several days
# must agree.
_LATEST_DAYS = 3
_CURRENT_DAYS = 7  # an exercise that was last done longer ago says nothing of today


class ProgressSummary(Struct, frozen=True):
    change: ProgressChange = "too_early"
    movement: Drill | None = None  # in which it was seen
    sittings: dict[date, int] = {}
    measured: bool = False  # a programme of timed steps has no progress to speak of
    whole_today: int = 0  # sittings in which most of the programme was done


def progress_summary(practices: Sequence[Practice], today: date) -> ProgressSummary:
    sittings = dict(Counter(each.started_at.date() for each in practices if each.practised))
    whole = sum(is_whole(each) for each in practices if each.started_at.date() == today)
    current = [each for each in trends(practices) if (today - each.days[-1]).days < _CURRENT_DAYS]
    found = {change: trend.movement for trend in current for change in _changes(trend)}
    if change := next((change for change in _IN_ORDER if change in found), None):
        return ProgressSummary(change, found[change], sittings, True, whole)
    enough = any(len(trend.days) >= FIRST_DAYS + _LATEST_DAYS for trend in current)
    return ProgressSummary("none" if enough else "too_early", None, sittings, bool(current), whole)


def _changes(trend: Trend) -> Iterator[ProgressChange]:
    for series in trend.unwanted_mm.values():
        # Old figures for an eye that has since been taped say nothing of the present.
        if series.days[-1] == trend.days[-1] and (direction := _direction(series)):
            yield "harder" if direction > 0 else "quieter"
    evenness = _direction(trend.symmetry)
    weak = {"left": trend.left_mm, "right": trend.right_mm, None: None}[trend.affected]
    travel = _direction(weak) if weak else 0
    # Both sides move less when the patient learns to be gentle, which is no setback.
    if evenness < 0 and travel < 0:
        yield "harder"
    elif evenness > 0:
        yield "stronger" if travel > 0 else "evener"


def _direction(series: DailySeries) -> int:
    """1 if the latest days are all above the noise, -1 if all below it, and otherwise 0."""
    if len(series.values) < FIRST_DAYS + _LATEST_DAYS:
        return 0
    latest, (low, high) = series.values[-_LATEST_DAYS:], series.noise
    return (min(latest) > high) - (max(latest) < low)
