"""`hemiface report`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hemiface.clinic.commands import reading
from hemiface.errors import HemifaceError
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import print_json, say, warn

if TYPE_CHECKING:
    from hemiface.clinic.intake.visits import Gathered
    from hemiface.clinic.logic.record import Examination
    from hemiface.clinic.logic.treatment import Treatment

_PDF = "report.pdf"


def report(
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
    affected: options.Affected = None,
    mirrored: options.Mirrored = False,
    face: options.Face = None,
    eye_distance: options.EyeDistance = None,
    model: reading.Model = None,
    overwrite: options.Overwrite = False,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
) -> None:
    """Write the report of an examination, a comparison or a patient's course. With --patient
    alone, it takes all their stored sessions."""
    from hemiface.clinic import exporting
    from hemiface.clinic.intake import visits
    from hemiface.clinic.logic.treatment import parse_treatment
    from hemiface.clinic.logic.weekly import smile_trend
    from hemiface.clinic.results.assessment import assessment
    from hemiface.files import printable
    from hemiface.store.saving import check_free, save

    name, patient = reading.short(name), reading.short(patient)
    given = [parse_treatment(reading.short(text)) for text in treatment or ()]
    if identifier_system and not re.fullmatch(r"[a-z][a-z0-9+.-]*:\S{1,200}", identifier_system):
        raise HemifaceError(
            "--identifier-system is a URI, such as https://clinic.example/patients."
        )
    alone = {".pdf": _PDF, ".csv": exporting.TABLE, ".json": exporting.BUNDLE}.get(
        out.suffix.lower()
    )
    wanted = {alone: out} if alone else {file: out / file for file in (_PDF, *exporting.ALL)}
    check_free(wanted.values(), overwrite)
    found = visits.gather(paths or [], patient)
    if day and len(found.examinations) != 1:
        raise HemifaceError("--date is for one visit: put each one's day in its name.")
    inputs = reading.Inputs(
        affected, mirrored, eye_distance, model, cpu, patient, pictures, day, face
    )
    inputs.given += paths or ()
    inputs.opened.update(wanted.values())
    read = inputs.read(found.examinations, go_on=len(found.examinations) > 2, courses=not day)
    examinations = list(read.values())
    if _PDF in wanted or name or patient:  # a table alone may hold a whole clinic
        patient = visits.one_patient(examinations, patient or found.patient)

    files = {}
    if _PDF in wanted:
        from hemiface.screens.paper import font_warning

        dated_photos = not read.keys() <= set(found.examinations)
        if course or given or found.searched or found.practice or dated_photos or len(read) > 2:
            files[out if alone else out / _PDF] = _course(inputs, read, found, patient, name, given)
        else:
            files[out if alone else out / _PDF] = _one_or_two(inputs, read, name)
        if warning := font_warning(name + patient + "".join(each.label for each in given)):
            warn(warning)
    if examinations:
        made = exporting.exports(examinations, list(wanted), name, identifier_system, given)
        files |= {wanted[file]: content for file, content in made.items()}
    if not files:
        raise HemifaceError("There is practice here and no examination: ask for a PDF.")
    inputs.reveal(list(read))
    save(files, overwrite)
    if as_json:
        one = len({each.patient or each.source for each in examinations}) == 1
        print_json(
            {
                "files": [printable(path) for path in files],
                "examinations": [assessment(each) for each in examinations],
                "smile_trend": smile_trend(examinations) if one else None,
            }
        )
    else:
        for path in files:
            say(f"Wrote {path}")
    inputs.finish()


def _course(
    inputs: reading.Inputs,
    read: dict[Path, "Examination"],
    found: "Gathered",
    patient: str,
    name: str,
    given: list["Treatment"],
) -> bytes:
    from hemiface.clinic.intake.visits import check_dated
    from hemiface.clinic.ui.report.visits import whole_course_pdf
    from hemiface.practice.logic.progress import trends
    from hemiface.practice.storage.practice import read_practice

    practice, problems = read_practice(found.practice)
    inputs.errors += problems
    named = set(found.examinations)
    check_dated({path: each for path, each in read.items() if path in named})
    # One undated photo among many is no reason to refuse the rest.
    inputs.errors += [
        f"Nothing says when {path} was taken, so it is left out of the course."
        for path, each in read.items()
        if each.undated and path not in named
    ]
    return whole_course_pdf(patient, list(read.values()), trends(practice), name, given)


def _one_or_two(inputs: reading.Inputs, read: dict[Path, "Examination"], name: str) -> bytes:
    from hemiface.clinic.intake.reader import session_at
    from hemiface.clinic.storage.scores import read_note
    from hemiface.clinic.ui.report.visits import Printed, change_pdf, visit_pdf

    first, *second = (
        Printed(
            each,
            inputs.photos[path],
            read_note(folder).summary if (folder := session_at(path)) else "",
        )
        for path, each in read.items()
    )
    return change_pdf(first, second[0], name) if second else visit_pdf(first, name)
