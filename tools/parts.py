"""The command line of a tool whose parts each print one table."""

import argparse
import math
import os
from pkgutil import resolve_name

from hemiface.live.processes.child import limit_threads
from tools.bench.table import print_table


def some(count: int) -> int:
    """How many of an evaluation's cases to run: all, or the share in HEMIFACE_SHARE."""
    return math.ceil(count * float(os.environ.get("HEMIFACE_SHARE", "1")))


def run_parts(package: str, description: str | None, parts: dict[str, tuple[str, str]]) -> None:
    """`parts` gives each name its title, and its "module:function" within the package."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    chosen = parser.parse_args().parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part called {unknown.pop()}")
    limit_threads()
    for name in chosen or parts:
        title, function = parts[name]
        print_table(title, resolve_name(f"{package}.{function}")())
