"""What the commands about visits share: their options, and reading examinations."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hemiface.screens.cli import options
from hemiface.screens.cli.output import progress_bar, say, warn

if TYPE_CHECKING:
    from hemiface.clinic.intake.reader import ReadExamination
    from hemiface.clinic.logic.photos import Photo
    from hemiface.clinic.logic.record import Examination
    from hemiface.clinic.results.assessment import Assessment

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
    from hemiface.errors import HemifaceError
    from hemiface.files import printable

    if len(text) > _LONGEST_TEXT:
        raise HemifaceError(f"“{text[:20]}…” is over {_LONGEST_TEXT} characters: shorten it.")
    return printable(text).strip()


def stored_visit(visit: str, code: str) -> Path:
    from hemiface.clinic.intake.reader import session_at
    from hemiface.clinic.storage.examination import visits_of
    from hemiface.errors import HemifaceError
    from hemiface.store.metadata import read_metadata
    from hemiface.store.places import patient_folder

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


class Inputs:
    """Reads examinations behind a progress bar, and keeps the errors that did not stop it.

    Photos and videos are taken as `patient`'s, with their side, scale and treatments.
    """

    def __init__(
        self,
        affected: options.SideChoice | None,
        mirrored: bool,
        eye_distance_mm: float | None,
        model: Path | None,
        cpu: bool,
        patient: str = "",
        pictures: bool = False,
        day: datetime | None = None,
        face: int | None = None,
    ) -> None:
        from hemiface.clinic.intake.reader import ExaminationReader
        from hemiface.face.analysis.result import Settings
        from hemiface.store.patients import load_patient
        from hemiface.store.scales import with_kept_scale

        self._patient = load_patient(short(patient))
        settings = options.settings(affected, eye_distance_mm, face)
        record = with_kept_scale(Settings(self._patient.affected), patient)
        self._reader = ExaminationReader(
            settings, mirrored, model, "cpu" if cpu else "auto", record=record
        )
        self._reader.wants_photos, self._reader.day = pictures, day and day.date()
        self.eye_distance_mm = eye_distance_mm or record.eye_distance_mm
        self.photos: dict[Path, Sequence[Photo]] = {}
        self.errors: list[str] = []
        self._of_files: list[Examination] = []
        # What lies in a given folder, and was not opened, is named at the end.
        self.given: list[Path] = []
        self.opened = self._reader.opened

    def read(
        self, paths: Sequence[Path], go_on: bool = False, courses: bool = False
    ) -> dict[Path, "Examination"]:
        """With `go_on`, one that cannot be read is left out, unless all are. With `courses`, a
        folder of several visits gives each under its first photo."""
        from hemiface.errors import HemifaceError
        from hemiface.store.places import is_session

        found: dict[Path, ReadExamination] = {}
        self.given += paths
        with progress_bar("Reading") as progress:
            self._reader.progress = lambda share: progress((done + share) / len(groups))
            groups = self._reader.grouped(paths)
            for done, group in enumerate(groups):  # noqa: B007 (the progress bar reads it)
                try:
                    reads, errors = self._reader.read_group(group, courses)
                except HemifaceError as error:
                    reads, errors = {}, [str(error)]
                nothing = not (found or reads) and group is groups[-1]
                lacking = not reads if len(group) == 1 else len(reads) < len(set(group))
                if nothing or (lacking and not go_on):
                    for earlier in (*self.errors, *errors[:-1]):
                        warn(earlier)
                    raise HemifaceError(errors[-1])
                found |= reads
                self.errors += [*errors, *(each for read in reads.values() for each in read.errors)]
        self._of_files += [r.examination for path, r in found.items() if not is_session(path)]
        self.photos |= {path: read.photos for path, read in found.items()}
        return self._in_records({path: read.examination for path, read in found.items()})

    def reveal(self, paths: Sequence[Path]) -> None:
        """Notes that these estimates have been seen. Call it before printing or writing them."""
        from hemiface.clinic.intake.reader import session_at
        from hemiface.clinic.storage.scores import reveal
        from hemiface.clinic.storage.visits import reveal_files

        for folder in filter(None, map(session_at, paths)):
            reveal(folder)
        for examination in self._of_files:
            reveal_files(self._patient.code, examination)

    def finish(self) -> None:
        from hemiface.clinic.intake.files import unread
        from hemiface.live.capture.folders import passed_over

        if left := list(dict.fromkeys(unread(self.given, self.opened))):
            warn(passed_over(left))
        fail_for(self.errors)

    def _in_records(self, found: dict[Path, "Examination"]) -> dict[Path, "Examination"]:
        from msgspec.structs import replace

        from hemiface.clinic.storage.examination import in_record

        found = {p: replace(v, patient=v.patient or self._patient.code) for p, v in found.items()}
        for code in {each.patient for each in found.values()} - {""}:
            theirs = {path: each for path, each in found.items() if each.patient == code}
            found |= zip(theirs, in_record(list(theirs.values()), code), strict=True)
        return found


def print_measures(each: "Assessment") -> None:
    from hemiface.clinic import words
    from hemiface.clinic.logic.emotrics import PAIRED
    from hemiface.screens.wording import number

    for movement, pose in each.poses.items():
        if pose.measured:
            title = f"{words.pose(movement)}{' (manual)' * pose.manual}, mm"
            say(f"{title:30}{'right':>8}{'left':>8}")
            for item, label in words.EMOTRICS.items():
                value = getattr(pose.emotrics, item)
                cells = map(number, value[::-1]) if item in PAIRED else ("", number(value))
                say(f"  {label:28}{''.join(cell.rjust(8) for cell in cells)}")


def print_examination(examination: "Examination", as_json: bool, **more: object) -> None:
    from msgspec.structs import asdict

    from hemiface.clinic import words
    from hemiface.clinic.results.assessment import assessment
    from hemiface.screens.cli.output import print_json
    from hemiface.vocabulary import ROMAN

    each = assessment(examination)
    if as_json:
        print_json({**asdict(each), **more})
        return
    for line in each.advice:
        say(f"Warning: {line}")
    for line in words.rating_lines(each.ratings):
        say(line)
    headline = f"{each.headline}, estimated" if each.house_brackmann else each.headline
    say(". ".join(filter(None, (headline, each.side_words))) + ".")
    for numeral, chance in zip(ROMAN, each.probabilities or (), strict=False):
        say(f"  {numeral:<4}{chance:>4.0%}  {'█' * round(30 * chance)}".rstrip())
    if len(examination.done) < 2 and examination.prompted and not examination.protocol:
        print_measures(each)
    lines = [
        each.reason,
        *(f"- {words.sentence(reason)}" for reason in each.reasons),
        words.faults(each),
        *words.scale_lines(each),
        words.RANGES if each.sunnybrook and each.sunnybrook.composite.value is None else "",
        *each.notes,
        each.caveat,
    ]
    for line in filter(None, lines):
        say(line)
