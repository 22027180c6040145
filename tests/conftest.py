import os
import shutil
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from hemiface.live.processes.child import limit_threads
from tests.inbox import Inbox
from tools.bench.display import virtual_display
from tools.paths import DATA

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
limit_threads()
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # not the user's own

# These take longest, and go first so that no worker is left with them at the end.
_LONGEST = (
    "tests/screens/test_clipping",
    "tests/journeys/",
    "tests/face/analysis/",
    "tests/tracking/",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(_LONGEST))
    for item in items:
        if "cases" in item.fixturenames and not (DATA.parent / "cases").is_dir():
            item.add_marker(pytest.mark.skip("needs the maintainers' failing cases (not public)"))


def pytest_terminal_summary(terminalreporter):
    """What was skipped and how to get it, in one line."""
    skipped = terminalreporter.stats.get("skipped", ())
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if reasons:
        told = "; ".join(f"{count} × {reason}" for reason, count in reasons.most_common())
        terminalreporter.write_line(f"Skipped: {told}.", yellow=True)


@pytest.fixture(scope="session", autouse=True)
def _own_home_for_shared_fixtures(tmp_path_factory):
    with patch.dict(os.environ, HEMIFACE_HOME=str(tmp_path_factory.mktemp("home"))):
        yield


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the sessions and settings of whoever runs it."""
    monkeypatch.setenv("HEMIFACE_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("HEMIFACE_NOTIFY", raising=False)


@pytest.fixture(scope="session")
def shared_data():
    if not DATA.is_dir():
        pytest.skip("needs the heads, photos and clips (`make data` fetches them)")
    return DATA


@pytest.fixture(scope="session")
def display():
    """The environment variables of an Xvfb of our own."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    with virtual_display() as variables:
        yield variables


@pytest.fixture(scope="session")
def qt(display):
    from hemiface.screens.application import application

    with patch.dict(os.environ, display):
        app = application()
    yield app
    app.shutdown()  # Xlib ends the process if the display goes first


@pytest.fixture
def inbox():
    with closing(Inbox()) as server:
        yield server


@pytest.fixture(autouse=True)
def run_dir(monkeypatch):
    """A folder for this test's sockets, with a path short enough for them. No test sees the
    monitors of another worker, or those of whoever runs it."""
    with tempfile.TemporaryDirectory(dir="/tmp" if os.name == "posix" else None) as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield Path(folder)


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    from tests.store.made import Run

    folder = tmp_path_factory.mktemp("Zelda-folder") / "session"
    return Run(folder, "Zelda-clip.mp4", patient="Zelda-77").play().end()


@pytest.fixture
def session(original, tmp_path):
    """A recording with two flags, and a short time with no face between them."""
    from hemiface.store.session import Session

    return Session(shutil.copytree(original.folder, tmp_path / "Zelda-session"))
