"""`hemiface summary` and `letter`."""

from pathlib import Path
from typing import Annotated

import typer

from hemiface.clinic.commands import reading
from hemiface.clinic.documents.letter import Letter
from hemiface.clinic.history import earlier_than, fresh_summary
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.storage.examination import Visit, visits_of
from hemiface.clinic.storage.scores import keep_letter, read_note, reveal
from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.screens.cli import options
from hemiface.screens.cli.output import say
from hemiface.store.patients import find_patient
from hemiface.store.preferences import chosen_rater, load_preferences, remember
from hemiface.store.saving import check_free, save

_Key = Annotated[str, typer.Argument(metavar="[KEY]", help="The visit. The latest if none.")]
_Lines = Annotated[list[str] | None, typer.Option(metavar="LINE", help="Repeat it for each line.")]


def summary(code: reading.Code, visit: _Key = "") -> None:
    """Print a visit's findings in plain sentences."""
    chosen, before, problems = _seen(code, visit)
    for line in _findings(chosen, before).splitlines():
        say(line)
    reading.fail_for(problems)


def letter(
    code: reading.Code,
    visit: _Key = "",
    out: Annotated[Path, typer.Option(metavar="FILE", help="The PDF.")] = Path("letter.pdf"),
    heading: _Lines = None,
    to: _Lines = None,
    plan: _Lines = None,
    signed: Annotated[str, typer.Option(metavar="NAME", help="If not the chosen rater.")] = "",
    name: reading.Name = "",
    overwrite: options.Overwrite = False,
) -> None:
    """Write a visit's letter: one page, and an appendix. The clinic's --heading is remembered,
    and --to and --plan are kept with the visit."""
    from hemiface.clinic.ui import reports

    check_free([out], overwrite)
    signer, name = reading.short(signed) or chosen_rater(), reading.short(name)
    chosen, before, problems = _seen(code, visit)
    note = read_note(chosen.folder)
    letterhead, addressee, planned = (
        kept if lines is None else "\n".join(map(printable, lines)).strip()
        for lines, kept in (
            (heading, load_preferences().letterhead),
            (to, note.addressee),
            (plan, note.plan),
        )
    )
    keep_letter(chosen.folder, note.summary, addressee, planned)
    remember(letterhead=letterhead)
    written = Letter(_findings(chosen, before), letterhead, addressee, planned, signer, name)
    earlier = before and ReadExamination.of(before)
    document = reports.letter(ReadExamination.of(chosen), earlier, written)
    save({out: reading.printed(document)}, overwrite)
    say(f"Wrote {out}")
    reading.fail_for(problems)


def _seen(code: str, key: str) -> tuple[Visit, Visit | None, list[str]]:
    """That visit and the one before it, whose estimates now count as seen."""
    visits, problems = visits_of(find_patient(code).code)
    if not (chosen := [each for each in visits if key in ("", each.key)]):
        raise HemifaceError(f"{code} has no such visit: `hemiface patient` lists them.")
    before = earlier_than(chosen[-1], visits)
    for each in filter(None, (chosen[-1], before)):
        reveal(each.folder)
    return chosen[-1], before, problems


def _findings(visit: Visit, before: Visit | None) -> str:
    earlier = before.examination if before else None
    return read_note(visit.folder).summary or fresh_summary(visit.examination, earlier)
