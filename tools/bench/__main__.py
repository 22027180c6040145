"""Measure Hemiface's speed against its targets: python -m tools.bench [PART...]

Run it on a quiet machine. On Linux every part but `gpu` is held to two cores, as the targets are.
HEMIFACE_PROGRAM names another program to time, such as an earlier release.
"""

import argparse
import inspect
import os
import platform
from pkgutil import resolve_name

from hemiface.live.processes.child import limit_threads, usable_cores
from tools.bench.table import for_manual, print_table, write_manual
from tools.bench.timing import on_cores
from tools.scorecard.data import MissingDataError

# name: its title and its function, which is given the options that it names
PARTS = {
    "analyze": ("`analyze` on one core, both sides decoding", "commands:against_landmarker"),
    "cores": ("`analyze` on two cores against one", "commands:cores"),
    "large": ("`analyze` on one core against decoding alone", "commands:large"),
    "start": ("Short commands", "commands:start_up"),
    "monitor": ("The monitor and its window on one core, 1280×720", "live:one_core"),
    "beds": ("Beds", "live:beds"),
    "export": ("Export", "sessions:export"),
}
ON_REQUEST = {
    "engine": ("The tracker beside its peers", "engine:run"),
    "stages": ("One 1280×720 frame, stage by stage (CPU time)", "stages:run"),
    "headless": ("Live, headless, 1280×720", "live:headless"),
    "window": ("Live, with the window on software OpenGL", "live:window"),
    "first": ("The live monitor's start", "live:start"),
    "memory": ("Memory of all processes, with the window", "live:memory"),
    "recording": ("Recording 1280×720", "sessions:recording"),
    "review": ("Reviewing one hour", "sessions:review"),
    "feedback": ("Exercise feedback", "feedback:run"),
    "gpu": ("CUDA", "gpu:run"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = f"{', '.join(PARTS)}; and only if named: {', '.join(ON_REQUEST)}"
    parser.add_argument("parts", nargs="*", metavar="PART", help=known)
    parser.add_argument("--seconds", type=float, default=20, help="of each live run")
    parser.add_argument("--minutes", type=float, default=10, help="of `memory` and `recording`")
    parser.add_argument("--rounds", type=int, default=3, help="of each comparison")
    parser.add_argument("--tuning", action="store_true", help="the clips that are never reported")
    parser.add_argument("--manual", action="store_true", help="also put it into docs/accuracy.md")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS | ON_REQUEST):
        parser.error(f"there is no part called {unknown.pop()}")
    limit_threads()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every command would compile all it imports
    print(f"{platform.system()} on {platform.machine()}, {usable_cores()} cores")
    rows = []
    for name in options.parts or PARTS:
        title, function = (PARTS | ON_REQUEST)[name]
        run = resolve_name(f"tools.bench.{function}")
        given = [getattr(options, each) for each in inspect.signature(run).parameters]
        try:
            with on_cores(usable_cores() if name == "gpu" else 2):
                print_table(title, found := run(*given))
            rows += found
        except MissingDataError as error:
            print(f"\n{name} NOT RUN: {error}")
    if options.manual:
        write_manual("Speed", for_manual(rows))


if __name__ == "__main__":
    main()
