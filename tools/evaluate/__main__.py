"""Measure Hemiface's accuracy against its targets: python -m tools.evaluate [PART...]

Simulated parts use the head families that nothing was tuned on. Traces are cached, so a second
run takes a fraction of the first.
"""

import argparse
from pkgutil import resolve_name

from hemiface.pipeline.processes import limit_threads
from tools.bench.table import print_table

# name: its title and its function
PARTS = {
    "photos": ("Points on real photos", "photos:run"),
    "real": ("Flags and sides on real clips and traces", "real:run"),
    "tracking": ("Excursions and closure, simulated", "tracking:run"),
    "pose": ("Head pose, simulated", "pose:run"),
    "flags": ("Flags, simulated", "flags:run"),
    "grading": ("Grades", "grading:run"),
    "change": ("Change between visits, simulated", "change:run"),
    "exercise": ("Exercise repetitions, simulated", "exercise:run"),
    "bedside": ("Bedside advisories, simulated", "bedside:run"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    limit_threads()
    for name in options.parts or PARTS:
        title, function = PARTS[name]
        print_table(title, resolve_name(f"tools.evaluate.{function}")())


if __name__ == "__main__":
    main()
