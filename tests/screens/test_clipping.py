"""No screen cuts off a word or a button, in any language."""

import os
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QPushButton, QWidget

from tests.screens.clipping import ROOMS_PX, clipped
from tools.bench.display import virtual_display
from tools.paths import REPO


def test_a_button_that_is_too_narrow_is_found(qt):
    button = QPushButton("Open a packed file", window := QWidget())
    button.setFixedWidth(60)
    window.show()
    assert "Open a packed file" in clipped(window)[0]
    window.close()


@pytest.mark.timeout(600)
@pytest.mark.parametrize("scale", ROOMS_PX)
def test_every_screen_fits(scale, shared_data, run_dir, own_home):
    with virtual_display("1366x768" if scale == 1 else "1920x1080") as display:
        done = subprocess.run(
            [sys.executable, "-m", "tests.screens.every_screen"],
            env=os.environ | display | {"QT_SCALE_FACTOR": str(scale)},
            cwd=REPO,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    assert "opened de-ending" in done.stdout
    assert [line for line in done.stdout.splitlines() if line.startswith("clipped")] == []
