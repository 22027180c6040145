"""Try beds and wards against their targets: python -m tools.ward [PART...]

Linux only. Run `faults`, `frames` and `capacity` on a quiet machine.
"""

import argparse
from pkgutil import resolve_name

from hemiface.pipeline.processes import limit_threads
from tools.bench.table import print_table

# name: its title and its function
PARTS = {
    "faults": ("Fifty faults", "faults:run"),
    "frames": ("Soak: the whole pipeline", "soak:frames"),
    "points": ("Soak: a replayed night", "soak:points"),
    "network": ("Across network namespaces", "network:run"),
    "privacy": ("Default settings", "privacy:run"),
    "capacity": ("A ward, and cameras a core", "capacity:run"),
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
        print_table(title, resolve_name(f"tools.ward.{function}")())


if __name__ == "__main__":
    main()
