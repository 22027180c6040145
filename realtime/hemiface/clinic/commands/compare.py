"""`hemiface compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from hemiface.clinic import change_words
from hemiface.clinic.commands import reading
from hemiface.clinic.documents.comparison import comparison_document, groups_document
from hemiface.clinic.intake.files import drafts_of, is_source, sources_in
from hemiface.clinic.intake.grade_table import GradeRow, find_row, read_grades
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.reports import examinations as tables
from hemiface.clinic.results import comparison
from hemiface.clinic.results.groups import Study, study
from hemiface.errors import HemifaceError, printable
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import print_json, say
from hemiface.store.saving import check_free, save

_HELP = "A session, a video, a photo or a folder of photos; or a folder with one for each patient."
_PAIR_FILES = ("comparison.pdf", "comparison.csv")
_GROUP_FILES = ("groups.pdf", "table_ii.csv", "table_iii.csv")


def compare(
    seeing: options.Seeing,
    before: Annotated[Path, typer.Argument(metavar="BEFORE", readable=False, help=_HELP)],
    after: Annotated[
        Path, typer.Argument(metavar="AFTER", readable=False, help="The same, later.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the curves and tables here, or to one PDF file."),
    ] = None,
    healthy: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For groups: healthy people's examinations.")
    ] = None,
    grades: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="For groups: the clinicians' grades, as CSV."),
    ] = None,
    name: reading.Name = "",
    patient: recording.Patient = "",
    pictures: reading.Pictures = False,
    model: reading.Model = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Say whether a face is better, similar or worse; or compare two groups of examinations."""
    name, groups = reading.short(name), not (is_source(before) or is_source(after))
    inputs = reading.Inputs(seeing, model, patient, pictures)
    if (healthy or grades) and not groups:
        raise HemifaceError("--healthy and --grades are for groups: give two folders of patients.")
    if patient and groups:
        raise HemifaceError("--patient is for two visits, and these are two groups.")
    paths = [out / each for each in (_GROUP_FILES if groups else _PAIR_FILES)] if out else []
    if out and out.suffix.lower() == ".pdf":
        paths = [out]
    check_free(paths, overwrite)
    result: object
    if groups:
        result = study = _study(inputs, before, after, healthy, grades)
        document, caveat = groups_document(study), "Not clinically validated."
        sheets = [tables.table_ii(study), tables.table_iii(study)]
    else:
        reads = list(inputs.read(drafts_of([before, after])).values())
        old, new = reads[0], reads[-1]  # one and the same, if the paths are
        visits = old.examination, new.examination
        reading.one_patient(visits, patient)
        inputs.reveal(reads)
        change = comparison.compare(*visits)
        document, caveat = comparison_document(change, visits), change.after.caveat
        result, sheets = change_words.as_json(change), [tables.comparison_table(change)]
    if paths:
        from hemiface.clinic.ui.reports import change_report

        report = reading.printed(document if groups else change_report(old, new, name))
        save(dict(zip(paths, [report, *sheets], strict=False)), overwrite)
    if as_json:
        print_json(result)
    else:
        reading.print_blocks(document.body)
        for line in (caveat, *(f"Wrote {path}" for path in paths)):
            say(line)
    inputs.finish(filter(None, (before, after, healthy)), [*paths, *filter(None, [grades])])


def _study(
    inputs: reading.Inputs, before: Path, after: Path, healthy: Path | None, grades: Path | None
) -> Study:
    def read(sources: Sequence[Path]) -> dict[Path, Examination]:
        found = inputs.read(drafts_of(sources), one_person=False, go_on=True)
        inputs.reveal(found.values())
        return {draft.source: each.examination for draft, each in found.items()}

    rows = read_grades(grades) if grades else []
    folders = {folder: list(sources_in(folder)) for folder in (before, after)}
    for folder, paths in folders.items():
        if not paths:
            raise HemifaceError(f"{folder} holds no examination: give sessions, videos or photos.")
    if grades:
        matched = [{find_row(rows, path) for path in paths} - {None} for paths in folders.values()]
        if len(matched) < 2 or not all(matched) or matched[0] & matched[1]:
            raise HemifaceError(
                f"{grades} does not tell the two visits apart: name each examination with its "
                f"folder, as {before.absolute().name}/{folders[before][0].name}."
            )
    old, new = (_by_patient(read(folders[folder]), folder, rows) for folder in (before, after))
    if not old.keys() & new.keys():
        raise HemifaceError(f"No patient is in both {before} and {after}: name them alike in each.")
    return study(old, new, list(read(list(sources_in(healthy))).values()) if healthy else [])


def _by_patient(
    examinations: dict[Path, Examination], folder: Path, rows: Sequence[GradeRow]
) -> dict[str, Examination]:
    """Each under its code or else its name within the folder, with the table's grades."""
    found = {}
    for path, examination in examinations.items():
        own = path.relative_to(folder)
        key = examination.patient or printable(own.stem if path.is_file() else own.parts[0])
        if key in found:
            raise HemifaceError(
                f"{printable(folder)} holds two examinations of {key}: keep one for each patient."
            )
        if row := find_row(rows, path):
            given = {"house_brackmann": row.grade, "sunnybrook": row.sunnybrook}
            given = {scale: score for scale, score in given.items() if score is not None}
            entries = replace(examination.entries, **given)
            examination = replace(examination, entries=entries, ratings=())
        found[key] = examination
    return found
