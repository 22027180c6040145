"""Reading one patient's sources as the visits of a study."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from hemiface.clinic.intake import files
from hemiface.clinic.intake.adding import KeptFiles
from hemiface.clinic.intake.files import Warn, drafts_of, session_at
from hemiface.clinic.intake.grade_table import path_key
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.logic.record import Examination, on_day
from hemiface.clinic.storage.examination import Visit, as_recorded, as_replayed
from hemiface.clinic.storage.scores import read_note
from hemiface.clinic.study.score_table import ScoreRow
from hemiface.clinic.study.visit import StudyPatient, StudyVisit, scores_of, without_when
from hemiface.errors import HemifaceError, printable
from hemiface.face.analysis.result import Settings
from hemiface.store.log import key_from
from hemiface.store.metadata import Software, read_metadata, this_software
from hemiface.store.places import is_session, patient_folder
from hemiface.store.records import patient_log
from hemiface.store.scales import with_kept_scale
from hemiface.store.session import Session
from hemiface.tracking.runtime import ComputeDevice

_NAMES_NOBODY = re.compile(
    r"|photos?|pictures?|images?|videos?|(?:img|vid|pxl|dsc|mvi|mov)[\W\d_]*", re.IGNORECASE
)


@dataclass(eq=False)
class StudySource:
    """A session, a video or a folder of photos. A folder may hold several visits."""

    path: Path
    patient: str
    coded: bool = False  # a session says whose it is, and no table changes that
    named: bool = True  # the patient is named in its path, below the folder that was given
    key: str = ""  # of a session
    stored: Visit | None = None
    visits: list[StudyVisit] = field(default_factory=list)  # once it has been read


def sources_in(given: Path, warn: Warn) -> Iterator[StudySource]:
    if not given.exists():
        raise HemifaceError(f"{printable(given)} does not exist: check its name.")
    root = (session_at(given) or given).resolve()
    for path in files.sources_in(root, warn, beside_photos=True):
        source = _by_name(path, root)
        if is_session(path):
            try:
                about = read_metadata(path)
                source.key = read_note(path).key
            except HemifaceError as error:
                warn(str(error))
                continue
            source.patient, source.coded = about.patient or source.patient, bool(about.patient)
        yield source


def _by_name(path: Path, root: Path) -> StudySource:
    """The patient is the first name below the given folder that says more than when it was.
    Failing that, bare digits are a code though they could be a date: two people are never made
    one."""
    plain = path if path.is_dir() else path.with_suffix("")
    below = plain.parts[len(root.parts) :]
    above = plain.parts[: len(root.parts)][::-1]
    names = [without_when(printable(part)) for part in below]
    names += [part for part in below if part.isdecimal()]
    inside = len(names)
    names += [part for part in above[:1] if part.isdecimal()]
    names += [without_when(printable(part)) for part in above]
    for place, name in enumerate(names):
        if not _NAMES_NOBODY.fullmatch(name):
            return StudySource(path, name, named=place < inside or not below)
    return StudySource(path, printable(plain.name))


class SourceIndex:
    """Looks up what a spreadsheet's rows name, each in a time that does not grow with the study."""

    def __init__(self, sources: Sequence[StudySource]) -> None:
        self._by_end: dict[tuple[str, ...], list[StudySource]] = defaultdict(list)
        self._by_patient_and_end: dict[tuple[tuple[str, ...], ...], list[StudySource]] = (
            defaultdict(list)
        )
        held = Counter(place for each in sources for place in (each.path, *each.path.parents))
        for source in sources:
            paths = {source.path} if source.path.is_dir() else {source.path.with_suffix("")}
            if held[source.path.parent] == 1:  # a visit's folder, with only its video
                paths.add(source.path.parent)
            keys = [path_key(str(path)) for path in {source.path, *paths}]
            ends = {key[start:] for key in keys for start in range(len(key))}
            for end in (ends | {path_key(source.key)}) - {()}:
                self._by_end[end].append(source)
                self._by_patient_and_end[path_key(source.patient), end].append(source)

    def named_by(self, row: ScoreRow) -> list[StudySource]:
        patient, end = path_key(row.patient), path_key(row.examination)
        if not patient:
            return self._by_end.get(end, [])
        if theirs := self._by_patient_and_end.get((patient, end)):
            return theirs
        if under := [each for each in self._by_end.get(patient + end, ()) if not each.coded]:
            return under
        # "visit 2" of a patient who has no such folder is not somebody else's "visit 2".
        found = self._by_end.get(end, [])
        if len(found) != 1 or found[0].coded:
            return []
        spelt_out = "/".join(path_key(found[0].patient)) in "/".join(end)
        return found if spelt_out or not found[0].named else []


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
