"""One of our own commands, run for the main window.

Its arguments go through standard input, because any user of the machine can read a command line. It
outlives the main window, so that closing that never ends a bed's watch or a recording.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from hemiface.errors import HemifaceError
from hemiface.live.processes.child import silence_native_logs

FROM_INPUT = "-"  # as a command's only argument
_LONGEST_INPUT_BYTES, _LONGEST_BYTES = 1 << 20, 1 << 14
_CRASHED = "It stopped unexpectedly. What had been recorded is kept: start it again."


def read_arguments() -> list[str]:
    """Called by the detached command itself. Its standard error is shown to the user, so the logs
    of graphics and sound drivers are kept out of it."""
    silence_native_logs()
    with suppress(ValueError, RecursionError):
        given = json.loads(sys.stdin.buffer.read(_LONGEST_INPUT_BYTES))
        if isinstance(given, list) and all(isinstance(each, str) for each in given):
            return given
    raise HemifaceError('The input is not a command: give a JSON list, such as ["demo"].')


class DetachedCommand:
    """A `hemiface` command, started once `ready` returns, which may block. `status` is its exit
    status, or None while it runs."""

    def __init__(
        self,
        arguments: Sequence[str],
        ready: Callable[[], None] = lambda: None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.arguments = tuple(arguments)
        self._environment = {**os.environ, "PYTHONIOENCODING": "utf-8", **(environment or {})}
        self.status: int | None = None
        self._stderr = ""
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False
        threading.Thread(target=self._run, args=(ready,), name="command", daemon=True).start()

    @property
    def message(self) -> str:
        """Its warnings so far or, if it has failed, why."""
        lines = self._stderr.strip().splitlines()
        if self.status in (None, 0) or self._stopped:
            return " ".join(lines[-3:])
        if "Traceback (most recent call last):" in lines:
            return f"{_CRASHED}\n\n{lines[-1]}"
        return "\n\n".join(lines[-3:]) if lines and self.status in (1, 2) else _CRASHED

    @property
    def failed(self) -> bool:
        return bool(self.status) and not self._stopped

    def stop(self) -> None:
        """Interrupts it as Ctrl-C would. Windows can only kill it, which a session survives."""
        self._stopped = True
        if self._process:
            self._process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)

    def _run(self, ready: Callable[[], None]) -> None:
        ready()
        try:
            self.status = 0 if self._stopped else self._follow()
        except OSError as error:
            self._stderr = f"It could not be started ({error.strerror}): close other programs."
            self.status = 1

    def _follow(self) -> int:
        # A file, since writing to a pipe would fail once the main window has gone. In append
        # mode our reading does not move the place where it writes.
        with tempfile.TemporaryFile("a+b", buffering=0) as log:
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "hemiface", FROM_INPUT],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=self._environment,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            assert process.stdin
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(json.dumps(self.arguments).encode())
            while True:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
                log.seek(max(0, log.seek(0, os.SEEK_END) - _LONGEST_BYTES))
                self._stderr = log.read().decode(errors="replace")
                if process.returncode is not None:
                    return process.returncode
