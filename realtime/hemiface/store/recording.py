"""Asking a live run to record. It is quick to import, since the recorder is loaded only later."""

from pathlib import Path
from typing import TYPE_CHECKING

from hemiface.store.metadata import SessionKind
from hemiface.store.places import already_taken, check_local, is_taken, new_session_folder
from hemiface.store.recorder_messages import RecorderOptions

if TYPE_CHECKING:
    from hemiface.live.modes import Context, Mode


class Recording(RecorderOptions, frozen=True):
    """Makes the recorder, in the analysis process. Put it first in `Plan.modes`: then it has stored
    each frame before the other modes see it, and closes after them."""

    def __call__(self, context: "Context") -> "Mode":
        from hemiface.store.recorder import Recorder

        recorder = Recorder(context, self)
        if self.folder and self.hidden:
            from hemiface.store.records import editing_visit

            with editing_visit(self.folder) as log:
                log.find("hidden", True)
        return recorder


def plan_recording(
    kind: SessionKind,
    record: Path | None,
    no_video: bool = False,
    patient: str = "",
    *,
    always: bool = False,
    rater: str | None = None,
) -> Recording:
    """What --record, --no-video and --patient mean in every live command.

    With `always`, a run without --record is still kept, in the patient's own folder and with no
    video: pictures are stored only when asked for.
    """
    if record is not None:
        record = record.expanduser().absolute()
        if is_taken(record):
            raise already_taken(record)
    elif always:
        record, no_video = new_session_folder(patient, kind), True
    if record is not None:
        check_local(record)
    return Recording(record, kind, patient, not no_video, rater)
