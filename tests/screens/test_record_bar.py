"""The monitor's window on a real run, recording by its button."""

from contextlib import closing

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from hemiface.api import open_session
from hemiface.assets import DEMO_CLIP
from hemiface.bus.client import Client
from hemiface.live.plan import Plan
from hemiface.live.run import LiveRun
from hemiface.screens.monitor.window import MonitorWindow
from hemiface.screens.wording import clock
from hemiface.store.places import find_sessions, patient_folder
from hemiface.store.recording import Recording
from tests.lab.ui.test_review import answer, focus
from tests.running import until
from tests.store.made import replay


def test_record_annotate_and_stop_on_the_reviews_clock(qt, run_dir):
    plan = Plan(str(DEMO_CLIP), loop=True, every_frame=True, modes=(Recording(),))
    with LiveRun(plan) as live, closing(Client(live.address, True)) as client:
        window = MonitorWindow(client, ends_run=True)
        window.show()
        bar = window.recording

        def wait(condition):
            until(lambda: live.poll(0) or QTest.qWait(20) or condition())

        def press(*key):
            focus(window)
            QTest.keyClick(window, *key)

        wait(lambda: client.sample and bar.button.isVisible())
        assert not (bar.indicator.isVisible() or bar.keys.isVisible())
        wait(lambda: client.sample.result.t_s > 2)
        answer(qt, lambda form: (form.patient.setText("P-1"), form.sides.buttons["left"].click()))
        press(Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
        wait(lambda: bar.indicator.words[0].startswith("Recording video"))
        press(Qt.Key.Key_1)
        wait(lambda: bar.news.startswith("Started: Synkinesis"))
        answer(qt, lambda form: form.notes.insertPlainText("<b>\n=1+1"))
        press(Qt.Key.Key_N)
        wait(lambda: bar.news.startswith("Saved: Note") and bar.indicator.value.elapsed_s >= 1)

        wait(lambda: window.flags.value)
        live_clock = window.flags.value[-1][0]

        QTimer.singleShot(0, lambda: qt.activeModalWidget().no.click())
        assert not window.close() and window.isVisible()
        bar.button.click()
        wait(lambda: bar.news.startswith("Saved in"))
        assert window.close()
        live.stop()
        until(lambda: live.poll(0.1))

    (folder,) = find_sessions(patient_folder("P-1"))
    recorded = open_session(folder)
    assert recorded.metadata.affected == recorded["affected"][-1] == "left"
    # The note has the time of the last frame that the window saw, which may precede the span.
    note, span = sorted(recorded.annotations(), key=lambda each: each.label)
    assert (span.label, note.text) == ("Synkinesis", "<b>\n=1+1") and span.duration_s > 0
    assert recorded["t_s"][0] == 0 and recorded.picture(len(recorded) - 1) is not None
    first = next(each for each in recorded.session.raised_events() if each.kind == "involuntary")
    assert clock(first.onset_s) == live_clock
    assert repr(replay(recorded.session)) == repr(recorded.session.raised_events())
