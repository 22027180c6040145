"""`hemiface report`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from hemiface.clinic import exporting
from hemiface.clinic.commands import reading
from hemiface.clinic.intake import files
from hemiface.clinic.intake.files import VisitDraft, may_be_visit, session_at, sources_in
from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.logic.treatment import parse_treatment
from hemiface.clinic.logic.weekly import smile_trend
from hemiface.clinic.results.assessment import assessment
from hemiface.errors import HemifaceError, printable
from hemiface.practice.logic.progress import trends
from hemiface.practice.storage.practice import read_practice
from hemiface.practice.ui.practice_trend import trend_blocks
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import print_json, say
from hemiface.store.metadata import read_metadata
from hemiface.store.patients import Patient, sessions_of
from hemiface.store.places import find_sessions, patient_folder
from hemiface.store.saving import check_free, save

_PDF = "report.pdf"


def report(
    seeing: options.Seeing,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            readable=False,
            help="One examination; two to compare; more, a folder of them, or a folder of dated "
            "photos, for the course.",
        ),
    ] = None,
    out: Annotated[
        Path,
        typer.Option(
            metavar="PATH", help="A .pdf, .csv (REDCap) or .json (FHIR) file, or a folder for all."
        ),
    ] = Path("report.pdf"),
    patient: recording.Patient = "",
    name: reading.Name = "",
    treatment: Annotated[
        list[str] | None,
        typer.Option(metavar="'DATE WORDS'", help="Mark one, as '2025-03-14 Botulinum toxin'."),
    ] = None,
    course: Annotated[
        bool, typer.Option("--course", help="The course, even of two visits.")
    ] = False,
    pictures: reading.Pictures = False,
    identifier_system: Annotated[
        str,
        typer.Option(
            metavar="URI", help="For FHIR: whose codes the patients' are. It is remembered."
        ),
    ] = "",
    day: reading.Day = None,
    model: reading.Model = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Write the report of an examination, a comparison or a patient's course. With --patient
    alone, it takes all their stored sessions."""
    name, patient = reading.short(name), reading.short(patient)
    given = [parse_treatment(reading.short(text)) for text in treatment or ()]
    if identifier_system and not re.fullmatch(r"[a-z][a-z0-9+.-]*:\S{1,200}", identifier_system):
        raise HemifaceError(
            "--identifier-system is a URI, such as https://clinic.example/patients."
        )
    kinds = {".pdf": _PDF, ".csv": exporting.TABLE, ".json": exporting.BUNDLE}
    alone = kinds.get(out.suffix.lower())
    wanted = {alone: out} if alone else {file: out / file for file in (_PDF, *exporting.ALL)}
    check_free(wanted.values(), overwrite)
    sources, practice, practised_by = _gather(paths or [], patient)
    if day and len(sources) != 1:
        raise HemifaceError("--date is for one visit: put each one's day in its name.")
    drafts = files.drafts_of(sources, courses=not day)
    if day:
        drafts[0].set_day(day.date())
    searched = not paths or not all(map(files.is_source, paths))
    many = len(drafts) > 2 or any(draft.among_others for draft in drafts)
    if course := _PDF in wanted and bool(course or given or searched or practice or many):
        files.doubt_shared_days(drafts)
    inputs = reading.Inputs(seeing, model, patient, pictures)
    one_person = bool(_PDF in wanted or name or patient)  # a table alone may hold a whole clinic
    read = inputs.read(drafts, one_person, go_on=len(sources) > 2)
    visits = list(read.values())
    examinations = [visit.examination for visit in visits]
    if one_person:
        patient = reading.one_patient(examinations, patient or practised_by)
    made = {}
    if _PDF in wanted:
        from hemiface.clinic.ui import reports

        if course:
            practices, problems = read_practice(practice)
            inputs.reader.errors += [*problems, *_check_dated(read)]
            charts = trend_blocks(trends(practices))
            document = reports.course_report(patient, visits, charts, name, given)
        elif len(visits) == 2:
            document = reports.change_report(visits[0], visits[1], name)
        else:
            document = reports.visit_report(visits[0], name)
        made[wanted[_PDF]] = reading.printed(document)
    if examinations:
        tables = exporting.exports(examinations, list(wanted), name, identifier_system, given)
        made |= {wanted[file]: content for file, content in tables.items()}
    if not made:
        raise HemifaceError("There is practice here and no examination: ask for a PDF.")
    inputs.reveal(visits)
    save(made, overwrite)
    if as_json:
        one = len({each.patient or each.source for each in examinations}) == 1
        print_json(
            {
                "files": [printable(path) for path in made],
                "examinations": [assessment(each) for each in examinations],
                "smile_trend": smile_trend(examinations) if one else None,
            }
        )
    else:
        for path in made:
            say(f"Wrote {path}")
    inputs.finish(paths or (), wanted.values())


def _gather(paths: list[Path], patient: str) -> tuple[list[Path], list[Path], str]:
    """The sources of visits, the sessions of practice, and whose practice that is. They are all in
    and under the paths or, with none, the patient's own."""
    if paths:
        sessions = [each for path in paths for each in find_sessions(session_at(path) or path)]
        sources = [each for path in paths for each in sources_in(path)]
    elif not patient:
        raise HemifaceError("Nothing to report on: give an examination, or --patient CODE.")
    elif own := sessions_of(Patient(patient)):
        sessions = [each for folder in own for each in find_sessions(folder)]
        sources = list(filter(may_be_visit, own))
    else:
        raise HemifaceError(f"No session of {patient} is stored here: check the code.")
    practice = {}
    for session in sessions:
        with suppress(HemifaceError):  # reading it will say so
            if (about := read_metadata(session)).kind == "practice":
                practice[session] = about.patient
    sources = [each for each in dict.fromkeys(sources) if session_at(each) not in practice]
    if not sources and not practice:
        raise HemifaceError(
            f"{printable(paths[0]) if paths else patient} holds no examination and no practice: "
            "give sessions, videos or folders of photos."
        )
    code = next(iter(practice.values()), "")
    if patient and code and patient_folder(patient) != patient_folder(code):
        raise HemifaceError(f"The practice here is that of {code}, not {patient}: check the code.")
    return sources, list(practice), code


def _check_dated(read: dict[VisitDraft, ReadExamination]) -> list[str]:
    """A course is put in order by its dates, but one undated photo among a folder's many is no
    reason to refuse the rest. This gives a sentence for each of those."""
    undated = [draft for draft, each in read.items() if each.examination.undated]
    whole = [draft for draft in read if not draft.among_others]
    for draft in undated:
        if len(whole) > 1 and not draft.among_others:
            remedy = "put the visit's own day in its name, as “visit 2025-03-14”"
            if draft.kind == "session":
                remedy = "give its day with `hemiface correct --date`"
            raise HemifaceError(
                f"Nothing says for sure when {printable(draft.path)} was taken, so the visits "
                f"cannot be put in order: {remedy}."
            )
    return [
        f"Nothing says when {printable(draft.path)} was taken, so it is left out of the course."
        for draft in undated
        if draft.among_others
    ]
