"""Asking a live run to lead an examination."""

from typing import TYPE_CHECKING

from hemiface.clinic.mode.messages import ExamOptions

if TYPE_CHECKING:
    from hemiface.live.modes import Context, Mode


class Examine(ExamOptions, frozen=True):
    """Makes the mode, in the analysis process. Put it in `Plan.modes`, after the recording."""

    def __call__(self, context: "Context") -> "Mode":
        from hemiface.clinic.mode.examination import ExamMode  # only the analysis process loads it

        return ExamMode(context, self)
