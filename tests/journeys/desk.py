"""Someone at a desktop, with a mouse: the real `hemiface`, a window manager, and xdotool.

HEMIFACE_PROGRAM names another installation's `hemiface` to try, and HEMIFACE_PICTURES a folder for
a picture of the screen before each click.
"""

import json
import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.running import HEMIFACE, gone, until
from tools.paths import REPO

PATIENCE_S = 120


class Desk:
    def __init__(self, folder, display):
        self.documents, self._seen = folder / "Documents", folder / "seen"
        for each in (self.documents, self._seen, folder / "config"):
            each.mkdir()
        (folder / "config/user-dirs.dirs").write_text(f'XDG_DOCUMENTS_DIR="{self.documents}"\n')
        ours = () if "HEMIFACE_PROGRAM" in os.environ else (REPO / "realtime",)
        self._environment = {
            **os.environ,
            **display,
            "XDG_CONFIG_HOME": str(folder / "config"),
            "XDG_CURRENT_DESKTOP": "none",  # Qt's own file dialogs, whose parts can be listed
            "PYTHONPATH": os.pathsep.join(map(str, (Path(__file__).with_name("probe"), *ours))),
            "JOURNEY_SEEN": str(self._seen),
        }
        self._log, self._steps = folder / "log", 0
        self.command_lines, self.least_px, self.clicks = set(), {}, 0

    def __enter__(self):
        program = os.environ.get("HEMIFACE_PROGRAM")
        with self._log.open("w") as log:
            self._process = psutil.Popen(
                [program] if program else HEMIFACE,
                env=self._environment,
                cwd=self.documents,
                stderr=log,
            )
        return self

    def __exit__(self, failure, *_):
        self._picture("end")
        with suppress(psutil.NoSuchProcess):
            for each in (self._process, *self._process.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        self._process.wait()
        print(self.least_px, self._log.read_text())
        assert failure or "Traceback" not in self._log.read_text()
        assert failure or all(w <= 1280 and h <= 660 for w, h in self.least_px.values())

    def windows(self):
        found = []
        for path in self._seen.glob("*.json"):
            with suppress(psutil.NoSuchProcess):
                if not gone(psutil.Process(int(path.stem))):
                    found += json.loads(path.read_text())
        self.least_px |= {each["kind"]: each["least"] for each in found}
        return found

    def see(self, pattern, window=None, pressable=False):
        """Waits for words in the window that is in front, and gives them with their place."""

        def look():
            for shown in self.windows():
                if shown["active"] and window in (None, shown["kind"]):
                    for text, x, y, can_press in shown["seen"]:
                        assert not re.search("could not (go on|be done)$", text)
                        if re.search(pattern, text) and can_press >= pressable:
                            return text, x, y
            time.sleep(0.05)
            return None

        try:
            return until(look, PATIENCE_S)
        except AssertionError:
            shown = [(w["kind"], w["active"], [s[0] for s in w["seen"]]) for w in self.windows()]
            raise AssertionError(f"{pattern!r} is not among {shown}") from None

    def click(self, pattern, window=None):
        """Once it has held still: a new window is moved, and a new page laid out."""
        place = None
        while place != (place := self.see(pattern, window, pressable=True)[1:]):
            self._next_look()
        self._picture(pattern)
        self.clicks += 1
        self._xdotool("mousemove", *place, "click", 1)
        self._next_look()

    def drag(self, pattern, right_px, down_px):
        self._next_look()
        _, x, y = self.see(pattern, pressable=True)
        self._xdotool("mousemove", x, y, "mousedown", 1, "mousemove", x + right_px, y + down_px)
        self._next_look()
        self._xdotool("mouseup", 1)

    def type(self, text, replacing=False):
        if replacing:
            self._xdotool("key", "ctrl+a")
        self._xdotool("type", "--", text)

    def key(self, keys):
        self._xdotool("key", keys)

    def close(self, window):
        """By the cross in its title bar."""
        self.see("", window)
        x, y, width, _ = next(each["box"] for each in self.windows() if each["kind"] == window)
        self._picture("close")
        self._xdotool("mousemove", x + width - 10, y - 10, "click", 1)

    def add_patient(self, code, side, *ticks):
        self.click("^Add a patient")
        self.click(r"^\[A code", "PatientForm")
        self.type(code)
        self.click(f"^Patient's {side}")
        for tick in ticks:
            self.click(tick)
        self.click("^Add$")
        self.see(f"^{side.capitalize()} side affected", "HomeWindow")

    def choose(self, menu, action):
        self.click(rf"^\[{menu}\]", "HomeWindow")
        self.click(f"^{action}")

    def name_rater(self, name):
        self.click(r"^\[The rater's name", "RaterForm")
        self.type(name)
        self.click("^Go on$")

    def add_folder(self, name):
        self.choose("Add", "A folder of photos")
        self.click(f"^{name}$", "QFileDialog")
        self.click("^(Choose|Open)$")

    def use_video(self, name):
        self.click("^Camera$", "HomeWindow")
        self.click(r"^\[Camera\]")
        self.click("^Choose a video file")
        self.click(f"^{re.escape(name)}$", "QFileDialog")
        self.click("^Open$")

    def _next_look(self):
        """Until every window has been listed afresh, twice."""
        for _ in range(2):
            asked_at = time.time()
            until(lambda: all(p.stat().st_mtime > asked_at for p in self._living()), PATIENCE_S)  # noqa: B023

    def _living(self):
        living = []
        for each in (self._process, *self._process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                self.command_lines.add(" ".join(each.cmdline()))
                if not gone(each) and (path := self._seen / f"{each.pid}.json").exists():
                    living.append(path)
        time.sleep(0.03)
        return living

    def _xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True)

    def _picture(self, step):
        if folder := os.environ.get("HEMIFACE_PICTURES"):
            from PIL import ImageGrab

            self._steps += 1
            step = re.sub(r"\W+", "_", step)
            name = f"{self.documents.parent.name[5:15]}-{self._steps:02}{step}.png"
            picture = ImageGrab.grab(xdisplay=self._environment["DISPLAY"])
            picture.save(Path(folder, name), compress_level=1)
