"""Finding the examinations in a folder of visits, or of patients."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from hemiface.clinic.intake import dates, files
from hemiface.clinic.intake.grade_table import GradeRow, find_row
from hemiface.clinic.intake.reader import session_at
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.storage.examination import VISIT_KINDS
from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.store.elsewhere import sessions_elsewhere
from hemiface.store.metadata import Metadata, read_metadata
from hemiface.store.places import find_sessions, patient_folder

_DEEPEST = 4  # clinic, patient, visit, and one to spare


def is_one(path: Path) -> bool:
    """Whether a path is one examination, or no folder at all."""
    return not path.is_dir() or bool(session_at(path) or files.photos_in(path))


def examinations_in(folder: Path, depth: int = 0) -> list[Path]:
    """Sessions of examinations, videos and folders of photos, in order of name."""
    found = []
    for path in files.listed(folder):
        if files.is_video(path):
            found.append(path)
        elif session_at(path) == path:
            if (about := _about(path)) is None or about.kind in VISIT_KINDS:
                found.append(path)
        elif path.is_dir():
            deeper = depth < _DEEPEST and not path.is_symlink()
            found += [path] if is_one(path) else examinations_in(path, depth + 1) if deeper else []
    return found


def one_patient(examinations: Iterable[Examination], code: str = "") -> str:
    """The patient code that they share. Photos and videos have no code, and are assumed to be that
    patient's."""
    codes = {patient_folder(c): c for c in (code, *(each.patient for each in examinations)) if c}
    if len(codes) > 1:
        raise HemifaceError(
            f"These are of different patients ({', '.join(list(codes.values())[:3])}): "
            "give one patient's."
        )
    return next(iter(codes.values()), "")


def check_dated(examinations: Mapping[Path, Examination]) -> None:
    """Before visits are put in order by their dates."""
    named = {path: _named_day(path) for path in examinations}
    counts = Counter(named.values())
    for path, each in examinations.items() if len(examinations) > 1 else ():
        if each.undated or (each.taken_at == named[path] and counts[each.taken_at] > 1):
            remedy = (
                "give its day with `hemiface correct --date`"
                if session_at(path)
                else "put the visit's own day in its name, as “visit 2025-03-14”"
            )
            raise HemifaceError(
                f"Nothing says for sure when {printable(path)} was taken, so the visits cannot be "
                f"put in order: {remedy}."
            )


def _named_day(path: Path) -> datetime | None:
    if session_at(path):
        return None
    held = (files.photos_in(path) or files.listed(path)) if path.is_dir() else [path]
    return dates.named_day(held[0])


def by_patient(
    examinations: Mapping[Path, Examination], folder: Path, rows: Sequence[GradeRow] = ()
) -> dict[str, Examination]:
    """One group's examinations, each under its code or else its name within the folder, with the
    clinicians' grades from a table where that has them."""
    found: dict[str, Examination] = {}
    for path, examination in examinations.items():
        own = path.relative_to(folder)
        key = examination.patient or printable(own.stem if path.is_file() else own.parts[0])
        if key in found:
            raise HemifaceError(
                f"{printable(folder)} holds two examinations of {key}: keep one for each patient."
            )
        if row := find_row(rows, path):
            entries = replace(
                examination.entries,
                house_brackmann=row.grade or examination.entries.house_brackmann,
                sunnybrook=examination.entries.sunnybrook
                if row.sunnybrook is None
                else row.sunnybrook,
            )
            examination = replace(examination, entries=entries, ratings=())
        found[key] = examination
    return found


@dataclass(frozen=True)
class Gathered:
    examinations: list[Path]
    practice: list[Path]
    patient: str  # whose practice it is
    searched: bool  # some were found in a folder of visits, not named one by one


def gather(paths: Sequence[Path], patient: str = "") -> Gathered:
    """What a report is made of: all in and under the paths or, with none, the patient's own."""
    if not paths and not patient:
        raise HemifaceError("Nothing to report on: give an examination, or --patient CODE.")
    if not paths and not patient_folder(patient).is_dir():
        raise HemifaceError(f"No session of {patient} is stored here: check the code.")
    away = [] if paths else sessions_elsewhere(patient_folder(patient))
    kinds = (*VISIT_KINDS, "practice")
    away = [each for each in away if (about := _about(each)) and about.kind in kinds]
    paths = paths or [patient_folder(patient), *away]
    sessions = {
        each: _about(each) for path in paths for each in find_sessions(session_at(path) or path)
    }
    practice = {
        each: about for each, about in sessions.items() if about and about.kind == "practice"
    }
    found = [each for path in paths for each in ([path] if is_one(path) else examinations_in(path))]
    examinations = [each for each in dict.fromkeys(found) if session_at(each) not in practice]
    if not examinations and not practice:
        raise HemifaceError(
            f"{printable(paths[0])} holds no examination and no practice: give sessions, videos "
            "or folders of photos."
        )
    code = next((about.patient for about in practice.values()), "")
    if patient and code and patient_folder(patient) != patient_folder(code):
        raise HemifaceError(f"The practice here is that of {code}, not {patient}: check the code.")
    return Gathered(examinations, list(practice), code, not all(map(is_one, paths)))


def _about(session: Path) -> Metadata | None:
    """None if it is damaged, which reading it will then report."""
    with suppress(HemifaceError):
        return read_metadata(session)
    return None
