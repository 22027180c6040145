import os
import shutil
import subprocess

import pytest

from tests.journeys.desk import Desk
from tests.running import until
from tools.bench.display import virtual_display


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    """A display with a window manager, apart from the one that other tests draw on."""
    if not all(map(shutil.which, ("Xvfb", "openbox", "xdotool"))):
        pytest.skip("needs Xvfb, openbox and xdotool")
    folder = tmp_path_factory.mktemp("desktop")
    with virtual_display() as display:
        environment = {**os.environ, **display, "XDG_CONFIG_HOME": str(folder)}
        command = ["openbox", "--sm-disable", "--startup", "touch ready"]
        with subprocess.Popen(command, env={**environment, "HOME": str(folder)}, cwd=folder) as wm:
            try:
                until((folder / "ready").exists)
                yield display
            finally:
                wm.kill()


@pytest.fixture
def desk(tmp_path, desktop, run_dir, own_home):
    """Not yet started, so that a test can first put files among its documents."""
    return Desk(tmp_path, desktop)
