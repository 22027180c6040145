"""Child processes that never outlive their parent, and print nothing over it."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

from hemiface.errors import HemifaceError
from hemiface.libraries import QT_VARIABLES, cannot_load, keep_from_opencv


def limit_threads() -> None:
    """Call before NumPy loads. Our arrays are small, so pools of threads only spin."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Child:
    """A process that runs `target(pipe, *arguments)`, named as "module:function" so that the
    parent need not import Qt or the networks. If the parent is killed, the child has
    `orphan_s` to close its files. It can start processes only with `has_children`."""

    def __init__(
        self, target: str, *arguments: object, orphan_s: float = 0.0, has_children: bool = False
    ) -> None:
        limit_threads()
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(
            target=_run, args=(target, theirs, arguments, orphan_s), daemon=not has_children
        )
        with _interrupt_ignored(), _working_folder_ignored():
            self.process.start()
        theirs.close()

    def send(self, message: object) -> None:
        with suppress(OSError):  # its death shows in `receive`
            self.pipe.send(message)

    def receive(self) -> Any:
        """Its next message. Raises its HemifaceError, or EOFError if it has died."""
        try:
            message = self.pipe.recv()
        except OSError as error:
            raise EOFError from error
        if isinstance(message, HemifaceError):
            raise message
        return message

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


@contextmanager
def _interrupt_ignored() -> Iterator[None]:
    """A child inherits this, so Ctrl-C cannot give a traceback while it is still importing."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def _working_folder_ignored() -> Iterator[None]:
    """As it starts, a child would otherwise take a `signal.py` there for Python's own."""
    given = "PYTHONSAFEPATH" in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        yield
    finally:
        if not given:
            os.environ.pop("PYTHONSAFEPATH", None)


def _run(target: str, pipe: Connection, arguments: tuple[object, ...], orphan_s: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us in good order
    os.umask(0o077)
    keep_from_opencv(*QT_VARIABLES)
    silence_native_logs(stdout_too=True)
    threading.Thread(target=_exit_with_parent, args=(orphan_s,), daemon=True).start()
    with suppress(BrokenPipeError, ConnectionResetError, EOFError):  # the parent has gone
        try:
            resolve_name(target)(pipe, *arguments)
        except HemifaceError as error:
            pipe.send(error)
        except ImportError as error:
            pipe.send(cannot_load(error))


def silence_native_logs(stdout_too: bool = False) -> None:
    """MediaPipe, ONNX Runtime and Qt log straight to the file descriptors, so those are sent
    nowhere. What Python writes to `sys.stderr` still shows."""
    if os.environ.get("HEMIFACE_DEBUG") or sys.stderr is None:
        return
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    if stdout_too:
        os.dup2(nowhere, 1)


def _exit_with_parent(orphan_s: float) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        time.sleep(orphan_s)
        os._exit(1)
