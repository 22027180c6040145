"""One visit of a study, wherever it came from, and its raters' scores."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.entries import SCALES, Rating, Scale
from hemiface.clinic.logic.record import Examination
from hemiface.vocabulary import Side

# Whether a score was given before our estimate could be seen, or afterwards, or nobody says.
Blinding = Literal["blind", "seen", "unstated"]

_SPAN = "days?|weeks?|wks?|months?|years?"
_VISIT_WORDS = (
    "visits?|exams?|examinations?|sessions?|baseline|before|after|(?:pre|post)(?:[-_ ]?op)?|"
    f"initial|final|follow[-_ ]?up|{_SPAN}"
)
_WHEN = re.compile(
    r"(?<![^\W_])(?:"
    r"(?:19|20)\d\d([-_. ]?)[01]\d\1[0-3]\d|\d\d?[-_.]\d\d?[-_.](?:19|20)\d\d"
    rf"|\d{{1,2}} ?(?:{_SPAN})|(?:{_VISIT_WORDS})(?:[-_ ]?\d{{1,3}}(?![-_.]\d))?"
    r")(?![^\W_])",
    re.IGNORECASE,
)


class RaterScore(NamedTuple):
    rater: str  # empty if they gave no name
    scale: Scale
    value: float
    blinding: Blinding

    @property
    def who(self) -> str:
        return rater_key(self.rater)


def rater_key(name: str) -> str:
    """A rater's name without case or punctuation. Otherwise "A. B." and "ab" would count as two
    raters who agree perfectly."""
    return re.sub(r"[\s._,:()'-]", "", name.casefold())


@dataclass
class StudyPatient:
    code: str
    affected: Side | Literal["both"] | None = None  # as a person stated it; never inferred
    onset: date | None = None
    cause: str = ""
    answers: Sequence[Answers] = ()


@dataclass
class StudyVisit:
    patient: StudyPatient
    examination: Examination  # with its key
    path: Path
    version: str  # of the Hemiface that measured it
    models: dict[str, str]  # as in a session's metadata
    unreadable: bool = False  # its examination is then empty
    scores: list[RaterScore] = field(default_factory=list)

    @property
    def has_pictures(self) -> bool:
        """A visit may also be a rater's scores alone."""
        return self.unreadable or bool(self.examination.asked or self.examination.source)

    @property
    def hidden(self) -> bool:
        return self.examination.hidden and self.has_pictures

    @property
    def no_grade(self) -> str:
        """The code of the reason why we give none. Empty if we do."""
        examination = self.examination
        if self.unreadable or not self.has_pictures:
            return "unreadable" if self.unreadable else "no_pictures"
        if examination.grade.house_brackmann:
            return ""
        if examination.both_sides:
            return "both_sides"
        if examination.outcome("rest") != "done":
            return "no_rest"
        return examination.grade.withheld or "too_little_seen"


def scores_of(ratings: Sequence[Rating]) -> Iterator[RaterScore]:
    """A blind score that was changed later gives two scores. If the first were dropped, the blind
    scores would be only those that raters kept after seeing ours."""
    for rating in ratings:
        for scale in SCALES:
            if rating.blind and (first := rating.blind.score(scale)) is not None:
                yield RaterScore(rating.rater, scale, first, "blind")
            if (last := rating.entries.score(scale)) is not None and not rating.is_blind(scale):
                yield RaterScore(rating.rater, scale, last, "seen")


def without_when(name: str) -> str:
    """What is left of a folder's or a column's name without dates and words such as "visit 2"."""
    return " ".join(_WHEN.sub(" ", name).split()).strip(" -_.,")
