"""Timing whole commands, held to a number of cores."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tools.scorecard.program import command

HEMIFACE = tuple(command())


class Spent(NamedTuple):
    """What a command took, with its workers, and what it printed."""

    cpu_s: float
    wall_s: float
    out: str


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Holds this thread, and all that it starts, to so many cores. Only Linux can."""
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def timed(*arguments: str | Path) -> Spent:
    before_s, began_s = sum(os.times()[2:4]), time.monotonic()
    done = subprocess.run([*HEMIFACE, *arguments], check=True, stdout=subprocess.PIPE, text=True)
    return Spent(sum(os.times()[2:4]) - before_s, time.monotonic() - began_s, done.stdout)
