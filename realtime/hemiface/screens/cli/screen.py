"""What a live command shows: a window in a process of its own or, failing that, the terminal."""

from collections.abc import Callable
from functools import partial
from typing import Generic, Protocol, TypeVar

from hemiface.errors import HemifaceError
from hemiface.live.processes.supervised import RestartingChild, SupervisedChild
from hemiface.screens.cli.output import warn
from hemiface.screens.display import has_display

NO_DISPLAY = "There is no display, so this runs in the terminal. Ctrl-C ends it."
_CRASHED = (
    "The window was killed or crashed; measuring goes on, and `hemiface view` opens it again."
)
# A hung window goes on showing its last picture as if all were well, so a bed's is soon replaced.
_BED_HUNG_S = 2.2

StartWindow = Callable[[], SupervisedChild | RestartingChild]


class Terminal(Protocol):
    """What a terminal shows in place of a window."""

    def refresh(self) -> None: ...
    def close(self) -> None: ...


T = TypeVar("T", bound=Terminal)


def restarting(
    window: Callable[[float], SupervisedChild], log: Callable[[str], None]
) -> StartWindow:
    """For a window on beds, which is opened again if it dies or hangs. `window` is given the
    seconds after which it counts as hung."""
    on_restart = partial(log, "the window died or hung; restarting")
    return partial(RestartingChild, partial(window, _BED_HUNG_S), on_restart)


class Screen(Generic[T]):
    """The terminal view starts only when there is no window. With neither, nothing is shown."""

    def __init__(self, window: StartWindow | None, terminal: Callable[[], T] | None) -> None:
        self.terminal: T | None = None
        self._start_terminal = terminal
        self._window = window() if window and has_display() else None
        self._closed = False
        if window and not self._window:
            warn(NO_DISPLAY)

    @property
    def opening(self) -> bool:
        return isinstance(self._window, SupervisedChild) and not self._window.answered

    def poll(self) -> bool:
        """False once the user has closed the window."""
        if self._window is None:
            if self._start_terminal:
                self.terminal = self.terminal or self._start_terminal()
                self.terminal.refresh()
        elif not self._closed:
            try:
                self._closed = bool(self._window.messages())
            except (EOFError, HemifaceError) as error:
                warn(_CRASHED if isinstance(error, EOFError) else str(error))
                self._window.stop()
                self._window = None
        return not self._closed

    def close(self) -> None:
        if self._window:
            self._window.stop()
        if self.terminal:
            self.terminal.close()
