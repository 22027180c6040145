import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from hemiface.app.doctor import checkup, probes
from hemiface.app.main import COMMANDS, program
from hemiface.assets import DEMO_CLIP
from hemiface.live.capture.devices import list_cameras
from hemiface.live.viewfinder import Viewfinder
from hemiface.store.preferences import remember_mirroring
from tests.running import HEMIFACE, environment, hemiface, started, until


def test_with_no_display_it_gives_the_help_and_the_reason():
    done = hemiface()
    assert done.returncode == 0
    assert "doctor" in done.stdout
    assert done.stderr.startswith("There is no display")


def test_a_display_that_has_gone_is_one_sentence():
    with started(display={"QT_QPA_PLATFORM": "no-such-platform", "DISPLAY": "none"}) as process:
        _, said = process.communicate(timeout=120)
    assert (process.returncode, said.count("\n")) == (1, 1)
    assert "hemiface doctor" in said


@pytest.mark.parametrize(("given", "status"), [('["--version"]', 0), ("demo", 1), ("[1]", 1)])
def test_arguments_can_come_through_the_input(given, status):
    done = subprocess.run(
        [*HEMIFACE, "-"], input=given, capture_output=True, text=True, env=environment()
    )
    assert done.returncode == status
    assert "JSON list" in done.stderr if status else done.stdout.startswith("hemiface ")


def test_the_doctor_checks_everything_and_has_a_remedy_for_all_that_is_not_well(display):
    with started("doctor", "--json", display=display) as process:
        printed, said = process.communicate(timeout=280)
    checks = {each["name"]: each for each in json.loads(printed)["checks"]}
    assert (process.returncode, said) == (0, "")
    assert checks.keys() == checkup.TITLES.keys()
    assert all(each["fix"] for each in checks.values() if each["status"] != "ok")
    assert checks["opengl"]["figures"]["renderer"]
    assert checks["speed"]["figures"]["fps"] > 0


def test_a_check_that_hangs_is_reported(monkeypatch):
    monkeypatch.setattr(checkup, "PATIENCE_S", 0.0)
    found = list(checkup.checks())
    assert [each.name for each in found] == list(checkup.TITLES)
    assert {(each.status, each.found) for each in found} == {
        ("problem", "The check did not finish.")
    }


def test_a_cameras_rate_is_measured_and_not_asked(sockets, lens, monkeypatch):
    monkeypatch.setattr(probes, "_SETTLE_S", 0.0)
    monkeypatch.setattr(probes, "_WATCH_S", 0.3)
    sockets.plug(0, "Slow Cam")
    remember_mirroring(list_cameras()[0], True)
    lens.period_s = 0.125
    (check,) = probes.cameras()
    assert (check.status, check.figures["mirrored"]) == ("problem", True)
    assert 0 < check.figures["fps"] <= 8
    assert check.fix.startswith("Add light")


def test_the_viewfinder_gives_a_picture_or_the_reason(tmp_path):
    good, bad = Viewfinder(str(DEMO_CLIP)), Viewfinder(str(tmp_path / "none.mp4"))
    assert max(until(lambda: good.picture is not None and good.picture.shape)) <= 640
    assert "none.mp4" in until(lambda: bad.problem)
    good.stop()
    good.wait()
    assert not good.problem


def test_a_screen_that_is_magnified_too_far_is_magnified_less(display):
    code = (
        "from hemiface.screens.application import application;"
        "print(application().primaryScreen().availableSize().width())"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=environment({**display, "QT_SCALE_FACTOR": "2"})
    )
    assert 1270 <= int(printed) < 1366


def test_every_released_command_still_takes_its_options():
    commands = get_command(program(COMMANDS)).commands
    for line in Path(__file__).with_name("released_options.txt").read_text().splitlines():
        name, *released = line.split()
        taken = {each for p in commands[name].params for each in (*p.opts, *p.secondary_opts)}
        assert set(released) <= taken, name


def test_the_help_sums_up_every_command_and_loads_none():
    code = "import sys, hemiface.app.main as m; m.run(['--help']); print('numpy' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment(), text=True)
    *lines, loaded = printed.partition("Commands:\n")[2].splitlines()
    assert [line.split()[0] for line in lines if len(line.split()) > 3] == list(COMMANDS)
    assert loaded == "False"
