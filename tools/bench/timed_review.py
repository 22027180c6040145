"""Runs `hemiface review`, seeks at random once it has drawn, and prints how long each took.

python -m tools.bench.timed_review SESSION UNIX_TIME_OF_THE_COMMAND
"""

import json
import random
import sys
import time
from unittest.mock import patch

from hemiface.app.main import run

SEEKS = 100


def seek_about(_application: object = None) -> int:
    """Takes the place of the window's event loop."""
    from PySide6.QtWidgets import QApplication

    from hemiface.lab.ui.window import ReviewPage
    from hemiface.screens.pages import Window

    (window,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, Window))
    while not window.windowHandle().isExposed():
        QApplication.processEvents()
    page = window.page
    assert isinstance(page, ReviewPage)
    window.repaint()
    times_s = [time.time() - float(sys.argv[2])]
    for frame in random.Random(0).sample(range(len(page.player.review.times_s)), SEEKS):
        began_s = time.perf_counter()
        page.player.seek(frame)
        window.repaint()
        times_s.append(time.perf_counter() - began_s)
        if page.player.picture is None:
            sys.exit(f"Frame {frame} has no picture.")
    print(json.dumps(times_s))
    return 0


if __name__ == "__main__":
    with patch("PySide6.QtWidgets.QApplication.exec", seek_about):
        run(["review", sys.argv[1]])
