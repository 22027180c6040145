"""Take the pictures in docs/images, from the real window on the simulated demo patient.

python -m tools.screenshots [NAME...]
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from PySide6.QtWidgets import QWidget

from hemiface.assets import DEMO_CLIP
from hemiface.bus.client import Client
from hemiface.pipeline.live import Live
from hemiface.pipeline.plan import Plan
from hemiface.ui.application import application
from hemiface.ui.monitor import MonitorWindow
from tools.bench.display import virtual_display
from tools.paths import REPO

IMAGES = REPO / "docs" / "images"


def save(window: QWidget, path: Path) -> None:
    """What is on the screen, OpenGL included."""
    path.parent.mkdir(exist_ok=True)
    window.screen().grabWindow(window.winId()).save(str(path))


def monitor(path: Path) -> None:
    """The last flag that is raised, at its height."""
    app = application()
    with Live(Plan(str(DEMO_CLIP))) as live, closing(Client(live.address, True)) as client:
        window = MonitorWindow(client)
        window.show()
        taken = None
        while live.poll(0) is None:
            app.processEvents()
            time.sleep(0.005)
            result = client.result
            flag = result.flags[-1] if result and result.flags else None
            if result and flag and flag.id != taken and result.t_s - flag.onset_s > 1.0:
                taken = flag.id
                save(window, path)
        window.close()
    if taken is None:
        sys.exit("The demo raised no flag, so there is no picture.")


SCREENS: dict[str, Callable[[Path], None]] = {
    "monitor": monitor,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCREENS))
    parser.add_argument("--here", action="store_true", help="use this display, not Xvfb")
    options = parser.parse_args()
    if options.here:
        for name in options.names or SCREENS:
            SCREENS[name](IMAGES / f"{name}.png")
        return
    # In a process of its own, because Qt must end before its display does.
    with virtual_display() as display:
        command = [sys.executable, "-m", "tools.screenshots", "--here", *options.names]
        sys.exit(subprocess.call(command, env={**os.environ, **display}))


if __name__ == "__main__":
    main()
