"""`hemiface study` and `hemiface validate`."""

from pathlib import Path
from typing import Annotated

import typer

from hemiface.clinic.commands import reading
from hemiface.clinic.storage import scores
from hemiface.clinic.study import validation
from hemiface.clinic.study.gathering import StudyInputs, gather_study, replace_names
from hemiface.clinic.study.score_table import read_scores
from hemiface.clinic.study.table import FILES, VISITS, study_tables
from hemiface.clinic.study.validation_document import validation_document
from hemiface.clinic.study.visit import StudyVisit
from hemiface.errors import HemifaceError, printable
from hemiface.screens.cli import options
from hemiface.screens.cli.output import print_json, progress_bar, say, warn
from hemiface.store.metadata import this_software
from hemiface.store.saving import check_free, save
from hemiface.vocabulary import counted

Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FOLDER]...",
        readable=False,
        help="Folders of sessions, videos or photos, with a folder for each patient. With no "
        "folder and no --patient, every stored patient is taken.",
    ),
]
Codes = Annotated[
    list[str] | None,
    typer.Option("--patient", metavar="CODE", help="A stored patient. Repeat it for more."),
]
Tables = Annotated[
    list[Path] | None,
    typer.Option(
        "--scores",
        metavar="FILE",
        readable=False,
        help="A CSV table of raters' scores, sides or onsets. Repeat it for more.",
    ),
]
Blind = Annotated[
    bool, typer.Option("--blind", help="The raters in those tables had not seen our estimates.")
]


def study(
    paths: Paths = None,
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="A folder, or a .csv with the rest beside it.")
    ] = Path("study"),
    codes: Codes = None,
    tables: Tables = None,
    blind: Blind = False,
    days_from_onset: Annotated[
        bool, typer.Option("--days-from-onset", help="Leave out dates, and the files' names.")
    ] = False,
    reveal: Annotated[
        bool,
        typer.Option("--reveal", help="Write hidden estimates too. No later score is then blind."),
    ] = False,
    mirrored: options.Mirrored = False,
    overwrite: options.Overwrite = False,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
) -> None:
    """Write one table of any number of patients, with a row for each visit."""
    places = {name: out / name for name in FILES}
    if out.suffix.lower() == ".csv":
        places = {name: out.with_name(f"{out.stem}_{name}") for name in FILES} | {VISITS: out}
    if {path.resolve() for path in places.values()} & {path.resolve() for path in tables or ()}:
        raise HemifaceError("That would replace a table of scores: give another --out.")
    check_free(places.values(), overwrite)
    visits, problems = _gathered(paths, codes, tables, blind, mirrored, cpu)
    if days_from_onset:
        replace_names(visits)
    made = study_tables(visits, this_software().models, not days_from_onset, reveal)
    hidden = [visit for visit in visits if visit.hidden]
    for visit in hidden if reveal else ():
        scores.reveal(visit.path)
    save({places[name]: content for name, content in made.items()}, overwrite)

    patients = {visit.patient.code: visit.patient for visit in visits}
    if hidden and not reveal:
        warn(
            f"The estimates and measures of {counted(len(hidden), 'visit')} are hidden until "
            "scored, and were left out: --reveal writes them."
        )
    if days_from_onset and (lacking := sum(not each.onset for each in patients.values())):
        warn(
            f"There is no onset for {counted(lacking, 'patient')}, so their visits have no day: "
            "give it with `hemiface patient --onset`, or in a column of --scores."
        )
    if as_json:
        files = [printable(path) for path in places.values()]
        print_json({"files": files, "visits": len(visits), "patients": len(patients)})
    else:
        say(f"{counted(len(visits), 'visit')} of {counted(len(patients), 'patient')}.")
        for path in places.values():
            say(f"Wrote {path}")
    raise typer.Exit(bool(problems))


def validate(
    paths: Paths = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The PDF.")] = Path("validation.pdf"),
    codes: Codes = None,
    tables: Tables = None,
    blind: Blind = False,
    mirrored: options.Mirrored = False,
    overwrite: options.Overwrite = False,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
) -> None:
    """Test our estimates against your raters' scores. The PDF holds only totals."""
    if out.suffix.lower() != ".pdf":
        raise HemifaceError("--out is the PDF's name: end it with .pdf.")
    check_free([out], overwrite)
    visits, problems = _gathered(paths, codes, tables, blind, mirrored, cpu)
    found = validation.validate(visits, len(problems))
    if not found.sections:
        raise HemifaceError(
            "Nobody has scored these visits: enter scores with `hemiface score`, or give a table "
            "of them with --scores."
        )
    document = validation_document(found)
    save({out: reading.printed(document)}, overwrite)
    if as_json:
        print_json(found)
    else:
        reading.print_blocks(document.body)
        raters = enumerate(validation.raters_of(visits), 1)
        say(f"Raters, by number: {', '.join(f'{n} {name or _UNNAMED}' for n, name in raters)}.")
        say(f"Wrote {out}")
    raise typer.Exit(bool(problems))


def _gathered(
    paths: list[Path] | None,
    codes: list[str] | None,
    tables: list[Path] | None,
    blind: bool,
    mirrored: bool,
    cpu: bool,
) -> tuple[list[StudyVisit], list[str]]:
    """The visits, and what was left out, which has been said by then."""
    if blind and not tables:
        raise HemifaceError("--blind is for --scores: a stored score has its own mark.")
    rows, problems = [], []
    named = list({table.resolve(): table for table in tables or ()}.values())
    for table in named:
        rater = printable(table.with_suffix("")) if len(named) > 1 else ""  # a table each
        own, unused = read_scores(table, rater, "blind" if blind else "unstated")
        rows += own
        if unused:
            warn(f"{printable(table)}: these columns are not used: {', '.join(unused)[:300]}.")

    def note_problem(problem: str) -> None:
        problems.append(problem)
        warn(problem)

    inputs = StudyInputs(paths or (), codes or (), rows, mirrored, "cpu" if cpu else "auto")
    with progress_bar("Reading") as progress:
        return gather_study(inputs, note_problem, progress), problems


_UNNAMED = "(no name)"
