"""Whether there is a screen, which must be known before Qt is loaded."""

import os
import sys


def has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform != "linux" or any(os.environ.get(name) for name in names)
