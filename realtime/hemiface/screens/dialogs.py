"""Questions, forms and messages in front of a window. Under a patient's screen they are large."""

import sys
from collections.abc import Callable
from types import TracebackType

from PySide6.QtWidgets import QDialog, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from hemiface.errors import HemifaceError
from hemiface.language import tr
from hemiface.screens import theme
from hemiface.screens.controls import Button, Text, is_for_patient
from hemiface.screens.layout import fill


class Question(QDialog):
    """A dialog with two answers, or with no `yes` only one. `exec` is true for `yes`. Enter and
    Escape both answer `no`, unless `yes` is `safe`."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        detail: str,
        yes: str,
        no: str,
        *contents: QWidget,
        safe: bool = False,
    ) -> None:
        super().__init__(parent)
        large, safe = is_for_patient(parent), safe and bool(yes)
        self.setWindowTitle("Hemiface")
        self.setMinimumWidth(820 if large else 480)
        words = [Text(title, theme.HEADLINE_PX if large else theme.LARGE_PX, theme.TEXT, bold=True)]
        if detail:
            words.append(Text(detail, theme.PATIENT_PX if large else theme.BODY_PX, theme.TEXT))
        self.yes = Button(yes, self.accept, primary=safe)
        self.no = Button(no, self.reject, primary=not safe)
        answers = (self.no, self.yes) if safe else (self.yes, self.no)
        self._buttons = QHBoxLayout()
        foot = fill(QWidget(), self._buttons, (None, *answers))
        foot.setContentsMargins(0, theme.GAP_PX, 0, 0)
        fill(self, QVBoxLayout(), (*words, *contents, foot), 22)
        if not yes:
            self.yes.hide()
        for answer in answers:
            answer.setAutoDefault(True)
        answers[-1].setDefault(True)
        (contents[0] if contents else answers[-1]).setFocus()

    def add_tools(self, *tools: QWidget) -> None:
        """Beside the answers, at the other end of their row."""
        for place, tool in enumerate(tools):
            self._buttons.insertWidget(place, tool, 9 if isinstance(tool, QLabel) else 0)


class Form(Question):
    """A dialog that keeps what is entered. Override `save`: if that raises `HemifaceError`, the
    form stays open and says why."""

    def __init__(
        self, parent: QWidget | None, title: str, detail: str, *contents: QWidget, yes: str = "Save"
    ) -> None:
        self.fault = Text()
        super().__init__(parent, title, detail, yes, "Cancel", *contents, self.fault, safe=True)
        self.setMinimumWidth(560)

    def save(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.save()
        except HemifaceError as error:
            self.fault.say(str(error), theme.FLAG)
        else:
            super().accept()


def ask(dialog: Question) -> bool:
    """Shows a dialog, and frees it afterwards."""
    answer = bool(dialog.exec())
    dialog.deleteLater()
    return answer


def confirm(parent: QWidget | None, title: str, detail: str, yes: str, no: str = "Cancel") -> bool:
    """For what cannot be undone: Enter answers `no`."""
    return ask(Question(parent, title, detail, yes, no))


def show_message(parent: QWidget | None, title: str, detail: str, *contents: QWidget) -> None:
    ask(Question(parent, title, detail, "", tr("Close"), *contents))


def explain_errors(explain: Callable[[HemifaceError], None]) -> None:
    """Passes on what a button's handler raises, since there may be no terminal to read it in."""
    telling: set[str] = set()

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if not isinstance(error, HemifaceError):
            sys.__excepthook__(kind, error, trace)
            error = HemifaceError(f"This is a fault in Hemiface: {error!r}")
        if str(error) not in telling:  # a timer raises the same one again and again
            telling.add(str(error))
            explain(error)
            telling.remove(str(error))

    sys.excepthook = hook
