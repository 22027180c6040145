"""A clinic's own examinations and grades, as cases to train on."""

import sys
from pathlib import Path

from hemiface.clinic import words
from hemiface.clinic.intake.files import sources_in
from hemiface.clinic.intake.grade_table import GradeRow, path_key, read_grades
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.results.assessment import assessment
from hemiface.errors import HemifaceError, printable
from hemiface.face.grading.mosaic import POSES
from tools.train.cases import Case


def cases(data: Path, table: Path, pictures: bool, mirrored: bool) -> list[Case]:
    """An examination that cannot be used is named on standard error and left out."""
    located = locate(data, [row for row in read_grades(table) if row.grade], table)
    reader = ExaminationReader(mirrored=mirrored)
    reader.wants_pictures = pictures
    found = []
    for row, path in located:
        try:
            read = reader.read(path)
            examination, performance = read.examination, read.examination.performance
            if not performance.whole or (pictures and not read.tiles.keys() >= set(POSES)):
                raise HemifaceError(words.faults(assessment(examination)) or "a pose is missing")
        except HemifaceError as error:
            print(f"Left out {printable(path)}: {error}", file=sys.stderr)
            continue
        # Unless told otherwise, what shares a top folder is one patient's.
        patient = row.patient or examination.patient or path.relative_to(data).parts[0]
        assert row.grade
        found.append(Case("/".join(path_key(patient)), row.grade, performance, read.tiles))
    return found


def locate(data: Path, rows: list[GradeRow], table: Path) -> list[tuple[GradeRow, Path]]:
    """Each row's examination. This comes before the long work, so that a slip costs nothing."""
    paths: dict[tuple[str, ...], set[Path]] = {}
    for path in sources_in(data):
        for spelling in (path, path.with_suffix("")) if path.is_file() else (path,):
            key = path_key(str(spelling.absolute()))
            for start in range(len(key)):
                paths.setdefault(key[start:], set()).add(path)
    located = []
    for row in rows:
        named = path_key(row.examination)
        fitting = paths.get(path_key(row.patient) + named) or paths.get(named, set())
        if len(fitting) != 1:
            raise HemifaceError(
                f"{printable(table)}, line {row.line}: “{row.examination}” names "
                f"{len(fitting) or 'none'} of the examinations in {printable(data)}: "
                "write its path from that folder."
            )
        located.append((row, next(iter(fitting))))
    return located
