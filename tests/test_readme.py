"""Every command that the README shows."""

import re
import shlex
import shutil
import subprocess
import sys
from itertools import islice

import pytest
from hatchling.builders.wheel import WheelBuilder

from hemiface.assets import DEMO_CLIP
from hemiface.live.capture.video import Video
from tests.running import HEMIFACE, environment, write_video
from tools.paths import REPO

README = (REPO / "README.md").read_text(encoding="utf-8")
SHOWN = [
    shlex.split(line, comments=True)
    for block in re.findall(r"```sh\n(.*?)```", README, re.DOTALL)
    for line in block.splitlines()
]


def test_the_hemiface_commands_run_in_the_order_shown(tmp_path, run_dir):
    # The demo's rest, brow raise, closure and smile: a sixth of the frames, twice as fast.
    pictures = [picture for picture, _ in islice(Video.from_file(DEMO_CLIP), 30, 440, 6)]
    write_video(tmp_path / "visit.mp4", pictures, [n / 10 for n in range(len(pictures))])
    commands = [arguments for program, *arguments in SHOWN if program == "hemiface"]
    assert len(commands) >= 8
    for arguments in commands:
        done = subprocess.run(
            [*HEMIFACE, *arguments], capture_output=True, text=True, cwd=tmp_path, env=environment()
        )
        # The doctor reports this machine's lack of a camera or display by its exit status.
        assert done.returncode == 0 or arguments == ["doctor"], (arguments, done.stderr)
        assert done.stdout.strip(), arguments
        assert "Traceback" not in done.stderr, arguments
    assert (tmp_path / "results" / "frames.csv").stat().st_size > 1000
    assert (tmp_path / "exported" / "events.csv").exists()


@pytest.mark.skipif(not (REPO / ".venv" / "installed").exists(), reason="not set up by make")
def test_make_demo_runs(run_dir):
    assert [line for line in SHOWN if line[0] == "make"] == [["make", "demo"], ["make", "test"]]
    command = ["make", "--silent", "demo", "ARGS=--duration 1"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=REPO, env=environment())
    assert done.returncode == 0, done.stderr
    assert "Analysed" in done.stdout


def test_the_wheel_carries_every_file_and_runs_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(REPO)).build(directory=str(tmp_path), versions=["standard"])
    shutil.unpack_archive(wheel, site := tmp_path / "site", "zip")
    for ours, carried in (("realtime/hemiface", "hemiface"), ("models", "hemiface/models")):
        files = (p for p in (REPO / ours).rglob("*") if p.is_file() and p.suffix != ".pyc")
        names = (path.relative_to(REPO / ours) for path in files if not path.name.startswith("."))
        assert [name for name in names if not (site / carried / name).exists()] == []
    code = "import hemiface.api, hemiface.face.analysis.core as c; c.Core(); print(c.__file__)"
    variables = {**environment(), "PYTHONPATH": str(site)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=variables)
    assert printed.startswith(bytes(site))


def test_every_link_in_the_manual_leads_somewhere():
    pages = [REPO / "README.md", *REPO.glob("docs/*.md"), *REPO.glob("models/*.md")]
    pages += REPO.glob("tools/**/*.md")
    broken = [
        (page.name, target)
        for page in pages
        for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
        if not (page.parent / target).exists()
    ]
    assert broken == []
