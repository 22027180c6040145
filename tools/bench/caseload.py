"""Listing a large clinic, in CPU time: python -m tools.bench.caseload [--patients 2000]

Each made-up patient has ten visits. The first listing reads them all, and later ones only the
patients whose records have changed.
"""

import argparse
import os
import shutil
import time
from collections.abc import Callable
from datetime import date, timedelta
from tempfile import TemporaryDirectory
from unittest.mock import patch

from msgspec.structs import replace

from hemiface.clinic.caseload import caseload
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.record import on_day
from hemiface.clinic.storage.scores import save_rating
from hemiface.clinic.storage.visits import keep_unmeasured
from hemiface.store.log import new_id
from hemiface.store.metadata import DATABASE, read_metadata, write_metadata
from hemiface.store.patients import add_patient, list_patients
from hemiface.store.places import VISIT_FILE
from tools.bench.table import Row, print_table

PATIENTS, TARGET_S, _EACH, _MOST = 2000, 2.0, 10, 12


def cpu_s(work: Callable[[], object]) -> float:
    start_s = time.process_time()
    work()
    return time.process_time() - start_s


def costs_s(patients: int) -> tuple[float, float, float]:
    """Of the first caseload, a later one, and the list of patients alone."""
    with TemporaryDirectory() as home, patch.dict(os.environ, HEMIFACE_HOME=home):
        template = keep_unmeasured(add_patient("template", "left"), date(2020, 1, 1))
        save_rating(template, Entries(3, 55), "A")
        about = read_metadata(template)
        with patch.object(os, "fsync"):
            for number in range(patients):
                patient = add_patient(f"P{number}", "left", onset=date(2019, 12, 1))
                for visit in range(_EACH):
                    (folder := patient.folder / str(visit)).mkdir()
                    day = on_day(date(2020, 1, 1) + timedelta(30 * visit))
                    own = replace(about, id=new_id(), patient=patient.code, started_at=day)
                    write_metadata(folder, own)
                    (folder / DATABASE).hardlink_to(template / DATABASE)
                    shutil.copy(template / VISIT_FILE, folder)
        return cpu_s(caseload), min(cpu_s(caseload) for _ in range(3)), cpu_s(list_patients)


def run(patients: int = PATIENTS) -> list[Row]:
    (_, tenth_s, _), (first_s, later_s, list_s) = costs_s(patients // 10), costs_s(patients)
    ratio = later_s / tenth_s
    return [
        Row("The first caseload", f"{first_s:.1f} s"),
        Row("The caseload", f"{later_s:.2f} s", f"{TARGET_S:g} s", met=later_s < TARGET_S),
        Row("Against a tenth of the clinic", f"{ratio:.1f} ×", f"{_MOST} ×", met=ratio < _MOST),
        Row("The list of patients", f"{list_s:.2f} s", f"{TARGET_S:g} s", met=list_s < TARGET_S),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=PATIENTS)
    print_table("A clinic's listing", run(parser.parse_args().patients))
