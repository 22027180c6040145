"""The program that is judged, which the scorecard knows only by its commands."""

import csv
import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import nan
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Literal, TypeVar

from tools.scorecard.rows import held_out

Half = Literal["all", "tuning", "held-out"]
Line = dict[str, str]
Item = TypeVar("Item")
Result = TypeVar("Result")


def command() -> list[str]:
    """HEMIFACE_PROGRAM, or this checkout's own program."""
    named = os.environ.get("HEMIFACE_PROGRAM")
    return shlex.split(named) if named else [sys.executable, "-m", "hemiface"]


@dataclass(frozen=True)
class Answer:
    """What one command printed, and how it ended."""

    status: int
    out: str
    err: str

    @property
    def crashed(self) -> bool:
        return self.status < 0 or "Traceback (most recent call last)" in self.err

    def json(self) -> Any:
        """The one object of `--json`; an empty one if nothing was printed."""
        return json.loads(self.out) if self.out.strip() else {}

    def lines(self) -> list[Any]:
        """The objects of a live command's `--json`, one a line."""
        return [json.loads(line) for line in self.out.splitlines() if line.startswith("{")]


def read_table(path: Path) -> dict[str, list[Line]]:
    """The lines of one of the tables of `analyze`, by source; none if it was not written."""
    lines: dict[str, list[Line]] = defaultdict(list)
    if path.exists():
        with path.open(newline="", encoding="utf-8-sig") as file:
            for line in csv.DictReader(file):
                lines[line["source"]].append(line)
    return lines


def number(line: Line, column: str) -> float:
    """NaN for an empty cell, and for a column that this program does not write."""
    return float(line.get(column) or nan)


@dataclass(frozen=True)
class Analysis:
    """What `analyze` wrote about one file. All of it is empty if the command crashed."""

    result: dict[str, Any]
    frames: list[Line]
    points: list[Line]
    events: list[Line]


class Run:
    """One part's means to run the program, and the cases that it should choose."""

    def __init__(
        self, folder: Path, *, quick: bool = False, half: Half = "all", jobs: int = 1
    ) -> None:
        self.folder = folder  # empty at the start; the commands write here
        self.quick = quick
        self.half = half
        self.jobs = jobs
        self.commands: list[tuple[list[str], Answer]] = []

    def wants(self, person: str) -> bool:
        return self.half == "all" or held_out(person) == (self.half == "held-out")

    def hemiface(self, *arguments: str | Path) -> Answer:
        """Runs a command to its end, with a data folder that is not the user's."""
        words = [str(argument) for argument in arguments]
        done = subprocess.run(
            [*command(), *words],
            capture_output=True,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            env=os.environ | {"HEMIFACE_HOME": str(self.folder / "home")},
            check=False,
        )
        answer = Answer(done.returncode, done.stdout, done.stderr)
        self.commands.append((words, answer))
        return answer

    def analyze(self, paths: Sequence[Path], *options: str) -> list[Analysis]:
        """One `analyze` of all the files, whose names must differ."""
        if not paths:
            return []
        out = Path(mkdtemp(prefix="analyze-", dir=self.folder))
        cores = str(self.jobs)
        answer = self.hemiface(
            "analyze", "--out", out, "--json", "--cores", cores, *options, *paths
        )
        results = {file["source"]: file for file in answer.json().get("files", [])}
        tables = [read_table(out / f"{name}.csv") for name in ("frames", "points", "events")]
        return [
            Analysis(results.get(path.name, {}), *(table[path.name] for table in tables))
            for path in paths
        ]

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`work` on every item, `jobs` at a time, in the items' order."""
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(work, items))
