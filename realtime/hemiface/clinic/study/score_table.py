"""A study's spreadsheet: its raters' scores, in a row or a column for each rater, and its
patients' sides and onsets."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from hemiface.clinic.intake.grade_table import HEADINGS
from hemiface.clinic.logic.entries import Scale, parse_composite, parse_grade
from hemiface.clinic.study.visit import Blinding, RaterScore, without_when
from hemiface.errors import HemifaceError, printable
from hemiface.store.spreadsheet import is_blank, plain_heading, read_table
from hemiface.vocabulary import Side

_FACTS = {
    "examination": ("visitkey", *HEADINGS["examination"], "filename", "video", "visit"),
    "patient": (*HEADINGS["patient"], "subjectid", "participant", "participantid", "studyid"),
    "day": ("visitdate", "examdate", "examinationdate", "dateofvisit", "examdatetime", "date"),
    "rater": ("rater", "ratername", "raterid", "grader", "observer", "assessor", "clinician"),
    "blind": ("blind", "blinded"),
    "affected": ("affected", "affectedside", "side"),
    "onset": ("onset", "onsetdate", "dateofonset"),
}
_SCALE_WORDS: dict[Scale, str] = {
    "sunnybrook": "sunnybrook|sb|sfgs",
    "eface": "e ?face",
    "house_brackmann": "house ?brackmann?|h ?b[sg]?|grade",
}
_FILLER = re.compile(r"\b(?:grade|score|scale|composite|total|by|i vi|1 6|0 100)\b")
# A column with one of these beside a scale's name holds something else than one rater's score.
_NO_RATER = re.compile(
    r"\b(?:estimated?|hemiface|probability|mean|median|average|consensus|min|max|sd|change|"
    r"diff|difference|date|notes?|comments?|blind|not|rest|resting|static|dynamic|voluntary|"
    r"move|movement|synk|synkinesis|brow|eye|mouth|smile|initials)\b"
)
_LONGEST_HEADING = 200
_SIDES: dict[str, Side | Literal["both"]] = {
    "left": "left",
    "l": "left",
    "right": "right",
    "r": "right",
    "both": "both",
    "bilateral": "both",
}
_BLINDINGS: dict[str, Blinding] = {
    **dict.fromkeys(("yes", "y", "true", "1", "blind"), "blind"),
    **dict.fromkeys(("no", "n", "false", "0", "seen"), "seen"),
    "unstated": "unstated",
}
_SURE_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_TIME = re.compile(r"[ T]\d\d?:\d\d.*")

Word = TypeVar("Word")


class ScoreRow(NamedTuple):
    where: str  # its file and line
    patient: str
    examination: str  # the end of its path, or its key
    day: date | None
    affected: Side | Literal["both"] | None
    onset: date | None
    scores: tuple[RaterScore, ...]


class _Heading(NamedTuple):
    facts: dict[str, int]
    scores: dict[int, tuple[Scale, str]]  # with the rater, if the heading names one
    cells: list[str]


def read_scores(
    path: Path, rater: str = "", blinding: Blinding = "unstated"
) -> tuple[list[ScoreRow], list[str]]:
    """Its rows, and the headings of the columns that were not used. `rater` and `blinding` stand
    for what the table does not say."""
    name = printable(path)
    wanted = "patient (or examination) and grade (or “grade NAME” for each rater)"
    heading, lines = read_table(path, _heading, wanted)
    _check(heading, name)
    facts = {
        line: {fact: _cell(cells, place) for fact, place in heading.facts.items()}
        for line, cells in lines
    }
    read_day = _day_reader(own.get(fact, "") for own in facts.values() for fact in ("day", "onset"))
    rows = []
    for line, cells in lines:
        own, where = facts[line], f"{name}, line {line}"
        given = {place: text for place in heading.scores if (text := _cell(cells, place))}
        if not (given or own.get("affected") or own.get("onset") or own.get("day")):
            continue
        try:
            if not (own.get("patient") or own.get("examination")):
                raise HemifaceError("it names no patient and no examination: name one.")
            if given and own.get("rater") == "":
                raise HemifaceError("it has a score and names no rater: name one.")
            blind = _one_of(_BLINDINGS, own.get("blind", ""), "yes or no") or blinding
            scores = (
                RaterScore(own.get("rater") or who or rater, scale, _score(scale, text), blind)
                for place, text in given.items()
                for scale, who in [heading.scores[place]]
            )
            by_scale = tuple(sorted(scores, key=lambda score: score.scale))
            side = _one_of(_SIDES, own.get("affected", ""), "left, right or both")
            day, onset = (read_day(own.get(fact, "")) for fact in ("day", "onset"))
        except HemifaceError as error:
            raise HemifaceError(f"{where}: {error}") from None
        named = own.get("patient", ""), own.get("examination", "")
        rows.append(ScoreRow(where, *named, day, side, onset, by_scale))
    if not rows:
        raise HemifaceError(f"{name} holds no score below its headings: check that it was saved.")
    used = {*heading.facts.values(), *heading.scores}
    return rows, [cell for n, cell in enumerate(heading.cells) if cell.strip() and n not in used]


def _cell(cells: list[str], place: int) -> str:
    text = "".join(cells[place : place + 1]).replace("\0", "")
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return "" if is_blank(text) else text


def _heading(cells: list[str]) -> _Heading | None:
    words = [plain_heading(cell[:_LONGEST_HEADING]) for cell in cells]
    facts = {
        fact: words.index(spelling)
        for fact, spellings in _FACTS.items()
        for spelling in reversed(spellings)
        if spelling in words
    }
    if not facts.keys() & {"patient", "examination"}:
        return None
    scores = {
        place: found
        for place, cell in enumerate(cells)
        if (found := _scale_and_rater(cell[:_LONGEST_HEADING])) and place not in facts.values()
    }
    return (
        _Heading(facts, scores, cells) if scores or facts.keys() & {"affected", "onset"} else None
    )


def _scale_and_rater(cell: str) -> tuple[Scale, str] | None:
    """Such as "HB Smith", "Sunnybrook (rater 2)", "hb1" or, for a grade, "Rater 1"."""
    text = unicodedata.normalize("NFKC", cell).casefold()
    text = " ".join(re.findall(r"[^\W\d_]+|\d+", text))
    if _NO_RATER.search(text):
        return None
    named = {
        scale: found
        for scale, words in _SCALE_WORDS.items()
        if (found := re.search(rf"\b(?:{words})\b", text))
    }
    if not named:
        return ("house_brackmann", text) if re.fullmatch(r"rater (\d+|\w)", text) else None
    scale = min(named, key=lambda each: named[each].start())  # in "HB SB", the rest are initials
    rest = f"{text[: named[scale].start()]} {text[named[scale].end() :]}"
    rest = re.sub(r"^\s*hb\b", "", rest) if named[scale][0].startswith("house") else rest
    return scale, " ".join(_FILLER.sub(" ", rest).split())


def _check(heading: _Heading, name: str) -> None:
    earlier: dict[tuple[Scale, str], str] = {}
    for place, (scale, rater) in heading.scores.items():
        cell, whose = heading.cells[place], (scale, "" if "rater" in heading.facts else rater)
        if without_when(rater) != rater:
            raise HemifaceError(
                f"{name}: the column “{cell}” names a visit, and no rater: give each visit a row."
            )
        if whose in earlier:
            raise HemifaceError(
                f"{name}: the columns “{earlier[whose]}” and “{cell}” hold one rater's score "
                "twice: name the raters either in a column, or in the headings."
            )
        earlier[whose] = cell


def _score(scale: Scale, text: str) -> float:
    if scale != "eface":
        return parse_grade(text) if scale == "house_brackmann" else parse_composite(text)
    with suppress(ValueError):
        if 0 <= (total := float(text.replace(",", "."))) <= 100:
            return total
    raise HemifaceError(f"“{text[:20]}” is no eFACE total: write a number from 0 to 100.")


def _one_of(words: Mapping[str, Word], text: str, wanted: str) -> Word | None:
    word = text.casefold().rstrip(".")
    if text and word not in words:
        raise HemifaceError(f"“{text[:20]}” is not understood: write {wanted}.")
    return words.get(word)


def _day_reader(texts: Iterable[str]) -> Callable[[str], date | None]:
    """A spreadsheet saves all its dates in one order, so 14/03/2025 settles what 01/02/2025
    means."""
    sure = {text: _parsed(text, _SURE_DATES) for text in set(texts) if text}
    readings = {
        text: (_parsed(text, _DAY_FIRST), _parsed(text, _MONTH_FIRST))
        for text, day in sure.items()
        if not day
    }
    shown = {both.index(None) for both in readings.values() if both.count(None) == 1}

    def read(text: str) -> date | None:
        if text not in readings:
            day = sure.get(text)
        elif len(days := set(readings[text]) - {None}) == 1:
            day = days.pop()
        elif days and len(shown) == 1:
            day = readings[text][1 - next(iter(shown))]
        else:
            why = "may be either of two days" if days else "is not a date"
            raise HemifaceError(f"“{text[:30]}” {why}: write dates as 2025-03-14.")
        if day and not date(1900, 1, 1) <= day <= date.today():
            raise HemifaceError(f"“{text[:30]}” is in the future, or too long ago: check it.")
        return day

    return read


def _parsed(text: str, formats: Iterable[str]) -> date | None:
    plain = _TIME.sub("", text[:60])
    plain = " ".join(re.findall(r"[^\W_]+", plain))
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(plain, each).date()
    return None
