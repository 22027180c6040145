"""`hemiface patient`, `settle` and `delete`."""

from contextlib import nullcontext
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict, replace

from hemiface.clinic import conflicts, words
from hemiface.clinic.commands import reading
from hemiface.clinic.conflicts import Conflict, conflicts_of
from hemiface.clinic.history import background
from hemiface.clinic.logic.entries import SCALES
from hemiface.clinic.storage.examination import visits_of
from hemiface.clinic.storage.treatments import answers_of, treatments_of
from hemiface.clinic.storage.visits import check_day
from hemiface.errors import HemifaceError, printable
from hemiface.screens.cli import options
from hemiface.screens.cli.output import print_json, say, warn
from hemiface.store import patients
from hemiface.store.elsewhere import note_found
from hemiface.store.holding_words import STAYS, described
from hemiface.store.holdings import check_unused, clear_abandoned, holdings
from hemiface.store.metadata import VIDEO
from hemiface.store.patients import Patient, delete_patient, find_patient
from hemiface.store.records import locked
from hemiface.store.whereabouts import finish
from hemiface.vocabulary import counted


class Sides(StrEnum):
    left = "left"
    right = "right"
    both = "both"
    unknown = "unknown"


def patient(
    code: reading.Code,
    affected: Annotated[
        Sides | None, typer.Option(case_sensitive=False, help="Giving it adds a new patient.")
    ] = None,
    onset: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="When the palsy began."),
    ] = None,
    cause: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Such as Bell's palsy.")
    ] = None,
    pictures: Annotated[
        bool | None,
        typer.Option(help="Keep one picture of each pose. --no-pictures deletes those kept."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Add a patient or change what is known of them, and list their visits and treatments."""
    changes: dict[str, object] = {}
    if onset:
        check_day(onset.date())
    for field, value in (
        ("onset", onset and onset.date()),
        ("pictures", pictures),
        ("cause", cause and reading.short(cause)),
    ):
        changes |= {field: value} if value is not None else {}
    if affected:
        side = affected.value if affected in (Sides.left, Sides.right) else None
        changes |= {"affected": side, "both_sides": affected == Sides.both}
    with locked() if changes else nullcontext():
        if affected and not patients.is_known(code):
            patients.add_patient(code, None)
        found = replace(patients.find_patient(code), **changes)
        if changes:
            patients.save_patient(found)

    (visits, problems), given, answers = visits_of(code), treatments_of(code), answers_of(code)
    conflicts = conflicts_of(code)
    if as_json:
        listed = [
            {
                "key": key,
                "session": printable(folder),
                "taken_at": each.when,
                "ratings": [
                    {**asdict(r), "blind": [scale for scale in SCALES if r.is_blind(scale)]}
                    for r in ratings
                ],
                "hb_estimate": None if each.hidden else each.grade.house_brackmann,
            }
            for key, folder, each, ratings in visits
        ]
        record = {"visits": listed, "treatments": given, "questionnaires": answers}
        disputed = [{"key": c.key, "about": c.about, "choices": c.choices} for c in conflicts]
        print_json({**asdict(found), **record, "conflicts": disputed})
    else:
        kept = "Pictures are kept" if found.pictures else "Pictures are not kept"
        films = sum((each / VIDEO).exists() for each in patients.sessions_of(found))
        but = f", but for {counted(films, 'recording')} with video" if films else ""
        say(f"{found.code}. {background(code)} {kept}{'' if found.pictures else but}.")
        for key, _, each, ratings in visits:
            own = "; ".join(words.rating_lines(ratings)) or "not scored"
            ours = "hidden" if each.hidden else words.numeral(each.grade.house_brackmann, "none")
            say(
                f"{key}  {words.day(each.when):12} visit: {own}"
                + f"; estimate {ours}" * bool(each.asked)
            )
        for treatment in given:
            said = ". ".join(
                filter(None, (words.treatment(treatment), words.particulars(treatment)))
            )
            say(f"{treatment.key}  {words.day(treatment.day):12} {said}")
        for filled in answers:
            say(f"{'':14}{words.day(filled.day):12} {words.answers(filled)}")
        _say_conflicts(conflicts)
    reading.fail_for(problems)


def settle(
    code: reading.Code,
    key: Annotated[str, typer.Argument(metavar="[KEY]", help="With none, they are listed.")] = "",
    choice: Annotated[int, typer.Argument(metavar="[N]", help="Which value is right.")] = 0,
    history: Annotated[bool, typer.Option("--history", help="List the earlier values.")] = False,
) -> None:
    """List the fields that were edited on two computers, and say which value is right."""
    found = conflicts.conflicts_of(code := find_patient(code).code)
    if key:
        one = next((each for each in found if each.key == key), None)
        if one is None or not 1 <= choice <= len(one.choices):
            raise HemifaceError(
                "Give a key and a number that `hemiface settle` lists without them."
            )
        conflicts.settle(code, one, choice - 1)
        say(f"{one.about}: {one.choices[choice - 1]}")
    elif history:
        for line in conflicts.history_of(code):
            say(line)
    elif found:
        _say_conflicts(found)
    else:
        say("There is nothing to settle.")


def _say_conflicts(conflicts: list[Conflict]) -> None:
    if conflicts:
        say("Conflicts, each with the value in use first. `hemiface settle KEY N` settles one:")
    for each in conflicts:
        choices = "; ".join(f"({n}) {choice}" for n, choice in enumerate(each.choices, 1))
        say(f"{each.key}  {each.about}: {choices}")


def delete(
    code: Annotated[
        str, typer.Option("--patient", metavar="CODE", help='"" is what was kept with no code.')
    ],
    yes: Annotated[
        bool, typer.Option("--yes", help="Delete it. Without this, only list it.")
    ] = False,
    search: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="Also find their sessions that were copied or moved here."
        ),
    ] = None,
) -> None:
    """List all that is kept of a patient, wherever it was recorded, and delete it for good."""
    finish()
    clear_abandoned()
    for folder in search or ():
        note_found(code, folder)
    if not (held := holdings(code)):
        raise HemifaceError(f"Nothing of “{code}” is kept here: check the code.")
    for line in described(held):
        say(line)
    check_unused(Patient(code).folder)
    if not yes:
        warn("Nothing was deleted: add --yes.")
        return
    delete_patient(Patient(code))
    say(f"Deleted. {STAYS}")
