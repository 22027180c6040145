"""Choosing which analysis of a session to review."""

from functools import partial

from PySide6.QtWidgets import QWidget

from hemiface.screens.controls import Button
from hemiface.screens.dialogs import Question
from hemiface.store.session import Session


class AnalysisForm(Question):
    """Accepted with the `number` of the analysis to show, or None for a new one."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        self.number: int | None = None
        buttons = []
        for each in session.analyses():
            name = "Original" if each.number == 1 else f"From the {each.made_from}"
            made = f"{each.made_at:%d %b %Y}, Hemiface {each.software.hemiface}"
            button = Button(f"{each.number}.  {name}: {made}", partial(self._choose, each.number))
            button.light(each.number == session.analysis.number)
            buttons.append(button)
        detail = "A new analysis is kept beside the earlier ones, which never change."
        super().__init__(parent, "Analyses", detail, "Analyse again", "Cancel", *buttons)

    def _choose(self, number: int) -> None:
        self.number = number
        self.accept()
