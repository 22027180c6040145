"""Reading one patient's sources as the visits of a study."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.logic.record import Examination, on_day
from hemiface.clinic.storage.examination import as_recorded, as_replayed
from hemiface.clinic.storage.photos import shots_of
from hemiface.clinic.study.sources import StudySource, Warn
from hemiface.clinic.study.visit import StudyPatient, StudyVisit, scores_of
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.files import printable
from hemiface.store.log import key_from
from hemiface.store.metadata import Software, read_metadata, this_software
from hemiface.store.patients import Patient, sessions_of
from hemiface.store.places import is_session, patient_folder
from hemiface.store.records import patient_log
from hemiface.store.scales import with_kept_scale
from hemiface.store.session import Session
from hemiface.tracking.runtime import ComputeDevice

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core


class VisitReader:
    """Loads the tracker once for all patients, and only if there are photos or videos."""

    def __init__(self, mirrored: bool, device: ComputeDevice, warn: Warn) -> None:
        self._mirrored, self._device, self._warn = mirrored, device, warn
        self._core: Core | None = None

    @cached_property
    def _software(self) -> Software:
        return this_software()

    def read(
        self, patient: StudyPatient, sources: Sequence[StudySource], step: Callable[[], None]
    ) -> None:
        """Fills in each source's visits."""
        kept: dict[object, Path] | None = None
        for source in sources:
            step()
            if source.stored:
                source.visits = [_of_session(patient, source.path, source.stored.examination)]
                continue
            try:
                if is_session(source.path):
                    source.visits = [_session(patient, source.path)]
                    continue
                kept = _kept_files(patient.code) if kept is None else kept
                source.visits = [
                    _session(patient, folder)
                    if (folder := kept.get(each.key) or kept.get((each.source, each.taken_at)))
                    else self._of_files(patient, source.path, each)
                    for each in self._files(patient, source.path)
                ]
            except HemifaceError as error:
                self._warn(str(error))
                source.visits = [self._unreadable(patient, source)]

    def _files(self, patient: StudyPatient, path: Path) -> list[Examination]:
        side = None if patient.affected == "both" else patient.affected
        settings = with_kept_scale(Settings(side), patient.code)
        reader = ExaminationReader(settings, self._mirrored, device=self._device)
        reader.core = self._core = self._core or reader.core
        reader.core.settings = settings
        reads, errors = reader.read_group([path], courses=True)
        if not reads:
            raise HemifaceError(" ".join(errors[:3]))
        for error in (*errors, *(each for read in reads.values() for each in read.errors)):
            self._warn(error)
        return [read.examination for read in reads.values()]

    def _of_files(self, patient: StudyPatient, path: Path, examination: Examination) -> StudyVisit:
        software = self._software
        return StudyVisit(patient, examination, path, software.hemiface, software.models)

    def _unreadable(self, patient: StudyPatient, source: StudySource) -> StudyVisit:
        """It still has its row, and counts as a visit that we did not grade."""
        key = source.key or key_from(*source.path.parts[-2:])
        empty = Examination(
            taken_at=on_day(date.today()), undated=True, asked=(), takes=(), key=key
        )
        visit = self._of_files(patient, source.path, empty)
        visit.unreadable = True
        return visit


def _session(patient: StudyPatient, folder: Path) -> StudyVisit:
    record, own = folder.parent, patient_folder(patient.code)
    if record.name == own.name and not own.is_dir() and patient_log(record).under("treatment/"):
        raise HemifaceError(
            f"{printable(folder)} cannot be judged without its patient's treatments, and that "
            f"record is not stored here: copy {printable(record)} into {printable(own.parent)}."
        )
    session = Session(folder)
    examination = as_recorded(session) or as_replayed(session)
    return _of_session(patient, folder, replace(examination, patient=patient.code))


def _of_session(patient: StudyPatient, folder: Path, examination: Examination) -> StudyVisit:
    software, scores = read_metadata(folder).software, list(scores_of(examination.ratings))
    return StudyVisit(
        patient, examination, folder, software.hemiface, software.models, False, scores
    )


def _kept_files(code: str) -> dict[object, Path]:
    """The patient's stored visits, by the key that their photos have as files, or by their video's
    name and time. Such a visit must not count twice, and may have been corrected, or be hidden."""
    kept: dict[object, Path] = {}
    for folder in sessions_of(Patient(code)):
        with suppress(HemifaceError):
            session = Session(folder)
            if digests := [shot.digest for shot in shots_of(session) if shot.digest]:
                kept[key_from(min(digests))] = folder
            if session.metadata.kind == "imported":
                kept[session.metadata.source, session.metadata.started_at] = folder
    return kept
