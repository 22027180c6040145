"""A way to start Hemiface from the desktop, for this user alone."""

import io
import os
import plistlib
import re
import shlex
import subprocess
import sys
from pathlib import Path
from platform import machine

from PIL import Image
from platformdirs import user_data_path, user_desktop_path

from hemiface import __version__
from hemiface.errors import HemifaceError
from hemiface.private_files import make_private
from hemiface.store.places import data_folder

_ARGUMENTS = ("-P", "-m", "hemiface")  # -P: the working folder's files are not modules
_COMMENT = "Monitor, examine and exercise a face with facial palsy"
# Paths come by way of the environment, so that nothing in them is read as a command.
_SHORTCUT = """
$shell = New-Object -ComObject WScript.Shell
foreach ($place in 'Desktop', 'Programs') {
    $link = $shell.CreateShortcut((Join-Path $shell.SpecialFolders.Item($place) 'Hemiface.lnk'))
    $link.TargetPath = $env:HEMIFACE_PROGRAM
    $link.Arguments = $env:HEMIFACE_ARGUMENTS
    $link.IconLocation = $env:HEMIFACE_ICON + ',0'
    $link.Save()
}
"""


def add_launcher(icon_png: bytes, platform: str = sys.platform) -> str:
    """Says where it is now."""
    add = {"darwin": _on_macos, "win32": _on_windows}.get(platform, _on_linux)
    try:
        return add(Image.open(io.BytesIO(icon_png)))
    except (OSError, subprocess.SubprocessError) as error:
        why = getattr(error, "strerror", None) or "the system refused"
        raise HemifaceError(
            f"The launcher could not be added ({why}): ask whoever looks after this computer."
        ) from None


def desktop_entry(program: str, icon: Path) -> str:
    """By the Desktop Entry Specification, which escapes twice: as an argument, then as text."""

    def text(value: str) -> str:
        return value.translate({92: r"\\", 10: r"\n", 9: r"\t", 13: r"\r"})

    quoted = '"' + re.sub(r'(["`$\\])', r"\\\1", program).replace("%", "%%") + '"'
    return (
        "[Desktop Entry]\nType=Application\nName=Hemiface\n"
        f"Comment={_COMMENT}\n"
        f"Exec={text(' '.join((quoted, *_ARGUMENTS)))}\n"
        f"Icon={text(str(icon))}\n"
        "Terminal=false\nCategories=Science;MedicalSoftware;\nStartupWMClass=hemiface\n"
    )


def _saved(icon: Image.Image, name: str) -> Path:
    make_private(data_folder())
    icon.save(path := data_folder().absolute() / name)
    return path


def _on_linux(icon: Image.Image) -> str:
    entry = desktop_entry(sys.executable, _saved(icon, "icon.png"))
    menu, desktop = user_data_path("applications"), user_desktop_path()
    menu.mkdir(parents=True, exist_ok=True)
    on_desktop = desktop.is_dir() and desktop != Path.home()
    for folder in (menu, desktop) if on_desktop else (menu,):
        path = folder / "hemiface.desktop"
        path.write_bytes(os.fsencode(entry))
        path.chmod(0o700)  # desktops start only what is executable
    also = ", and on the desktop" if on_desktop else ""
    return f"Hemiface is now in the menu of applications{also}."


def _on_macos(icon: Image.Image) -> str:
    contents = Path.home() / "Applications" / "Hemiface.app" / "Contents"
    for folder in ("MacOS", "Resources"):
        (contents / folder).mkdir(parents=True, exist_ok=True)
    icon.save(contents / "Resources" / "Hemiface.icns")
    script = contents / "MacOS" / "Hemiface"
    script.write_text(f"#!/bin/sh\nexec {shlex.join((sys.executable, *_ARGUMENTS))}\n", "utf-8")
    script.chmod(0o700)
    about = {
        "CFBundleName": "Hemiface",
        "CFBundleIdentifier": "local.hemiface",
        "CFBundleExecutable": script.name,
        "CFBundleIconFile": "Hemiface.icns",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": __version__,
        # A script has no architecture, so macOS would otherwise start it under Rosetta.
        "LSArchitecturePriority": [machine()],
        "LSRequiresNativeExecution": machine() == "arm64",
        # Without this, macOS ends a program that opens a camera.
        "NSCameraUsageDescription": "Hemiface measures the movements of the face.",
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(about))
    return "Hemiface is now in the folder Applications, in your home folder."


def _on_windows(icon: Image.Image) -> str:
    given = {
        "HEMIFACE_PROGRAM": str(Path(sys.executable).with_name("pythonw.exe")),  # no console
        "HEMIFACE_ARGUMENTS": " ".join(_ARGUMENTS),
        "HEMIFACE_ICON": str(_saved(icon, "icon.ico")),
    }
    subprocess.run(
        ["powershell", "-NoProfile", "-NonInteractive", "-Command", _SHORTCUT],
        env={**os.environ, **given},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=60,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    return "Hemiface is now on the desktop and in the Start menu."
