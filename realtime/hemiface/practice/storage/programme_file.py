"""Programmes as TOML files that a therapist can read, and edit without the form."""

import json
import os
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, NoReturn, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, fields

from hemiface.errors import HemifaceError
from hemiface.files import read_small
from hemiface.practice.logic import programme as limits
from hemiface.practice.logic.programme import (
    DRILLS,
    STEP_KINDS,
    Exercise,
    Programme,
    Step,
    quiet_field,
)
from hemiface.vocabulary import ALL_REGIONS, Side

VERSION = 1
MOST_BYTES = 150_000  # above the longest programme that the form can make
STARTERS = ("returning", "synkinesis", "flaccid")

Table = TypeVar("Table", bound=Struct)


class _Head(Struct, frozen=True):
    version: int
    name: Annotated[str, Meta(max_length=limits.LONGEST_NAME)] = "Practice"
    affected: Side | None = None
    prescribed: bool = True
    drawn_face: bool = False
    times_a_day: Annotated[int, Meta(ge=limits.TIMES_A_DAY[0], le=limits.TIMES_A_DAY[1])] = 1


_PLACE = "after"  # a step's place is where it stands in the file


def _between(what: str, span: tuple[float, float]) -> str:
    return f"{what} from {span[0]:g} to {span[1]:g}"


_EXPECTED = {
    "version": f"the number {VERSION}",
    "name": f"text in quotation marks, up to {limits.LONGEST_NAME} characters",
    "affected": '"left" or "right"',
    "prescribed": "true or false",
    "drawn_face": "true or false",
    "times_a_day": _between("a whole number", limits.TIMES_A_DAY),
    "step": "one of " + ", ".join(STEP_KINDS),
    "duration_s": _between("a number of seconds", limits.DURATION_S),
    "title": f"text in quotation marks, up to {limits.LONGEST_NAME} characters",
    "words": f"text in quotation marks, up to {limits.LONGEST_WORDS} characters",
    "cue": f"text in quotation marks, up to {limits.LONGEST_CUE} characters",
    "media": "the name of a file in the folder called media, with no folder before it",
    "movement": "one of " + ", ".join(DRILLS),
    "repetitions": _between("a whole number", limits.REPETITIONS),
    "hold_s": _between("a number of seconds", limits.HOLD_S),
    "rest_s": _between("a number of seconds", limits.REST_S),
    "floor_mm": _between("a number of millimetres", limits.BAND_MM),
    "ceiling_mm": _between("a number of millimetres", limits.BAND_MM),
    "both_sides": "true or false",
    **{
        quiet_field(r): _between("a number of millimetres", limits.TOLERANCE_MM)
        for r in ALL_REGIONS
    },
}


def starter(name: str) -> Programme:
    return read_programme(Path(__file__).parent / "starters" / f"{name}.toml")


def find_programme(name_or_path: str) -> Programme:
    """A file, or a starter by its name."""
    path = Path(os.path.expanduser(name_or_path))  # noqa: PTH111 (Path's raises for ~$draft.toml)
    if name_or_path.lower() in STARTERS and not path.is_file():
        return starter(name_or_path.lower())
    return read_programme(path)


def read_programme(path: Path) -> Programme:
    remedy = f"give a programme's file, or one of {', '.join(STARTERS)}"
    content = read_small(path, MOST_BYTES, "a programme", remedy)
    try:
        return _Reader(path, content.decode("utf-8-sig")).programme()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise HemifaceError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8.") from None


def programme_text(programme: Programme) -> str:
    head = _Head(VERSION, *(getattr(programme, name) for name in _Head.__struct_fields__[1:]))
    lines = ["# A Hemiface exercise programme. Sizes are in millimetres and times in seconds."]
    lines += _lines(head)
    for item in programme.items:
        lines += ["", "[[exercise]]", *_lines(item)]
    return "\n".join(lines) + "\n"


def _lines(table: Struct) -> list[str]:
    # JSON writes text, numbers and booleans as TOML does, but for these two characters.
    escapes = {0x7F: "\\u007f", 0xA0: "\\u00a0"}
    return [
        f"{key} = {json.dumps(value, ensure_ascii=False)}".translate(escapes)
        for key, value in asdict(table).items()
        if value is not None and key != _PLACE and (key, value) != ("cue", "")
    ]


