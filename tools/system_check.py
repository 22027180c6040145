"""Name the system libraries that a Linux machine lacks, with the command that installs them."""

import argparse
import ctypes
import shutil
import sys

# library: its package on (Debian and Ubuntu, Fedora)
_LIBRARIES = {
    "libGL.so.1": ("libgl1", "mesa-libGL"),
    "libEGL.so.1": ("libegl1", "mesa-libEGL"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libportaudio.so.2": ("libportaudio2", "portaudio"),
}
_TEST_PROGRAMS = {
    "Xvfb": ("xvfb", "xorg-x11-server-Xvfb"),
    "xdotool": ("xdotool", "xdotool"),
    "openbox": ("openbox", "openbox"),
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", action="store_true", help="also what the tests need")
    parser.add_argument("--list", action="store_true", help="print every Debian package and exit")
    arguments = parser.parse_args()
    programs = _TEST_PROGRAMS if arguments.tests else {}
    if arguments.list:
        print(*(debian for debian, _ in (_LIBRARIES | programs).values()))
        return
    if sys.platform != "linux":
        return
    missing = [packages for library, packages in _LIBRARIES.items() if not _loads(library)]
    missing += [packages for program, packages in programs.items() if not shutil.which(program)]
    if missing:
        debian, fedora = (" ".join(names) for names in zip(*missing, strict=True))
        sys.exit(
            "Some system libraries are missing. Install them, then run this again.\n"
            f"  Debian, Ubuntu: sudo apt-get install {debian}\n"
            f"  Fedora:         sudo dnf install {fedora}"
        )


if __name__ == "__main__":
    main()
