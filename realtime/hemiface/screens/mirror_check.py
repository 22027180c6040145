"""The ten-second check of whether a camera mirrors.

It asks nothing of the face, which may be unable to move, and anyone can stand in for the patient.
The answer is a drawing: the words "left" and "right" would invite naming the hand, not its place.
"""

import time
from collections.abc import Callable
from functools import partial
from math import ceil, inf

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from hemiface.live.viewfinder import Viewfinder
from hemiface.screens import theme
from hemiface.screens.controls import Button, Text
from hemiface.screens.dialogs import Question
from hemiface.screens.layout import across
from hemiface.screens.source_preview import SourcePreview
from hemiface.screens.tiles import Tile

COUNT_S = 5.0
_ASK = "Face the camera, and hold your RIGHT hand up beside your head."
_WHO = "Anyone can do this in the patient's place. It is asked once for each camera."


class MirrorCheck(Question):
    """Once it is accepted, `mirrored` is the answer."""

    def __init__(self, parent: QWidget, name: str, finder: Callable[[], Viewfinder | None]) -> None:
        self.mirrored = False
        self._finder, self._until_s, self._held = finder, inf, False
        self.words = Text(size_px=theme.LARGE_PX)
        self.words.setMinimumHeight(3 * theme.LARGE_PX)
        self.preview = SourcePreview()
        # Seen from the front, as across a table, a right hand is on the left of the picture.
        self.plain, self.mirror = (
            Tile(f"hand_on_the_{place}", "", f"The hand is on the {place} of the picture",
                 partial(self._answer, place == "right"))
            for place in ("left", "right")
        )  # fmt: skip
        for tile in (self.plain, self.mirror):
            tile.setFixedWidth(150)
            tile.setCheckable(True)
        self.again = Button("Take the picture again", self._restart)
        self.again.setAutoDefault(False)
        middle = across(self.plain, (self.preview, 1), self.mirror)
        middle.setMinimumSize(740, 220)
        title = f"Left and right on {name}"
        parts = (self.words, middle, self.again)
        super().__init__(parent, title, _WHO, "Confirm", "Cancel", *parts, safe=True)
        self.resize(parent.window().size() * 0.85)
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self._restart()

    def _restart(self) -> None:
        self._until_s, self._held = inf, False
        self._mark(None)
        self.words.say(_ASK, theme.TEXT)
        for button in (self.plain, self.mirror, self.again, self.yes):
            button.setEnabled(False)

    def _tick(self) -> None:
        if self._held:
            return
        finder, now_s = self._finder(), time.monotonic()
        if finder is None or (picture := finder.picture) is None:
            self.preview.say(finder.problem if finder else "The camera has been unplugged.")
            self._restart()
            return
        self.preview.show_picture(picture)
        self._until_s = min(self._until_s, now_s + COUNT_S)
        if now_s < self._until_s:
            self.words.say(
                f"{_ASK}\nThe picture stops in {ceil(self._until_s - now_s)}", theme.TEXT
            )
            return
        self._held = True
        self.words.say(
            "Put your hand down. Press the drawing that looks like the picture.", theme.TEXT
        )
        for button in (self.plain, self.mirror, self.again):
            button.setEnabled(True)
        self.again.setFocus()

    def _mark(self, mirrored: bool | None) -> None:
        self.preview.mark(mirrored)
        self.plain.setChecked(mirrored is False)
        self.mirror.setChecked(mirrored is True)

    def _answer(self, mirrored: bool) -> None:
        self.mirrored = mirrored
        self._mark(mirrored)
        found = "This camera mirrors" if mirrored else "This camera does not mirror"
        self.words.say(
            f"{found}.\nConfirm only if the letter R is on the side of your raised hand.",
            theme.TEXT,
        )
        self.yes.setEnabled(True)
        self.yes.setFocus()
