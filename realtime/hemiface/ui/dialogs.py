"""Asking and telling, in front of a window. Every form is a Question."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from hemiface.ui import theme
from hemiface.ui.controls import Button


class Question(QDialog):
    """`exec` is true for `yes`. Enter and Escape both answer `no`, unless `yes` is `safe`."""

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
        self.setWindowTitle("Hemiface")
        self.setMinimumWidth(480)
        page = QVBoxLayout(self)
        page.setContentsMargins(24, 20, 24, 20)
        page.setSpacing(theme.GAP_PX)
        for text, font in ((title, theme.font(theme.LARGE_PX, True)), (detail, theme.font())):
            if text:
                label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
                label.setFont(font)
                page.addWidget(label)
        for widget in contents:
            page.addWidget(widget)
        self.yes = Button(yes, self.accept, primary=safe)
        self.no = Button(no, self.reject, primary=not safe)
        buttons = QHBoxLayout()
        buttons.addStretch()
        for button in (self.no, self.yes) if safe else (self.yes, self.no):
            buttons.addWidget(button)
        page.addSpacing(theme.GAP_PX)
        page.addLayout(buttons)
        (self.yes if safe else self.no).setDefault(True)
        (contents[0] if contents else self.yes if safe else self.no).setFocus()


def tell(parent: QWidget | None, title: str, detail: str, *contents: QWidget) -> None:
    notice = Question(parent, title, detail, "", "Close", *contents)
    notice.yes.hide()
    notice.exec()
