"""The Python environment in .venv, at the versions that requirements/dev.txt pins."""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tools.install import REPO, TOOLS, VENV, apt, builds

_PINS = REPO / "requirements" / "dev.txt"
_UV_PIN = REPO / "requirements" / "uv.txt"
_PROGRAMS = "Scripts" if sys.platform == "win32" else "bin"
_UV = TOOLS / _PROGRAMS / "uv"
_STAMP = VENV / "installed"

PARTS = {
    "dev": ("--group", "dev"),
    "data": ("--group", "data"),
    "cuda": ("--editable", ".[cuda]"),
}
# MediaPipe declares these, but neither it nor we import them.
UNUSED = ("jax", "jaxlib", "sentencepiece")
# OpenCV's extra modules and its windows are never used, and bring a second Qt that needs libGL.
_HEADLESS = {"opencv-contrib-python": "opencv-python-headless"}
_CPU = {"onnxruntime-gpu": "onnxruntime"}
# Qt's QML and its designer, which we never load. Without them the GPU's wheel fits in 1.2 GB.
_UNUSED_QT = (
    "qml",
    "metatypes",
    *(f"lib/libQt6{n}*" for n in ("Quick", "Qml", "Designer", "Labs")),
)
_NEWEST_BUILDS = ("--only-binary", ":all:", "--no-binary", "meshoptimizer")


def install(parts: set[str]) -> None:
    """Adds to what is there, and returns at once if that is enough."""
    if needed := builds.what_is_needed():
        sys.exit(needed)
    stamp = _read_stamp()
    parts = parts | (set(stamp.get("parts", ())) & PARTS.keys())
    stand_ins = substitutes(gpu=_has_gpu_wheel() and ("cuda" in parts or _nvidia_driver()))
    inputs = (REPO / "pyproject.toml").read_bytes() + _PINS.read_bytes() + os.fsencode(REPO)
    wanted = {
        "inputs": hashlib.sha256(inputs).hexdigest(),
        "parts": sorted(parts),
        "substitutes": stand_ins,
    }
    if stamp == wanted:
        return
    install_uv()
    print("Installing Python's packages into .venv", file=sys.stderr)
    _STAMP.unlink(missing_ok=True)
    # uv takes a Python 3.11 or 3.12 that is on the machine, or else downloads one.
    _uv("venv", "--allow-existing", "--python", ">=3.11,<3.13", ".venv")
    if stamp.get("substitutes") != stand_ins:
        # Two builds of one library share a folder, so both must go before either is installed.
        rivals = {**_HEADLESS, **_CPU}
        _uv("pip", "uninstall", "--python", ".venv", *UNUSED, *rivals, *rivals.values())
    left_out = TOOLS / "left_out.txt"
    left_out.write_text("\n".join((*UNUSED, *stand_ins)))
    # The paths are relative because uv splits some of them at spaces.
    versions = ("--constraints", _PINS.relative_to(REPO)) if builds.pins_fit() else _NEWEST_BUILDS
    _uv(
        *("pip", "install", "--python", ".venv", "--editable", "."),
        *(*versions, "--excludes", left_out.relative_to(REPO)),
        *(word for part in sorted(parts) for word in PARTS[part]),
        *stand_ins.values(),
    )
    _remove_unused_qt()
    _STAMP.write_text(json.dumps(wanted))


def substitutes(gpu: bool) -> dict[str, str]:
    """For each declared package that has a smaller build, that build at the same version."""
    pinned = dict(re.findall(r"^([\w.-]+)==(\S+)", _PINS.read_text(), re.MULTILINE))
    smaller = _HEADLESS if gpu or not _has_gpu_wheel() else {**_HEADLESS, **_CPU}
    return {name: f"{other}=={pinned[name]}" for name, other in smaller.items()}


def install_uv() -> None:
    stamp = TOOLS / "uv.txt"
    if stamp.exists() and stamp.read_bytes() == _UV_PIN.read_bytes():
        return
    print("Installing uv into .tools", file=sys.stderr)
    venv = [sys.executable, "-m", "venv", str(TOOLS)]
    if subprocess.run(venv, capture_output=True).returncode == 0:
        pip = ["-m", "pip"]
    elif apt.is_present():
        # Debian and Ubuntu package pip apart from Python. Its wheel runs without being installed.
        subprocess.run([*venv, "--without-pip"], check=True)
        apt.unpack(apt.download(["python3-pip-whl"], alone=True), TOOLS / "pip")
        pip = [str(next((TOOLS / "pip").rglob("pip-*.whl")) / "pip")]
    else:
        sys.exit("This Python cannot make an environment: install its venv and pip packages.")
    options = ["--quiet", "--no-cache-dir", "--disable-pip-version-check"]
    python = str(TOOLS / _PROGRAMS / "python")
    subprocess.run([python, *pip, "install", *options, "-r", str(_UV_PIN)], check=True)
    stamp.write_bytes(_UV_PIN.read_bytes())


def _remove_unused_qt() -> None:
    for pattern in _UNUSED_QT if sys.platform == "linux" else ():
        for path in list(VENV.glob(f"lib/python3*/site-packages/PySide6/Qt/{pattern}")):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _uv(*arguments: str | Path) -> None:
    # The cache's files are linked into .venv, so keeping it here takes little more room.
    inside = {"UV_CACHE_DIR": str(TOOLS / "cache"), "UV_PYTHON_INSTALL_DIR": str(TOOLS / "python")}
    command = [str(word) for word in (_UV, "--quiet", *arguments)]
    subprocess.run(command, cwd=REPO, env={**inside, **os.environ}, check=True)


def _read_stamp() -> dict:
    try:
        return json.loads(_STAMP.read_text())
    except (OSError, ValueError):
        return {}


def _has_gpu_wheel() -> bool:
    return (sys.platform, platform.machine()) in (("linux", "x86_64"), ("win32", "AMD64"))


def _nvidia_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
