"""Finding a study's examinations in folders, and whose each one is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hemiface.clinic.intake import files
from hemiface.clinic.intake.files import Warn, session_at
from hemiface.clinic.intake.grade_table import path_key
from hemiface.clinic.storage.examination import Visit
from hemiface.clinic.storage.scores import read_note
from hemiface.clinic.study.score_table import ScoreRow
from hemiface.clinic.study.visit import StudyVisit, without_when
from hemiface.errors import HemifaceError, printable
from hemiface.store.metadata import read_metadata
from hemiface.store.places import is_session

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
        for source in sources:
            paths = {source.path} if source.path.is_dir() else {source.path.with_suffix("")}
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
