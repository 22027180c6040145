import io
import plistlib
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from hemiface.app import desktop_launcher
from tests.running import until

AWKWARD = 'my "apps" $HOME `id` 100% back\\slash é'


@pytest.fixture
def icon(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_DESKTOP_DIR"):
        monkeypatch.delenv(name, raising=False)
    (program := tmp_path / AWKWARD / "python").parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/ran\n')
    program.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(program))
    Image.new("RGBA", (512, 512), "teal").save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def ran(folder):
    return until(lambda: (folder / "ran").exists() and (folder / "ran").read_text())


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's folders")
def test_on_linux_any_path_is_quoted_as_the_specification_says(icon, tmp_path):
    (tmp_path / "Desktop").mkdir()
    assert "on the desktop" in desktop_launcher.add_launcher(icon, "linux")
    text = (tmp_path / ".local/share/applications/hemiface.desktop").read_text()
    entry = dict(line.split("=", 1) for line in text.splitlines()[1:])
    quoted = r"my \\" '"' r"apps\\" '"' r" \\$HOME \\`id\\` 100%% back\\\\slash é"
    assert entry["Exec"] == f'"{tmp_path}/{quoted}/python" -P -m hemiface'
    assert Image.open(entry["Icon"]).size == (512, 512)
    assert (tmp_path / "Desktop/hemiface.desktop").read_text() == text


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
@pytest.mark.parametrize("processor", ["arm64", "x86_64"])
def test_on_macos_the_bundle_starts_us_natively_and_may_use_the_camera(
    icon, tmp_path, monkeypatch, processor
):
    monkeypatch.setattr(desktop_launcher, "machine", lambda: processor)
    desktop_launcher.add_launcher(icon, "darwin")
    contents = tmp_path / "Applications/Hemiface.app/Contents"
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    subprocess.run([contents / "MacOS" / about["CFBundleExecutable"]], check=True)
    assert ran(tmp_path) == "-P -m hemiface\n"
    assert about["LSArchitecturePriority"] == [processor]
    assert about["LSRequiresNativeExecution"] == (processor == "arm64")
    assert about["NSCameraUsageDescription"]
    assert Image.open(contents / "Resources" / about["CFBundleIconFile"]).format == "ICNS"


def test_on_windows_paths_stay_out_of_the_script(icon, monkeypatch):
    calls = []
    monkeypatch.setattr(subprocess, "run", lambda command, env, **_: calls.append((command, env)))
    desktop_launcher.add_launcher(icon, "win32")
    ((command, environment),) = calls
    assert AWKWARD not in " ".join(command)
    assert environment["HEMIFACE_PROGRAM"].endswith("pythonw.exe")
    assert Image.open(environment["HEMIFACE_ICON"]).format == "ICO"
