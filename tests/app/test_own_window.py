"""Commands whose window is in their own process."""

import signal
import sys

import psutil
import pytest

from tests.running import started, until


@pytest.mark.skipif(sys.platform != "linux", reason="looks for Qt's plugin for X")
def test_an_interrupt_ends_the_programme_form(display):
    with started("programme", "--patient", "P1", display=display) as process:
        until(lambda: any("libqxcb" in each.path for each in process.memory_maps()))
        # In Qt's loop, where Python hears nothing.
        until(lambda: process.cpu_percent(0.5) == 0 and process.status() == psutil.STATUS_SLEEPING)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == -signal.SIGINT


def test_a_display_that_qt_cannot_use_is_one_sentence(display):
    with started("programme", display={**display, "QT_QPA_PLATFORM": "absent"}) as process:
        _, said = process.communicate(timeout=120)
    assert process.returncode == 1 and "hemiface doctor" in said and said.count("\n") == 1
