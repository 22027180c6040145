"""One window, whose pages lie on top of each other, with a plain way back."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from hemiface.screens import theme
from hemiface.screens.application import application, present
from hemiface.screens.controls import Button, Line
from hemiface.screens.dialogs import explain_errors, show_message
from hemiface.screens.layout import SIZE_PX, Part, across, down, fill

MARGIN_PX = 16


class Page(QWidget):
    """One screen of the window. Make its widgets, and call `lay_out`."""

    kept = False  # whether it outlives being left, to be opened again

    def __init__(self, title: str, subtitle: str = "") -> None:
        super().__init__()
        self.back = Button("←  Back", self.go_back, "Esc", quiet=True)
        self.title = Line("", theme.LARGE_PX, bold=True)
        self.subtitle = Line("", theme.SMALL_PX, theme.MUTED)
        self.set_title(title, subtitle)
        self.held = ExitStack()  # whatever must be let go when it is left

    def lay_out(
        self, body: QWidget, *tools: Part, main: Button | None = None, corner: QWidget | None = None
    ) -> None:
        """The tools stand at the right of the head, and the main action after them. A `corner`
        takes the place of Back."""
        names = down(None, self.title, self.subtitle, None, gap_px=0)
        head = across(corner or self.back, (names, 1), *tools, *([main] if main else []), gap_px=8)
        head.setFixedHeight(52)
        fill(self, QVBoxLayout(), [head, (body, 1)])

    def set_title(self, title: str, subtitle: str = "") -> None:
        self.title.set(title)
        self.subtitle.set(subtitle)
        self.subtitle.setFixedHeight(19 if subtitle else 0)

    def entered(self) -> None:
        """Called each time that it comes to the front."""

    def may_leave(self) -> bool:
        """Called before it goes for good: the place to save, or to ask."""
        return True

    def take_files(self, paths: Sequence[Path]) -> None:
        """Called with what is dropped on it. Only a page that overrides this is offered any."""

    def go_back(self) -> None:
        _pages_of(self).leave(self)


class Pages(QStackedWidget):
    """Pages on top of each other. The last is in front, and leaving the first closes the window."""

    def __init__(self, first: Page) -> None:
        super().__init__()
        self.open(first)

    @property
    def every(self) -> list[Page]:
        return [page for n in range(self.count()) if isinstance(page := self.widget(n), Page)]

    @property
    def front(self) -> Page:
        return self.every[-1]

    def open(self, page: Page) -> None:
        self.addWidget(page)
        self._bring_forward()

    def leave(self, page: Page) -> None:
        if page is self.every[0]:
            self.window().close()
        elif page is self.front and page.may_leave():
            page.held.close()
            self.removeWidget(page)
            if not page.kept:
                page.deleteLater()
            self._bring_forward()

    def may_close(self) -> bool:
        if willing := all(page.may_leave() for page in reversed(self.every)):
            for page in self.every:
                page.held.close()
        return willing

    def showEvent(self, _event: QShowEvent) -> None:
        if self.window().focusWidget() is None:  # or it would go to Back
            self.front.setFocus()

    def _bring_forward(self) -> None:
        self.setCurrentWidget(self.front)
        self.front.setFocus()
        self.front.entered()


class Window(QWidget):
    """A window of pages, with room beneath them for what shows on every page."""

    def __init__(self, first: Page, *foot: QWidget) -> None:
        super().__init__()
        self.setObjectName("screen")
        self.setWindowTitle("Hemiface")
        self.setAcceptDrops(True)
        self.resize(*SIZE_PX)
        self.pages = Pages(first)
        fill(self, QVBoxLayout(), [(self.pages, 1), *foot])
        self.setContentsMargins(MARGIN_PX, 8, MARGIN_PX, MARGIN_PX)

    @property
    def page(self) -> Page:
        return self.pages.front

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.pages.may_close())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if type(self.page).take_files is not Page.take_files and _files(event):
            # Never a move, after which the file manager would delete the originals.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    dragMoveEvent = dragEnterEvent  # type: ignore[assignment]

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        # The program that the files were dragged from is blocked until this returns.
        QTimer.singleShot(0, self.page, partial(self.page.take_files, _files(event)))


def _files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def _pages_of(widget: QWidget) -> Pages:
    while not isinstance(widget, Pages):
        parent = widget.parentWidget()
        assert parent, "it is on no page"
        widget = parent
    return widget


def open_page(source: QWidget, page: Page) -> None:
    """On top of the page that holds `source`."""
    _pages_of(source).open(page)


def run_window(make: Callable[[], Window]) -> None:
    """Until it is closed."""
    app, window = application(), make()
    explain_errors(lambda error: show_message(window, "That could not be done", str(error)))
    present(window)
    app.exec()


def run_alone(make: Callable[[], Page]) -> None:
    """A page as a command's only window."""
    run_window(lambda: Window(make()))
