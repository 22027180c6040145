"""Making a session of a video or of photos that already exist."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hemiface.errors import no_such_face, printable
from hemiface.face.analysis.result import Result
from hemiface.face.measures.values import Measures
from hemiface.live.capture.frame import Frame
from hemiface.live.capture.video import Video
from hemiface.offers import offered
from hemiface.store import elsewhere
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, Metadata, describe
from hemiface.store.patients import load_patient
from hemiface.store.places import VISIT_FILE, patient_folder
from hemiface.store.records import editing_visit
from hemiface.store.scales import keep_scale, with_kept_scale
from hemiface.store.session import Progress, Session
from hemiface.store.whereabouts import FILM_BY_CONSENT
from hemiface.store.writer import SessionWriter
from hemiface.tracking.face import Face, Picture

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core


def import_video(
    path: Path,
    folder: Path,
    core: "Core",
    patient: str = "",
    *,
    taken_at: datetime | None = None,
    mirrored: bool = False,
    video: bool | None = True,
    progress: Progress = lambda share: None,
    note: Callable[[str], None] = lambda sentence: None,
) -> Session:
    """Analyses every frame. With `video` the session has its own upright copy of the pictures.
    None leaves that to the patient's consent, and the copy then goes if that is withdrawn."""
    by_consent = video is None and load_patient(patient).pictures
    video = (by_consent or not patient.strip()) if video is None else video
    core.settings = with_kept_scale(core.settings, patient)
    metadata = describe(
        "imported", patient, path.name, core.settings, mirrored=mirrored, video=video
    )
    metadata = replace(metadata, started_at=taken_at or metadata.started_at, undated=not taken_at)
    core.reset()
    core.tracker.mirrored = mirrored
    core.analyzer.conclude = offered("conclude_for")(patient, taken_at)
    with closing(Video.from_file(path, mirrored)) as source, _whole(folder, metadata) as writer:
        found = False
        if by_consent:
            with editing_visit(folder) as log:
                log.find(FILM_BY_CONSENT, True)
        for sentence in source.notes:
            note(sentence)
        for seq, (picture, t_s) in enumerate(source):
            face, result = core.process(picture, t_s)
            found |= face is not None
            writer.add(Frame(picture, seq, t_s, nan), face, result)
            for event in result.events:
                writer.add_event(event)
            if writer.fault:
                break
            progress(min(1.0, t_s / (source.duration_s or float("inf"))))
        if core.settings.face and not (found or writer.fault):
            raise no_such_face(printable(path.name), core.settings.face)
        for event in core.finish():
            writer.add_event(event)
    keep_scale(patient, core.settings, core.analyzer.learnt_scale_mm)
    return Session(folder)


def write_photos(
    folder: Path, metadata: Metadata, photos: Iterable[tuple[Picture, Face | None, Measures]]
) -> Session:
    """`metadata.photos` must be set. Photo n is frame n, at n seconds."""
    with _whole(folder, metadata) as writer:
        for n, (picture, face, measures) in enumerate(photos):
            writer.add(Frame(picture, n, float(n), nan), face, Result(float(n), measures))
    return Session(folder)


@contextmanager
def _whole(folder: Path, metadata: Metadata) -> Iterator[SessionWriter]:
    """Removes the session if the import fails, since the files can simply be imported again."""
    writer = SessionWriter(folder, metadata)
    try:
        with writer:
            yield writer
    except BaseException:
        for name in (METADATA, VISIT_FILE, VIDEO, DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm"):
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()
        elsewhere.forget(patient_folder(metadata.patient), folder)
        raise
