"""Opens the review as its command does, seeks at random, and prints how long each took.

python -m tools.bench.timed_review SESSION UNIX_TIME_OF_THE_COMMAND
"""

import json
import random
import sys
import time

import hemiface.cli.main  # noqa: F401 (the command pays for it)
from hemiface.sessions.review import Review
from hemiface.sessions.session import Session
from hemiface.ui.application import application
from hemiface.ui.review.window import ReviewWindow

SEEKS = 100


def main() -> None:
    review = Review(Session(sys.argv[1]))
    app = application()
    window = ReviewWindow(review)
    window.show()
    while not window.windowHandle().isExposed():
        app.processEvents()
    window.repaint()
    times_s = [time.time() - float(sys.argv[2])]
    for frame in random.Random(0).sample(range(len(review.times_s)), SEEKS):
        began_s = time.perf_counter()
        window.player.seek(frame)
        window.repaint()
        times_s.append(time.perf_counter() - began_s)
        if review.session.pictures.get(frame) is None:
            sys.exit(f"Frame {frame} has no picture.")
    print(json.dumps(times_s))


if __name__ == "__main__":
    main()
