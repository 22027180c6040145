"""A picture of the review, on the simulated demo patient."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hemiface.assets import DEMO_CLIP
from hemiface.face.analysis.core import Core
from hemiface.face.analysis.result import Settings
from hemiface.lab.logic.review import Review
from hemiface.lab.ui.window import ReviewPage
from hemiface.screens.application import application
from hemiface.screens.pages import Window
from hemiface.store.importing import import_video
from tools.screenshots.taking import save, settle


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
        window = Window(page := ReviewPage(sitting))
        window.show()
        page.player.select(next(flag for flag in flags if flag.trigger == "pucker"))
        page.acts.judge(True)
        settle()
        save(window, path)
        window.close()
