"""Which systems the dependencies have builds for."""

from __future__ import annotations

import platform
import re
import sys

Version = tuple  # of numbers: glibc's on Linux, and the system's own on macOS

# For each system: the oldest version on which everything has some build, and the oldest on which
# the pinned versions have. MediaPipe, Qt, ONNX Runtime and PyAV set these.
_OLDEST: dict[tuple[str, str], tuple[Version, Version | None]] = {
    ("linux", "x86_64"): ((2, 28), (2, 34)),
    ("linux", "aarch64"): ((2, 31), (2, 39)),
    ("darwin", "arm64"): ((14,), (14,)),
    ("darwin", "x86_64"): ((13,), None),
    ("win32", "AMD64"): ((), ()),
}
_DARWIN_AHEAD = 9  # Darwin 23 is macOS 14


def _version() -> Version:
    if sys.platform == "linux":
        name, number = platform.libc_ver()
        return tuple(map(int, re.findall(r"\d+", number))) if name == "glibc" else ()
    if sys.platform == "darwin":  # an old Python takes every later macOS for 10.16
        return (int(platform.release().split(".")[0]) - _DARWIN_AHEAD,)
    return ()


def what_is_needed() -> str:
    """A sentence, if Hemiface cannot be installed on this system; otherwise nothing."""
    system = sys.platform, platform.machine()
    if system not in _OLDEST:
        return (
            f"Hemiface's libraries have no builds for {' on '.join(system)}. It needs 64-bit "
            "Linux, macOS, or Windows on x86-64."
        )
    oldest = _OLDEST[system][0]
    if _version() >= oldest:
        return ""
    needed = f"{'macOS' if sys.platform == 'darwin' else 'glibc'} {'.'.join(map(str, oldest))}"
    return f"On this processor, Hemiface's libraries need {needed} or later: upgrade the system."


def pins_fit() -> bool:
    """Where they do not, the newest versions that have builds are taken."""
    pinned_from = _OLDEST[sys.platform, platform.machine()][1]
    return pinned_from is not None and _version() >= pinned_from
