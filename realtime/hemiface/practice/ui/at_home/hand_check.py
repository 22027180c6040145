"""Whether the camera mirrors, asked of someone who is alone and sees poorly.

A camera that mirrors would swap the weak side for the good one. The answer is the place of a hand,
since the words "left" and "right" would invite naming the hand instead.
"""

import time
from collections.abc import Callable
from functools import partial
from math import ceil

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from hemiface.language import tr
from hemiface.screens.controls import Button, Paragraph
from hemiface.screens.dialogs import Question
from hemiface.screens.layout import across
from hemiface.screens.source_preview import SourcePreview
from hemiface.screens.tiles import Tile
from hemiface.tracking.face import Picture

COUNT_S = 8.0


class HandCheck(Question):
    """Once it is accepted, `mirrored` is the answer. `newest` gives pictures as the camera does."""

    def __init__(self, parent: QWidget, newest: Callable[[], Picture | None]) -> None:
        self.mirrored = False
        self._newest = newest
        self.words, self.preview = Paragraph(size_px=30), SourcePreview()
        self.words.setFixedHeight(90)
        # Seen from the front, a right hand is on the left of the picture.
        self.plain, self.mirror = (
            Tile(icon, "", name, partial(self._answer, icon.endswith("right")))
            for icon, name in (
                ("hand_on_the_left", tr("The hand is on the left of the picture")),
                ("hand_on_the_right", tr("The hand is on the right of the picture")),
            )
        )
        for tile in (self.plain, self.mirror):
            tile.setFixedWidth(200)
            tile.setCheckable(True)
        self.again = Button(tr("Take the picture again"), self._restart)
        self.again.setAutoDefault(False)
        middle = across(self.plain, (self.preview, 1), self.mirror)
        middle.setMinimumHeight(280)
        title = tr("One check, the first time only")
        parts = (self.words, middle, self.again)
        super().__init__(parent, title, "", tr("Go on"), tr("Cancel"), *parts)
        self.setMinimumWidth(1040)
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._tick)
        self._restart()

    def _restart(self) -> None:
        self._until_s = time.monotonic() + COUNT_S
        for button in (self.plain, self.mirror, self.again, self.yes):
            button.setEnabled(False)
            button.setChecked(False)
        self._timer.start()

    def _tick(self) -> None:
        picture, now_s = self._newest(), time.monotonic()
        self.preview.show_picture(picture)
        if picture is None:
            self._until_s = now_s + COUNT_S
        if now_s < self._until_s:
            ask = tr("Hold your RIGHT hand up beside your head. The picture stops in {count}.")
            self.words.set(ask.format(count=ceil(self._until_s - now_s)))
            return
        self._timer.stop()
        self.words.set(tr("Put your hand down. Press the drawing that looks like the picture."))
        for button in (self.plain, self.mirror, self.again):
            button.setEnabled(True)

    def _answer(self, mirrored: bool) -> None:
        self.mirrored = mirrored
        self.plain.setChecked(not mirrored)
        self.mirror.setChecked(mirrored)
        self.yes.setEnabled(True)
