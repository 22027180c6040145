"""Running real commands in a home of their own, and finding their processes."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from unittest.mock import patch

import psutil

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.state import BedState
from hemiface.bus.address import Address, running
from hemiface.bus.client import Client
from hemiface.bus.messages import Reply

HEMIFACE = (sys.executable, "-m", "hemiface")
Value = TypeVar("Value")


@contextmanager
def own_home() -> Iterator[Path]:
    """A folder that anyone may enter, so that only Hemiface's own care keeps them out."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        with patch.dict(os.environ, HEMIFACE_HOME=str(folder / "home"), XDG_RUNTIME_DIR=name):
            yield folder


def launch(*arguments: object, prefix: Sequence[str] = (), **variables: str) -> psutil.Popen:
    command = [*prefix, *HEMIFACE, *map(str, arguments)]
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return psutil.Popen(command, env={**environment, **variables}, stdout=subprocess.DEVNULL)


def family(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def kill(processes: Sequence[psutil.Process]) -> None:
    for each in processes:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    if processes:
        with suppress(psutil.NoSuchProcess):
            processes[0].wait()


@contextmanager
def launched(*arguments: object, prefix: Sequence[str] = ()) -> Iterator[psutil.Popen]:
    process = launch(*arguments, prefix=prefix)
    try:
        yield process
    finally:
        kill(family(process))


def wait_for(condition: Callable[[], Value | None], limit_s: float = 90.0) -> Value:
    deadline_s = time.monotonic() + limit_s
    while not (value := condition()):
        if time.monotonic() > deadline_s:
            raise TimeoutError(f"waited {limit_s:.0f} s in vain")
        time.sleep(0.02)
    return value


def only_bed() -> Address:
    return wait_for(running)[0]


def state_of(client: Client) -> BedState | None:
    client.poll()
    return None if client.lost else client.mode(orders.MODE, BedState)


def order(client: Client, body: object, mode: str = orders.MODE) -> Reply:
    replies: list[Reply] = []
    client.command(mode, body, replies.append)
    return wait_for(lambda: (client.poll(), replies)[1])[0]


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def free_place() -> str:
    return f"127.0.0.1:{free_ports(1)[0]}"
