"""Pictures of recording and of the review, on the simulated demo patient."""

import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtTest import QTest

from hemiface.analysis.core import Core
from hemiface.analysis.result import Settings
from hemiface.assets import DEMO_CLIP
from hemiface.bus.client import Client
from hemiface.pipeline.live import Live
from hemiface.pipeline.plan import Plan
from hemiface.pipeline.recording import Recording
from hemiface.sessions.importing import import_video
from hemiface.sessions.review import Review
from hemiface.ui.application import application
from hemiface.ui.monitor import MonitorWindow
from hemiface.ui.review.window import ReviewWindow


def review(path: Path) -> None:
    """Two raters' tiers, at the flag during the pucker."""
    application()
    with TemporaryDirectory() as place:
        session = import_video(DEMO_CLIP, Path(place), Core(Settings("left")), "SIM-014")
        Review(session, "R2").add("Synkinesis", 15.0, 2.7)
        sitting = Review(session, "R1")
        sitting.add("Best effort", 11.9, 0)
        sitting.add("Synkinesis", 15.2, 2.3)
        flags = [event for event in sitting.events if event.kind == "involuntary"]
        window = ReviewWindow(sitting)
        window.show()
        window.player.select(next(flag for flag in flags if flag.trigger == "pucker"))
        window.acts.judge(True)
        QTest.qWait(100)
        window.grab().save(str(path))
        window.close()


def recording(path: Path) -> None:
    """The monitor while it records, with a span begun at the first flag."""
    app = application()
    with TemporaryDirectory() as place:
        plan = Plan(str(DEMO_CLIP), duration_s=6, modes=(Recording(Path(place)),))
        with Live(plan) as live, closing(Client(live.address, True)) as client:
            window = MonitorWindow(client)
            window.show()
            marked_s = None
            while live.poll(0.005) is None:
                app.processEvents()
                if marked_s is None and client.flags:
                    marked_s = time.monotonic()
                    window.recording.keys.buttons[0].click()
                elif marked_s and time.monotonic() > marked_s + 1:
                    marked_s = 0.0
                    window.screen().grabWindow(window.winId()).save(str(path))
            window.close()