class _Reader:
    """Exercises are numbered from 1; number 0 is what stands above the first."""

    def __init__(self, path: Path, text: str) -> None:
        # Text pasted from a letter has no-break spaces, which nobody could see to mend.
        self._path, self._lines = path, re.split(r"\r\n|\r|\n", text.replace("\xa0", " "))

    def programme(self) -> Programme:
        try:
            document = tomllib.loads("\n".join(self._lines) + "\n")
        except (ValueError, RecursionError) as error:
            self._refuse_syntax(error)
        version = document.get("version", VERSION)
        if isinstance(version, int) and version > VERSION:
            self._refuse(0, "version", "is newer than this Hemiface reads; update Hemiface")
        if isinstance(document.get("step"), list):
            self._refuse(0, "step", 'start a step with [[exercise]], and then step = "massage"')
        tables = document.pop("exercise", [])
        if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
            self._refuse(0, "exercise", "start each exercise with the line [[exercise]]")
        if len(tables) > limits.MOST_EXERCISES:
            self._refuse(limits.MOST_EXERCISES + 1, "exercise", "is one too many; remove some")
        head = self._table(0, document, _Head)
        if head.version != VERSION:
            self._refuse(0, "version", f"must be {_EXPECTED['version']}")
        items = [self._item(number, table) for number, table in enumerate(tables, 1)]
        settings = {key: value for key, value in asdict(head).items() if key != "version"}
        return Programme(exercises=(), **settings).with_items(items)

    def _item(self, number: int, table: dict[str, Any]) -> Exercise | Step:
        if "step" in table:
            return self._table(number, table, Step)
        exercise = self._table(number, table, Exercise)
        if mistake := exercise.mistake():
            self._refuse(number, *mistake)
        return exercise

    def _table(self, number: int, table: dict[str, Any], kind: type[Table]) -> Table:
        known = {field.name: field for field in fields(kind) if field.name != _PLACE}
        values = {}
        for key, value in table.items():
            if key not in known:
                self._refuse(number, key, _unknown(key, number, list(known)))
            if key in ("movement", "step", "affected") and isinstance(value, str):
                value = re.sub(r"[ -]", "_", value.strip().lower())
            try:
                values[key] = msgspec.convert(value, known[key].type, strict=False)
            except msgspec.ValidationError:
                values[key] = None
            if values[key] is None:
                self._refuse(number, key, f"must be {_EXPECTED[key]}, not {value!r:.40}")
        for key, field in known.items():
            if field.required and key not in values:
                self._refuse(number, key, f"is missing; add it, as {_EXPECTED[key]}")
        return kind(**values)

    def _refuse(self, number: int, key: str, what: str) -> NoReturn:
        exercise = f"exercise {number}, " if number else ""
        place = f"line {self._line_of(number, key)} ({exercise}{key:.40})"
        raise HemifaceError(f"{self._path}, {place}: {what}.")

    def _line_of(self, number: int, key: str) -> int:
        """The setting's line or, failing that, the one on which its exercise starts."""
        starts = [
            at for at, line in enumerate(self._lines) if re.match(r"\s*\[\[\s*exercise\s*]]", line)
        ]
        start, end, *_ = (*[0, *starts][number:], len(self._lines), len(self._lines))
        start = start if number <= len(starts) else 0
        setting = re.compile(rf"""[\s\["']*{re.escape(key)}[\s"']*[=\].]""")
        found = (at for at in range(start, end) if setting.match(self._lines[at]))
        return next(found, start) + 1

    def _refuse_syntax(self, error: Exception) -> NoReturn:
        advice = 'write each setting once, as in hold_s = 2.5 or movement = "pucker"'
        if not (found := re.search(r"at line (\d+)", str(error))):
            raise HemifaceError(f"{self._path} ends with a quotation or a bracket open: {advice}.")
        line = self._lines[int(found[1]) - 1].strip()
        raise HemifaceError(
            f"{self._path}, line {found[1]}: {line!r:.60} cannot be read; {advice}."
        )


def _unknown(key: str, number: int, known: list[str]) -> str:
    if number and key in _EXPECTED and key not in _Head.__struct_fields__:
        owner = "a timed step" if key in Step.__struct_fields__ else "a movement"
        return f"is a setting of {owner}, which this is not; remove it"
    if key in _EXPECTED:
        return f"belongs {'above the first' if number else 'under an'} [[exercise]] line; move it"
    close = get_close_matches(key.lower(), [*known, "exercise"], 1)
    return "is not a setting; " + (f"write {close[0]}" if close else f"use {', '.join(known)}")
