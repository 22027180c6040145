"""Reading one patient's sources as the visits of a study."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from hemiface.clinic.intake.adding import KeptFiles
from hemiface.clinic.intake.files import Warn, drafts_of
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.logic.record import Examination, on_day
from hemiface.clinic.storage.examination import as_recorded, as_replayed
from hemiface.clinic.study.sources import StudySource
from hemiface.clinic.study.visit import StudyPatient, StudyVisit, scores_of
from hemiface.errors import HemifaceError, printable
from hemiface.face.analysis.result import Settings
from hemiface.store.log import key_from
from hemiface.store.metadata import Software, read_metadata, this_software
from hemiface.store.places import is_session, patient_folder
from hemiface.store.records import patient_log
from hemiface.store.scales import with_kept_scale
from hemiface.store.session import Session
from hemiface.tracking.runtime import ComputeDevice


class VisitReader:
    """Loads the tracker once for all patients, and only if there are photos or videos."""

    def __init__(self, mirrored: bool, device: ComputeDevice, warn: Warn) -> None:
        self._reader, self._warn = ExaminationReader(mirrored=mirrored, device=device), warn

    @cached_property
    def _software(self) -> Software:
        return this_software()

    def read(
        self, patient: StudyPatient, sources: Sequence[StudySource], step: Callable[[], None]
    ) -> None:
        """Fills in each source's visits."""
        kept = cache(lambda: KeptFiles(patient.code))
        for source in sources:
            step()
            try:
                if source.stored:
                    source.visits = [_of_session(patient, source.path, source.stored.examination)]
                elif is_session(source.path):
                    source.visits = [_session(patient, source.path)]
                else:
                    source.visits = list(self._files(patient, source.path, kept()))
            except HemifaceError as error:
                self._reader.errors.append(str(error))
                source.visits = [self._unreadable(patient, source)]
            while self._reader.errors:
                self._warn(self._reader.errors.pop(0))

    def _files(self, patient: StudyPatient, path: Path, kept: KeptFiles) -> Iterator[StudyVisit]:
        """One that is also in the record must not count twice, and may be corrected or hidden."""
        side = None if patient.affected == "both" else patient.affected
        self._reader.record = with_kept_scale(Settings(side), patient.code)
        for draft, read in self._reader.read_all(drafts_of([path], courses=True)).items():
            if folder := kept.find(draft.taken_at, draft.name, draft.seen.shots):
                yield _session(patient, folder)
            else:
                yield self._of_files(patient, path, read.examination)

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
