"""What a study of 1,000 visits costs against one of 100: `python -m tools.bench.study`.

The clinic is made up from the demo's simulated patient. Its raters are noise, so the figures in
its PDF mean nothing.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec.structs import replace

from hemiface.assets import DEMO_CLIP
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.logic.record import VERSION, Examination, on_day
from hemiface.clinic.storage.examination import EXAMINATION
from hemiface.clinic.storage.scores import change_note
from hemiface.clinic.storage.visits import delete_session, keep_visit
from hemiface.store.metadata import read_metadata, write_metadata
from hemiface.store.patients import add_patient
from hemiface.store.session import Session
from tools.bench.table import Row, print_table

_EACH = 4  # visits of a patient
_ONSET = date(2024, 1, 1)
_MOST = 11  # times the cost, for ten times the visits


def write_clinic(examination: Examination, visits: int, table: Path) -> None:
    """Stored patients, and a table in which three raters have scored each visit."""
    random, rows = np.random.default_rng(0), []
    template = keep_visit(add_patient("template", "left"), examination)
    about = read_metadata(template)
    for number in range(visits):
        if number % _EACH == 0:
            patient = add_patient(f"P{number // _EACH}", "left", onset=_ONSET)
        day = _ONSET + timedelta(30 * (number % _EACH + 1))
        folder = shutil.copytree(template, patient.folder / str(day))
        write_metadata(
            folder, replace(about, id=f"id{number}", patient=patient.code, started_at=on_day(day))
        )
        change_note(folder, key=f"key{number}")
        own = replace(examination, patient=patient.code, taken_at=on_day(day), undated=False)
        Session(folder).put(EXAMINATION, own, VERSION)
        rows += [
            (patient.code, day, rater, random.integers(1, 7), random.integers(101))
            for rater in "ABC"
        ]
    delete_session(template, "template")
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("patient", "date", "rater", "grade", "sunnybrook"), *rows])


def cost_s(arguments: Sequence[object]) -> float:
    """One command's CPU time."""
    command = [sys.executable, "-m", "hemiface", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments[0]} failed.")
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visits", type=int, default=100, help="the smaller study's")
    small = parser.parse_args().visits
    examination = replace(ExaminationReader(device="cpu").read(DEMO_CLIP).examination, notes=())
    sizes = (5 * _EACH, small, 10 * small)  # the first has the fewest patients that give figures
    costs: dict[str, list[float]] = {"study": [], "validate": []}
    for visits in sizes:
        with TemporaryDirectory() as scratch:
            os.environ["HEMIFACE_HOME"], table = scratch, Path(scratch, "scores.csv")
            write_clinic(examination, visits, table)
            for command, out in (("study", "study"), ("validate", "validation.pdf")):
                costs[command].append(
                    cost_s([command, "--scores", table, "--out", Path(scratch, out)])
                )
    rows = []
    for command, measured in costs.items():
        for visits, cpu_s in zip(sizes, measured, strict=True):
            rows.append(Row(f"{command}, {visits} visits", f"{cpu_s:.1f} s"))
        ratio = measured[2] / measured[1]
        rows.append(Row(f"{command}, ratio", f"{ratio:.1f}", "about 10", met=ratio <= _MOST))
    print_table("A study of stored visits, by CPU time, with the program's start", rows)


if __name__ == "__main__":
    main()
