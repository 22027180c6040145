"""Commands whose window is in their own process."""

import signal
import sys

import pytest

from tests.live import started, until


@pytest.mark.skipif(sys.platform != "linux", reason="looks for Qt's plugin for X")
def test_an_interrupt_ends_the_programme_form(display):
    with started("programme", "--patient", "P1", display=display) as process:
        until(lambda: any("libqxcb" in each.path for each in process.memory_maps()))
        until(lambda: process.cpu_percent(0.5) == 0)  # in Qt's loop, where Python hears nothing
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT


def test_a_display_that_qt_cannot_use_is_one_sentence(display):
    with started("programme", display={**display, "QT_QPA_PLATFORM": "absent"}) as process:
        _, said = process.communicate(timeout=120)
    assert process.returncode == 1 and "hemiface doctor" in said and said.count("\n") == 1
