import shutil

import pytest

from hemiface.store.session import Session
from tests.store.made import Run


@pytest.fixture(scope="package")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Zelda-folder") / "session"
    return Run(folder, "Zelda-clip.mp4", patient="Zelda-77").play().end()


@pytest.fixture
def session(original, tmp_path):
    """With two flags, and a short time with no face between them."""
    return Session(shutil.copytree(original.folder, tmp_path / "Zelda-session"))
