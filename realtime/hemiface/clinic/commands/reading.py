"""What the commands about visits share: their options, and reading examinations."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from msgspec import structs
from msgspec.structs import asdict

from hemiface.clinic.documents.examination import examination_document
from hemiface.clinic.intake.files import VisitDraft, drafts_of, left_over, session_at
from hemiface.clinic.intake.reader import ExaminationReader, ReadExamination
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.storage.examination import in_record, visits_of
from hemiface.clinic.storage.scores import reveal
from hemiface.clinic.storage.visits import reveal_files
from hemiface.errors import HemifaceError, printable
from hemiface.face.analysis.result import Settings
from hemiface.screens.cli.options import Seeing
from hemiface.screens.cli.output import print_json, progress_bar, say, warn
from hemiface.screens.document import Block, Document, as_lines
from hemiface.store.metadata import read_metadata
from hemiface.store.patients import load_patient
from hemiface.store.places import patient_folder
from hemiface.store.scales import with_kept_scale

Model = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="FILE",
        readable=False,
        help="A classifier, or the name of one of ours: measures, mosaic, mosaic_sides.",
    ),
]
Name = Annotated[
    str, typer.Option("--name", metavar="NAME", help="A name to print on the report. Not stored.")
]
Code = Annotated[str, typer.Option("--patient", metavar="CODE", help="The patient's code.")]
Rater = Annotated[str, typer.Option("--rater", metavar="NAME", help="Who gives these scores.")]
Day = Annotated[
    datetime | None,
    typer.Option("--date", formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The day."),
]
Visit = Annotated[
    str, typer.Argument(metavar="VISIT", help="A session's folder, or a key with --patient.")
]
Pictures = Annotated[
    bool, typer.Option("--pictures", help="Print the faces from these files in the PDF.")
]
ScoreFirst = Annotated[
    bool, typer.Option("--score-first", help="Hide our estimate until someone asks for it.")
]
_LONGEST_TEXT = 200


def short(text: str) -> str:
    """A name or a label as typed, if it is of a length that fits on a page."""
    if len(text) > _LONGEST_TEXT:
        raise HemifaceError(f"“{text[:20]}…” is over {_LONGEST_TEXT} characters: shorten it.")
    return printable(text).strip()


def stored_visit(visit: str, code: str) -> Path:
    if folder := session_at(Path(visit)):
        if code and patient_folder(code) != patient_folder(read_metadata(folder).patient):
            raise HemifaceError(f"{visit} is not a visit of {code}: check the code.")
        return folder
    for each in visits_of(code)[0] if code else ():
        if each.key == visit:
            return each.folder
    raise HemifaceError(
        f"{visit} is no stored visit: give a session's folder, or --patient and a key that "
        "`hemiface patient` lists."
    )


def fail_for(errors: Sequence[str]) -> None:
    for error in errors:
        warn(error)
    if errors:
        raise typer.Exit(1)


def one_patient(examinations: Iterable[Examination], code: str = "") -> str:
    """The code that they share. Photos and videos have none, and are taken to be that patient's."""
    codes = {patient_folder(c): c for c in (code, *(each.patient for each in examinations)) if c}
    if len(codes) > 1:
        raise HemifaceError(
            f"These are of different patients ({', '.join(list(codes.values())[:3])}): "
            "give one patient's."
        )
    return next(iter(codes.values()), "")


class Inputs:
    """A command's examinations, which it reads behind a progress bar.

    Photos and videos are taken as `patient`'s, with their side, scale and treatments.
    """

    def __init__(
        self, seeing: Seeing, model: Path | None, patient: str = "", pictures: bool = False
    ) -> None:
        self._patient = load_patient(short(patient))
        self.reader = ExaminationReader(seeing.settings, seeing.mirrored, model, seeing.device)
        self.reader.record = with_kept_scale(Settings(self._patient.affected), patient)
        self.reader.wants_photos = pictures
        self._drafts: list[VisitDraft] = []

    def one(self, path: Path, day: datetime | None = None) -> ReadExamination:
        (draft,) = drafts_of([path])
        if day:
            draft.set_day(day.date())
        return self.read([draft])[draft]

    def read(
        self, drafts: Sequence[VisitDraft], one_person: bool = True, go_on: bool = False
    ) -> dict[VisitDraft, ReadExamination]:
        """As `ExaminationReader.read_all`, and each judged in its patient's record."""
        self._drafts += drafts
        with progress_bar("Reading") as self.reader.progress:
            try:
                found = self.reader.read_all(drafts, one_person, go_on)
            except HemifaceError:
                for earlier in self.reader.errors:
                    warn(earlier)
                raise
        patients: dict[str, dict[VisitDraft, Examination]] = {}
        for draft, read in found.items():
            if code := read.examination.patient or self._patient.code:
                theirs = patients.setdefault(code, {})
                theirs[draft] = structs.replace(read.examination, patient=code)
        for code, theirs in patients.items():
            for draft, judged in zip(theirs, in_record([*theirs.values()], code), strict=True):
                found[draft] = replace(found[draft], examination=judged)
        return found

    def reveal(self, reads: Iterable[ReadExamination]) -> None:
        """Notes that these estimates have been seen. Call it before printing or writing them."""
        for read in reads:
            if read.folder:
                reveal(read.folder)
            else:
                reveal_files(self._patient.code, read.examination)

    def finish(self, given: Iterable[Path], others: Collection[Path] = ()) -> None:
        """Names what lies in the given folders and was not read, and fails for any error."""
        if sentence := left_over(given, self._drafts, others):
            warn(sentence)
        fail_for(self.reader.errors)


def print_blocks(blocks: Iterable[Block]) -> None:
    for line in as_lines(blocks):
        say(line)


def print_examination(examination: Examination, as_json: bool, **more: object) -> None:
    each = assessment(examination)
    if as_json:
        print_json({**asdict(each), **more})
    else:
        print_blocks(examination_document(each).body)
        say(each.caveat)


def printed(document: Document) -> bytes:
    """As a PDF, with a warning if some of what the user typed has no font."""
    from hemiface.screens.paper import font_warning, pdf

    if warning := font_warning(document.text):
        warn(warning)
    return pdf(document)
