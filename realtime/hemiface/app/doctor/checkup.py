"""Runs the checks, each in a process of its own: a broken driver can crash or hang what asks it."""

import sys
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Literal

from msgspec import Struct

from hemiface.errors import HemifaceError
from hemiface.libraries import remedy_for_libraries
from hemiface.live.processes.child import Child

PATIENCE_S = 90.0  # CUDA's first start compiles for the GPU
LIBRARIES = remedy_for_libraries() if sys.platform == "linux" else "Update the graphics driver."
TITLES = {
    "camera": "Camera",
    "opengl": "OpenGL",
    "sound": "Sound",
    "cuda": "CUDA",
    "speed": "Speed",
}
# What each probe answers for, and the remedy if it dies without an answer.
_PROBES = (
    ("probes:cameras", ("camera",), "Unplug the camera, and plug it in again."),
    ("opengl:opengl", ("opengl",), f"Check that the display can be reached. {LIBRARIES}"),
    ("probes:sound", ("sound",), "Reconnect the speaker, or restart the computer."),
    ("probes:analysis", ("cuda", "speed"), "Close other programs, or install Hemiface again."),
)


class DoctorCheck(Struct, frozen=True):
    name: str  # one of TITLES
    status: Literal["ok", "note", "problem"]  # after a note, everything still works
    found: str
    fix: str = ""
    figures: dict[str, float | str | bool | None] = {}


def checks() -> Iterator[DoctorCheck]:
    """One at a time, so that none disturbs another's timing."""
    for probe, names, remedy in _PROBES:
        child, answered = Child(f"{__name__}:run_probe", f"{__package__}.{probe}"), set()
        try:
            while child.pipe.poll(PATIENCE_S) and (check := child.receive()):
                answered.add(check.name)
                yield check
            trouble = "The check did not finish."
        except EOFError:
            trouble = "The check crashed."
        except HemifaceError as error:
            trouble, remedy = str(error), remedy_for_libraries()
        finally:
            child.stop()
        yield from (DoctorCheck(n, "problem", trouble, remedy) for n in names if n not in answered)


def run_probe(pipe: Connection, probe: str) -> None:
    try:
        for check in resolve_name(probe)():
            pipe.send(check)
    except ImportError as error:
        raise HemifaceError(f"A library cannot be loaded ({error}).") from None
    pipe.send(None)
