"""`hemiface compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hemiface.clinic.commands import reading
from hemiface.errors import HemifaceError
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import print_json, say, warn

if TYPE_CHECKING:
    from hemiface.clinic.results.comparison import Comparison
    from hemiface.clinic.results.groups import Study

_HELP = "A session, a video, a photo or a folder of photos; or a folder with one for each patient."
_PAIR_FILES = ("comparison.pdf", "comparison.csv")
_GROUP_FILES = ("groups.pdf", "table_ii.csv", "table_iii.csv")


def compare(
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
    affected: options.Affected = None,
    mirrored: options.Mirrored = False,
    face: options.Face = None,
    eye_distance: options.EyeDistance = None,
    model: reading.Model = None,
    overwrite: options.Overwrite = False,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
) -> None:
    """Say whether a face is better, similar or worse; or compare two groups of examinations."""
    from hemiface.clinic import change_words
    from hemiface.clinic.intake import visits
    from hemiface.clinic.reports import examinations as tables
    from hemiface.clinic.results import comparison
    from hemiface.store.saving import check_free, save

    name = reading.short(name)
    inputs = reading.Inputs(
        affected, mirrored, eye_distance, model, cpu, patient, pictures, face=face
    )
    groups = not (visits.is_one(before) or visits.is_one(after))
    if (healthy or grades) and not groups:
        raise HemifaceError("--healthy and --grades are for groups: give two folders of patients.")
    if patient and groups:
        raise HemifaceError("--patient is for two visits, and these are two groups.")
    names = _GROUP_FILES if groups else _PAIR_FILES
    paths = (
        [] if out is None else [out] if out.suffix.lower() == ".pdf" else [out / n for n in names]
    )
    check_free(paths, overwrite)
    if paths:
        from hemiface.clinic.ui.report.groups import study_pdf
        from hemiface.clinic.ui.report.visits import Printed, change_pdf
        from hemiface.screens.paper import font_warning

    result: Comparison | Study
    if groups:
        result = _study(inputs, before, after, healthy, grades)
        made = (
            [study_pdf(result), tables.table_ii(result), tables.table_iii(result)] if paths else []
        )
    else:
        read = inputs.read([before, after])
        old, new = read[before], read[after]
        patient, result = visits.one_patient((old, new), patient), comparison.compare(old, new)
        inputs.reveal([before, after])
        made = []
        if paths:
            first, second = (Printed(read[path], inputs.photos[path]) for path in (before, after))
            made = [change_pdf(first, second, name), tables.comparison_table(result)]
        if paths and (warning := font_warning(name + patient)):
            warn(warning)
    save(dict(zip(paths, made, strict=False)), overwrite)
    if as_json:
        pair = isinstance(result, comparison.Comparison) and change_words.as_json(result)
        print_json(pair or result)
    else:
        _print_change(result) if isinstance(result, comparison.Comparison) else _print_study(result)
        for path in paths:
            say(f"Wrote {path}")
    inputs.finish()


def _study(
    inputs: reading.Inputs, before: Path, after: Path, healthy: Path | None, grades: Path | None
) -> "Study":
    from hemiface.clinic.intake.grade_table import find_row, read_grades
    from hemiface.clinic.intake.visits import by_patient, examinations_in, is_one
    from hemiface.clinic.results.groups import study

    rows = read_grades(grades) if grades else []
    folders = {folder: examinations_in(folder) for folder in (before, after)}
    for folder, paths in folders.items():
        if not paths:
            raise HemifaceError(f"{folder} holds no examination: give sessions, videos or photos.")
    if grades:
        matched = [{find_row(rows, path) for path in paths} - {None} for paths in folders.values()]
        if not all(matched) or matched[0] & matched[1]:
            raise HemifaceError(
                f"{grades} does not tell the two visits apart: name each examination with its "
                f"folder, as {before.absolute().name}/{folders[before][0].name}."
            )
    old, new = (by_patient(inputs.read(folders[f], True), f, rows) for f in (before, after))
    inputs.given += (before, after)
    inputs.opened.update(filter(None, [grades]))
    inputs.reveal([*folders[before], *folders[after]])
    if not old.keys() & new.keys():
        raise HemifaceError(f"No patient is in both {before} and {after}: name them alike in each.")
    well = [] if healthy is None else [healthy] if is_one(healthy) else examinations_in(healthy)
    return study(old, new, list(inputs.read(well, True).values()))


def _print_change(change: "Comparison") -> None:
    from hemiface.clinic import change_words, words

    for line in change_words.advice(change):
        say(f"Warning: {line}")
    if change.clinician_verdict:
        own = words.sentence(change.clinician_verdict)
        say(f"{own}, by the clinician's scores: {change_words.clinicians(change)}.")
    ours = "Our estimate: " * bool(change.scores)
    say(f"{ours}{change_words.verdict(change)}. {change_words.aspects(change)}")
    for each in change.stills:
        say(change_words.still(each))
    if change.expressions and not change.stills:
        _print_expressions(change)
    for region, *cells in map(change_words.effect, change.checkup):
        named = zip(change_words.CHECKUP_HEADS[1:], cells, strict=True)
        say(f"{region}. " + " ".join(f"{head}: {cell}." for head, cell in named if cell != "–"))
    for line in (*change_words.notes(change), change.after.caveat):
        say(line)


def _print_expressions(change: "Comparison") -> None:
    from hemiface.clinic import words
    from hemiface.screens.wording import number

    grades = (words.numeral(v.house_brackmann, "no grade") for v in (change.before, change.after))
    say(f"House-Brackmann, estimated: {' to '.join(grades)}")
    say(f"{'':16}{'':9}{'left, mm':16}{'right, mm':16}{'corrected index':18}published index")
    for each in change.expressions:
        columns = (
            (each.before.left_mm, each.after.left_mm, 1, 16),
            (each.before.right_mm, each.after.right_mm, 1, 16),
            (each.before.corrected.whole, each.after.corrected.whole, 3, 18),
            (each.before.index.whole, each.after.index.whole, 3, 0),
        )
        cells = "".join(
            f"{number(a, n)} to {number(b, n)}".ljust(wide) for a, b, n, wide in columns
        )
        say(f"{words.pose(each.movement):16}{each.verdict or '':9}{cells}")
    say(f"The vote on the index as published: {change.published_verdict or 'no verdict'}")
    for target in change.involuntary:
        say(
            f"Involuntary: {words.region(target).lower()}, {words.found_mm(target.before_mm)} "
            f"before and {words.found_mm(target.after_mm)} after"
        )


def _print_study(study: "Study") -> None:
    from hemiface.clinic import words
    from hemiface.screens.wording import number

    for row in study.table_iii:
        if row.warnings:
            say(f"Warning, {row.patient}: {words.warning_names(row.warnings)}.")
    labels = "".join(f"E{n}".rjust(8) for n in range(1, len(study.expressions) + 1))
    say(", ".join(f"E{n} {movement}" for n, movement in enumerate(study.expressions, 1)))
    say(f"{'Table II, median index':24}{labels}")
    for group in study.table_ii:
        medians = "".join(number(value, 3).rjust(8) for value in group.index.values())
        say(f"{group.group} ({group.count})".ljust(24) + medians)
    say(f"{'Table III':24}{labels}  vote      clinicians")
    for row in study.table_iii:
        votes = "".join((row.expressions.get(m) or "–").rjust(8) for m in study.expressions)
        grades = " to ".join(map(words.numeral, row.house_brackmann))
        say(
            f"{row.patient:24}{votes}  {row.verdict or '–':10}"
            f"{row.clinicians_verdict or '–'} ({grades})"
        )
    for line in (study.concordance.describe(), *study.notes):
        say(line)
