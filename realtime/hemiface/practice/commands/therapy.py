"""The therapist's commands: `hemiface programme` and `hemiface progress`."""

from pathlib import Path
from typing import Annotated

import typer

from hemiface.errors import HemifaceError
from hemiface.language import choose_language, current_language
from hemiface.live.plan import Plan
from hemiface.practice.logic.adherence import totals
from hemiface.practice.logic.programme import Programme
from hemiface.practice.logic.progress import smooth_words, trends
from hemiface.practice.storage.practice import days_in, programme_path, read_practice
from hemiface.practice.storage.programme_file import find_programme, programme_text
from hemiface.practice.storage.step_media import media_folder, missing_media
from hemiface.practice.ui.practice_trend import change_words
from hemiface.practice.words import TITLES, part_title
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.options import Language
from hemiface.screens.cli.output import print_json, say, warn
from hemiface.screens.cli.own_window import start_qt
from hemiface.screens.display import has_display
from hemiface.store import at_home
from hemiface.store.patients import side_of
from hemiface.store.places import find_sessions, patient_folder
from hemiface.store.saving import save


def programme(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="By default, the patient's own programme."),
    ] = None,
    patient: recording.Patient = "",
    affected: options.Affected = None,
    source: Annotated[
        str,
        typer.Option(
            "--source",
            metavar="SOURCE",
            envvar=options.SOURCE_VARIABLE,
            help="The camera for trial movements.",
        ),
    ] = "0",
    mirrored: options.Mirrored = False,
    eye_distance: options.EyeDistance = None,
    language: Language = None,
    phone: Annotated[
        str | None,
        typer.Option("--phone", metavar="NUMBER", help="The clinic's, for the patient to ring."),
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option("--sheet", metavar="FILE", help="Only write the programme as a PDF to print."),
    ] = None,
    overwrite: options.Overwrite = False,
    headless: options.Headless = False,
    as_json: options.Json = False,
) -> None:
    """Set a patient's exercises in a form. With --headless or --json, check and print them.

    With --patient, --language and --phone are kept as that patient's.
    """
    path = file or programme_path(patient)
    clinic_phone = _keep_choices(patient, language is not None, phone)
    if sheet:
        _write_sheet(sheet, overwrite, _checked(path, patient), path, patient, clinic_phone)
    elif as_json:
        print_json(_checked(path, patient))
    elif headless:
        for line in programme_text(_checked(path, patient)).splitlines():
            say(line)
    elif not has_display():
        raise HemifaceError(
            f"There is no display for the form: edit {path} as text, and check it with --headless."
        )
    else:
        choose_language("en")  # the form is the therapist's
        start_qt()
        from hemiface.practice.ui.form import programme_page
        from hemiface.screens.pages import run_alone

        camera = Plan(source, options.settings(affected, eye_distance), mirrored)
        run_alone(lambda: programme_page(patient, camera, path))


def _keep_choices(patient: str, language_given: bool, phone: str | None) -> str:
    """Gives the clinic's number."""
    kept = at_home.home_settings(patient) if patient else at_home.HomeSettings()
    if len(phone := kept.clinic_phone if phone is None else phone.strip()) > at_home.LONGEST_PHONE:
        raise HemifaceError(f"--phone is over {at_home.LONGEST_PHONE} characters: shorten it.")
    if patient:
        language = current_language() if language_given else kept.language
        at_home.save_home_settings(patient, at_home.HomeSettings(language, phone))
    return phone


def _checked(path: Path, patient: str) -> Programme:
    found, known = find_programme(str(path)), side_of(patient) if patient else None
    if found.affected and known and found.affected != known:
        raise HemifaceError(
            f"The programme is for the {found.affected} side, but the affected side of {patient} "
            f"is on record as {known}: correct one of them."
        )
    for sentence in missing_media(found, path):
        warn(sentence)
    return found


def _write_sheet(
    out: Path, overwrite: bool, programme: Programme, path: Path, patient: str, phone: str
) -> None:
    from hemiface.practice.ui.sheet import sheet_pdf

    save({out: sheet_pdf(programme, patient, phone, media_folder(path))}, overwrite)
    say(f"The sheet is {out}")
    if not phone:
        warn("It gives no number to ring: add --phone.")


def progress(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="One patient's sessions. By default, their own."),
    ] = None,
    patient: recording.Patient = "",
    headless: options.Headless = False,
    as_json: options.Json = False,
) -> None:
    """Show what was done against what was prescribed, and how each exercise has gone."""
    if folder is not None and not folder.is_dir():
        raise HemifaceError(f"{folder} is not a folder: give one of sessions, or --patient CODE.")
    folder = folder or patient_folder(patient)
    if not (as_json or headless) and has_display():
        start_qt()
        from hemiface.practice.ui.progress import ProgressPage
        from hemiface.screens.pages import run_alone

        run_alone(lambda: ProgressPage(folder, patient))
        return
    practices, problems = read_practice(find_sessions(folder))
    for problem in problems:
        warn(problem)
    found, days = trends(practices), days_in(folder, practices)
    if as_json:
        print_json({"trends": found, "days": days})
        return
    for trend in found:
        say(TITLES[trend.movement])
        for day, counts in zip(trend.days, trend.smooth, strict=True):
            say(f"  {day}: {smooth_words(*counts)}")
        for change in trend.changes:
            say(f"  {change.day}: {change_words(change)}")
        for suggestion in trend.suggestions:
            say(f"  {suggestion.describe()}")
    say("Done against prescribed" if days else "No practice has been kept yet.")
    for each in days:
        done, prescribed = totals(each.parts)
        parts = ", ".join(
            f"{part_title(part).lower()} {part.done} of {part.prescribed}"
            + " with an eye covered" * part.eye_covered
            for part in each.parts
        )
        say(f"  {each.day}: {done} of {prescribed} done ({parts})")
