"""Measure Hemiface's speed against its targets: python -m tools.bench [PART...]

Run it on a quiet machine. On Linux it holds itself to two cores, for which the targets are set.
"""

import argparse
import os
import platform
import sys
from pkgutil import resolve_name

from hemiface.live.processes.child import limit_threads, usable_cores
from tools.bench.table import print_table

# name: its title, its function, and the options that the function takes.
PARTS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "engine": ("The analysis beside its peers", "engine:run", ()),
    "stages": ("One 1280×720 frame, stage by stage (CPU time)", "stages:run", ()),
    "headless": ("Live, headless, 1280×720", "live:headless", ("seconds",)),
    "window": ("Live, with the window on software OpenGL", "live:window", ("seconds",)),
    "start": ("Start-up", "live:start", ()),
    "files": ("Many files", "files:run", ("seconds",)),
    "recording": ("Recording 1280×720", "sessions:recording", ("minutes",)),
    "sessions": ("Long sessions", "sessions:long", ()),
    "grading": ("Grading nine photos", "grading:run", ()),
    "feedback": ("Exercise feedback", "feedback:run", ()),
    "memory": ("Memory of all processes, with the window", "live:memory", ("minutes",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--seconds", type=float, default=30, help="of each timed run")
    parser.add_argument("--minutes", type=float, default=10, help="of the memory run")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    limit_threads()
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print(f"{platform.system()} on {platform.machine()}, {usable_cores()} cores")
    for name in options.parts or PARTS:
        title, function, takes = PARTS[name]
        run = resolve_name(f"tools.bench.{function}")
        print_table(title, run(*(getattr(options, option) for option in takes)))


if __name__ == "__main__":
    main()
