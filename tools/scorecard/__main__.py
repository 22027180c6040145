"""Judge Hemiface on real faces, through its commands: python -m tools.scorecard [PART...]

HEMIFACE_PROGRAM names another program to judge, such as an earlier release. HEMIFACE_REAL is the
folder of photos and clips. Each part's result is kept, and the next run is set against it.
"""

import argparse
import os
import re
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import get_args

from tools.bench.table import write_manual
from tools.paths import REPO, cache_dir
from tools.scorecard import page
from tools.scorecard.data import MissingDataError
from tools.scorecard.program import Half, Run
from tools.scorecard.results import Result, score
from tools.scorecard.rows import Case, Row, outcome_of
from tools.scorecard.sheets import write_sheet

# name: the module whose `rows(run)` gives its rows
PARTS = {
    "palsy": "tools.scorecard.palsy",
    "ordinary": "tools.scorecard.ordinary",
    "visible": "tools.scorecard.visible",
    "footage": "tools.scorecard.footage",
    "pose": "tools.scorecard.pose",
    "pairs": "tools.scorecard.pairs",
    "patients": "tools.scorecard.patients",
    "bed": "tools.scorecard.bed",
}
ON_REQUEST = {"ends": "tools.scorecard.ends", "live_bed": "tools.scorecard.live_bed"}


def _cpu_s() -> float:
    return sum(os.times()[:4])


def _crashes(part: str, run: Run) -> list[Row]:
    """A row only if a command crashed. Its cases are unanswered in the part's own rows."""
    cases = [
        Case(" ".join(words[:2]), "", outcome_of(answered=True, right=not answer.crashed))
        for words, answer in run.commands
    ]
    crashed = [(words, answer) for words, answer in run.commands if answer.crashed]
    for words, answer in crashed:
        print(f"hemiface {' '.join(words)[:300]}\n{answer.err[-1500:]}", file=sys.stderr)
    return [Row(f"CRASHES among the commands of `{part}`", cases)] if crashed else []


def run_part(part: str, run: Run) -> Result:
    shutil.rmtree(run.folder, ignore_errors=True)
    run.folder.mkdir(mode=0o700)
    started_s = _cpu_s()
    rows = list(import_module((PARTS | ON_REQUEST)[part]).rows(run))
    scored = [score(row) for row in [*rows, *_crashes(part, run)] if row.cases]
    return Result(scored, _cpu_s() - started_s)


def _write_sheets(rows: list[page.Compared], folder: Path) -> None:
    for row, last in rows:
        name = re.sub(r"\W+", "-", row.name).strip("-")
        write_sheet([case for case in row.cases if case.outcome != "right"], folder / f"{name}.jpg")
        if last:
            write_sheet(row.changes(last)[1], folder / f"{name}-worse.jpg")


def _options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    known = f"{', '.join(PARTS)}; and only if named: {', '.join(ON_REQUEST)}"
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=known)
    add("--quick", action="store_true", help="a sample of each part's cases")
    add("--half", choices=get_args(Half), default="all", help="which people to run")
    add("--jobs", type=int, default=os.cpu_count(), help="how many cores to use")
    add("--keep", type=Path, metavar="DIR", help="the folder for results and contact sheets")
    add("--against", type=Path, metavar="DIR", help="another run's folder, in place of the last")
    add("--show", action="store_true", help="run nothing: print the results that are kept")
    add("--manual", action="store_true", help="also put the table into docs/accuracy.md")
    options = parser.parse_args(arguments)
    if unknown := set(options.parts) - set(PARTS | ON_REQUEST):
        parser.error(f"there is no part called {unknown.pop()}")
    return options


def main(arguments: list[str] | None = None) -> int:
    options = _options(arguments)
    keep = options.keep or cache_dir("scorecard") / REPO.name
    keep.mkdir(parents=True, exist_ok=True)
    rows: list[page.Compared] = []
    notes, status = [], 0
    for part in options.parts or PARTS:
        name = f"{part}-{'quick' if options.quick else 'whole'}-{options.half}.pickle"
        last = Result.load((options.against or keep) / name)
        if options.show:
            result = Result.load(keep / name)
        else:
            print(f"{part}...", file=sys.stderr, flush=True)
            run = Run(keep / part, quick=options.quick, half=options.half, jobs=options.jobs)
            try:
                result = run_part(part, run)
                result.save(keep / name)
            except MissingDataError as error:
                print(error, file=sys.stderr)
                result = None
        if result is None:
            notes.append(f"{part} NOT RUN")
            status = 1
            continue
        earlier = {row.name: row for row in last.rows} if last else {}
        compared = [(row, earlier.get(row.name)) for row in result.rows]
        if not options.show:
            _write_sheets(compared, keep / part)
        rows += compared
        notes.append(f"{part} {result.cpu_s:.0f} s")
    print(page.text(rows))
    print(f"\nCPU time: {', '.join(notes)}\nContact sheets are under {keep}")
    if options.manual:
        write_manual("The scorecard", page.markdown(rows))
    return status


if __name__ == "__main__":
    sys.exit(main())
