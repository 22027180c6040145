"""A data folder and a pack that 8fe5885 wrote, of a simulated patient, still open whole."""

import json
import shutil
from pathlib import Path

import pytest

from hemiface.store.places import data_folder
from tests.running import hemiface

RELEASED = Path(__file__).with_name("release-2")


@pytest.fixture(params=["folder", "pack"])
def _released(request, monkeypatch):
    if request.param == "folder":
        shutil.copytree(RELEASED / "data", data_folder(), dirs_exist_ok=True)
    else:
        monkeypatch.setenv("HEMIFACE_PASSPHRASE", "correct horse battery staple")
        assert hemiface("unpack", RELEASED / "all.hemiface").returncode == 0


@pytest.mark.usefixtures("_released")
def test_the_whole_record_is_there():
    record = hemiface("patient", "--patient", "P-1").stdout
    for fact in (
        "on the right since 25 Aug 2026 (Bell's palsy)",
        "708129d6898d",
        "abaa78ccfb63",
        "House-Brackmann IV, Sunnybrook 35",
        "2.5 units of Toxin",
        "FaCE 40",
    ):
        assert fact in record
    progress = json.loads(hemiface("progress", "--patient", "P-1", "--json").stdout)
    assert [trend["movement"] for trend in progress["trends"]] == ["pucker", "smile_closed"]
    assert "Synkinesis" in hemiface("programme", "--patient", "P-1", "--headless").stdout
