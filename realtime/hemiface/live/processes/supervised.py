"""Child processes that must keep answering, and are started again when they do not."""

import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil

from hemiface.live.processes.child import Child

_PING, _PONG = "ping", "pong"
_PING_S = 0.1
STARTING_S = 60.0  # on the slowest machine with a cold disk
_STARTUP_ANSWERS = 5  # until it has given this many, it may still be loading
_RESTART_PAUSE_S = 1.0  # so that a child that cannot start does not take a whole core


def answer_pings(pipe: Connection) -> list[Any]:
    """The child calls this from its main loop. Returns the parent's other messages."""
    messages = []
    while pipe.poll():
        if (message := pipe.recv()) == _PING:
            pipe.send(_PONG)
        else:
            messages.append(message)
    return messages


class SupervisedChild(Child):
    """A Child that is hung once a ping goes unanswered for `hung_s`. Only one is ever outstanding,
    so neither end can fill the pipe and block."""

    def __init__(
        self, target: str, *arguments: object, hung_s: float, orphan_s: float = 0.0
    ) -> None:
        super().__init__(target, *arguments, orphan_s=orphan_s, has_children=True)
        self._hung_s, self._answers = hung_s, 0
        self._descendants: set[psutil.Process] = set()
        self.started_s = time.monotonic()
        self._asking, self._asked_s = False, 0.0
        self._ping()

    @property
    def answered(self) -> bool:
        """Whether its main loop has begun."""
        return self._answers > 0

    def messages(self) -> list[Any]:
        """Its messages. Raises its HemifaceError, or EOFError if it is dead or hung."""
        waited_s = time.monotonic() - self._asked_s
        while self.pipe.poll():
            if (message := self.receive()) != _PONG:
                return [message]
            self._asking, self._answers = False, self._answers + 1
        allowed_s = self._hung_s if self._answers >= _STARTUP_ANSWERS else STARTING_S
        if self._asking and waited_s > allowed_s:
            raise EOFError
        if not self._asking and waited_s > _PING_S:
            self._ping()
        return []

    def remember_descendants(self) -> None:
        """Remember its children, which could not be found once it had died."""
        with suppress(psutil.Error):
            children = psutil.Process(self.process.pid).children(recursive=True)
            self._descendants = {*filter(psutil.Process.is_running, self._descendants), *children}

    def stop(self) -> None:
        if self.process.is_alive():
            self.remember_descendants()
        for process in self._descendants:
            with suppress(psutil.Error):
                process.kill()
        super().stop()

    def _ping(self) -> None:
        self._asking, self._asked_s = True, time.monotonic()
        self.send(_PING)


class RestartingChild:
    """A SupervisedChild that is replaced when it dies or hangs."""

    def __init__(
        self, start: Callable[[], SupervisedChild], on_restart: Callable[[], None]
    ) -> None:
        self._start, self._on_restart = start, on_restart
        self._child: SupervisedChild | None = start()
        self._again_s = 0.0

    def messages(self) -> list[Any]:
        if self._child is None:
            if time.monotonic() < self._again_s:
                return []
            self._child = self._start()
        try:
            return self._child.messages()
        except EOFError:
            self._on_restart()
            self.stop()
            return []

    def stop(self) -> None:
        """The next call of `messages` starts another."""
        if self._child:
            self._again_s = self._child.started_s + _RESTART_PAUSE_S
            self._child.stop()
            self._child = None
