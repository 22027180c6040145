"""Whether a command that names a taken folder is the one that was cut short there."""

import time
from contextlib import suppress
from pathlib import Path

from hemiface.errors import HemifaceError, printable
from hemiface.face.analysis.result import Settings
from hemiface.live.capture.devices import is_live
from hemiface.store.places import patient_folder
from hemiface.store.session import Session

# After this long, the same command may well be meant for another visit.
WITHIN_S = 3600.0


def may_resume(folder: Path, source: str, patient: str, settings: Settings, video: bool) -> bool:
    with suppress(HemifaceError):
        session = Session(folder)
        about, last = session.metadata, list(session.parts)[-1]
        return (
            session.state in ("interrupted", "disk_full", "failed")
            and (about.kind, about.affected, about.video) == ("monitor", settings.affected, video)
            and patient_folder(about.patient) == patient_folder(patient)
            and about.source == _as_stored(source)
            and abs(time.time() - last.zero_at - last.span_s[1]) < WITHIN_S
        )
    return False


def _as_stored(source: str) -> str:
    from hemiface.live.capture.video import public_url  # loads the decoders

    if "://" in source:
        return public_url(source)
    if is_live(source):
        return f"camera {Path(source).resolve().name.removeprefix('video')}"
    return printable(Path(source).name)
