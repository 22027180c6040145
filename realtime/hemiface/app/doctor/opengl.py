"""Whether the live windows can be drawn."""

import os
from collections.abc import Iterator

from PySide6.QtGui import QOffscreenSurface, QOpenGLContext

from hemiface.app.doctor.checkup import LIBRARIES, DoctorCheck
from hemiface.screens.application import application
from hemiface.screens.display import has_display

_RENDERER, _VERSION = 0x1F01, 0x1F02
_IN_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


def opengl() -> Iterator[DoctorCheck]:
    if not has_display():
        fix = "Run it on a desktop for the windows. With --headless, commands need none."
        yield DoctorCheck("opengl", "note", "There is no display.", fix)
        return
    application(lambda: os._exit(1))
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)) or (
        context.format().majorVersion() < 2
    ):
        yield DoctorCheck("opengl", "problem", "The live windows need OpenGL 2.", LIBRARIES)
        return
    renderer, version = (context.functions().glGetString(name) for name in (_RENDERER, _VERSION))
    found = f"{renderer}, version {version.split(' ')[0]}."
    figures: dict[str, float | str | bool | None] = {"renderer": renderer, "version": version}
    if any(name in renderer.lower() for name in _IN_SOFTWARE):
        fix = "It works. Installing the graphics driver would spare the processor."
        yield DoctorCheck("opengl", "note", f"Drawn in software, by {found}", fix, figures)
    else:
        yield DoctorCheck("opengl", "ok", found, "", figures)
