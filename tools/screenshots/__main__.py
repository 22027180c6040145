"""Take the pictures in docs/images again: python -m tools.screenshots [NAME...]"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

from tools.bench.display import virtual_display
from tools.paths import REPO

# A picture's name: the function that takes it, given its path.
SCREENS = {
    "start": "tools.screenshots.home:start",
    "patient": "tools.screenshots.home:patient",
    "visit": "tools.screenshots.home:visit",
    "comparison": "tools.screenshots.home:comparison",
    "photos": "tools.screenshots.home:photos",
    "treatment": "tools.screenshots.home:treatment",
    "monitor": "tools.screenshots.monitor:monitor",
    "recording": "tools.screenshots.monitor:recording",
    "review": "tools.screenshots.review:review",
    "exam-prompt": "tools.screenshots.exam:prompt",
    "exercise": "tools.screenshots.practice:exercise",
    "programme": "tools.screenshots.practice:programme",
    "progress": "tools.screenshots.practice:progress",
    "days": "tools.screenshots.practice:days",
    "at-home": "tools.screenshots.practice:at_home",
    "bedside": "tools.screenshots.bedside:bed",
    "handover": "tools.screenshots.bedside:handover",
    "ward": "tools.screenshots.bedside:ward",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCREENS))
    parser.add_argument("--out", type=Path, default=REPO / "docs" / "images", metavar="DIR")
    parser.add_argument("--here", action="store_true", help="use this display, not Xvfb")
    options = parser.parse_args()
    if unknown := set(options.names) - set(SCREENS):
        parser.error(f"there is no picture called {unknown.pop()}")
    options.out.mkdir(parents=True, exist_ok=True)
    names = options.names or SCREENS
    if options.here:
        for name in names:
            resolve_name(SCREENS[name])(options.out / f"{name}.png")
        return
    # Each in a process of its own: Qt must end before its display does, and no window lingers.
    command = [sys.executable, "-m", "tools.screenshots", "--here", "--out", str(options.out)]
    with virtual_display() as display:
        failed = [n for n in names if subprocess.call([*command, n], env=os.environ | display)]
    if failed:
        sys.exit(f"These were not taken: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
