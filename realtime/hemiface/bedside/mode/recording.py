"""A bed's recording, which must never keep the bed from being watched."""

from contextlib import suppress

from hemiface.errors import HemifaceError
from hemiface.live.modes import Context, Mode
from hemiface.store.metadata import read_metadata
from hemiface.store.places import already_taken, is_taken, patient_folder
from hemiface.store.recorder_messages import RECORDER, RecorderState
from hemiface.store.recording import Recording
from hemiface.store.stays import Stay


class _Unrecorded(Mode):
    name = RECORDER

    def __init__(self, why: str) -> None:
        self._state = RecorderState(warning=f"Nothing is being recorded. {why}")

    def state(self) -> RecorderState:
        return self._state

    def close(self) -> RecorderState:
        return self._state


def record_or_warn(recording: Recording, context: Context) -> Mode:
    try:
        return recording(context)
    except HemifaceError as error:
        return _Unrecorded(str(error))


def may_record(recording: Recording, stay: Stay, resumed: bool) -> bool:
    """Whether to record. Only the stay that began a recording may go on with it in the same
    folder."""
    if recording.folder is None or not is_taken(recording.folder):
        return True
    if not stay.first:  # it ended with an earlier patient
        return False
    with suppress(HemifaceError):
        about = read_metadata(recording.folder)
        theirs = patient_folder(about.patient) == patient_folder(stay.patient)
        if resumed and theirs and about.kind == "bedside":
            return True
    raise already_taken(recording.folder)
