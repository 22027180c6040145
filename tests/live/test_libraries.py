"""What our processes inherit, and what is said when a library does not load."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from hemiface import libraries
from hemiface.errors import HemifaceError
from hemiface.live.processes.child import Child
from tests.running import environment

NAMES = ("LD_LIBRARY_PATH", *libraries.QT_VARIABLES)
START_SCREEN = f"""
import json, os
from hemiface.screens.cli.own_window import start_qt
def look(): return [os.environ.get(name) for name in {NAMES}]
before = look()
start_qt()
import hemiface.app.ui.window, cv2
print(json.dumps([before, look(), cv2.countNonZero((1, 0, 1))]))
"""


def send_environment(pipe):
    import cv2  # noqa: F401

    pipe.send([os.environ.get(name) for name in NAMES])


@pytest.mark.parametrize("given", [{}, {"LD_LIBRARY_PATH": "/opt/lab/lib"}])
def test_what_the_start_screen_starts_gets_the_environment_that_it_was_given(display, given):
    variables = {k: v for k, v in environment(display).items() if k not in NAMES} | given
    printed = subprocess.check_output([sys.executable, "-c", START_SCREEN], env=variables)
    before, after, counted = json.loads(printed)
    assert (after, counted) == (before, 2)


def test_a_child_takes_nothing_from_the_working_folder_and_hands_nothing_on(tmp_path, monkeypatch):
    (tmp_path / "signal.py").write_text("raise SystemExit('a script of the user')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    child = Child("tests.live.test_libraries:send_environment")
    assert child.receive() == [os.environ.get(name) for name in NAMES]
    child.stop()
    assert "PYTHONSAFEPATH" not in os.environ


def test_a_library_that_does_not_load_in_a_child_is_a_message(tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text("raise ImportError('libGL.so.1: cannot open')")
    monkeypatch.syspath_prepend(tmp_path)
    child = Child("broken:run")
    with pytest.raises(HemifaceError, match=r"cannot be loaded \(libGL.so.1: cannot open\)\. \w"):
        child.receive()
    child.stop()


def test_on_windows_the_missing_runtime_is_named(monkeypatch):
    monkeypatch.setattr(libraries, "sys", SimpleNamespace(platform="win32"))
    error = ImportError("DLL load failed while importing onnx_cpp2py_export")
    assert "Visual C++" in str(libraries.cannot_load(error))
