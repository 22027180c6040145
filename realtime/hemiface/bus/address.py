"""Where a monitor's private sockets are, and how the same user's viewers find them.

Each monitor leaves a card in a folder that only its user can enter. Its sockets are files in that
folder. Windows has no such sockets: there they are loopback ports behind a CURVE key that is
written only on the card.
"""

import os
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil
import zmq
from platformdirs import user_cache_path

from hemiface.bus.messages import VERSION
from hemiface.errors import HemifaceError


class Address(msgspec.Struct, frozen=True):
    name: str
    pid: int  # of the process that holds the sockets
    data: str
    pictures: str
    commands: str
    key: str | None = None
    version: int = VERSION


def private_folder() -> Path:
    if sys.platform == "win32":
        folder = user_cache_path("hemiface") / "run"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    base = runtime if os.access(runtime, os.W_OK) else tempfile.gettempdir()
    folder = Path(base) / f"hemiface-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise HemifaceError(
            f"{folder} is open to other users: remove it, or set XDG_RUNTIME_DIR to your own."
        )
    return folder


def announce(address: Address) -> None:
    draft = private_folder() / f"{address.name}.draft"
    draft.write_bytes(msgspec.json.encode(address))
    draft.replace(draft.with_suffix(".json"))


def withdraw(name: str) -> None:
    for path in private_folder().glob(f"{name}.*"):
        path.unlink(missing_ok=True)


def running() -> list[Address]:
    """This user's monitors. What a killed one left behind is cleared away."""
    found = []
    for card in sorted(private_folder().glob("*.json")):
        with suppress(OSError, msgspec.DecodeError):
            address = msgspec.json.decode(card.read_bytes(), type=Address)
            if not _alive(address.pid, since=card.stat().st_mtime):
                withdraw(card.stem)
            elif address.version == VERSION:
                found.append(address)
    return found


def _alive(pid: int, since: float) -> bool:
    try:
        process = psutil.Process(pid)
        # A process much younger than the card has only inherited the number.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() < since + 3600
    except psutil.Error:
        return False


def find(names: list[str]) -> list[Address]:
    """The monitors with these names, or all of them."""
    monitors = {address.name: address for address in running()}
    if not monitors:
        raise HemifaceError("No monitor is running: start one with `hemiface monitor`.")
    for name in names:
        if name not in monitors:
            raise HemifaceError(f"No monitor is called {name}: choose from {', '.join(monitors)}.")
    return [monitors[name] for name in names or monitors]


def new_socket(context: zmq.Context, kind: int, **options: int | bytes) -> zmq.Socket:
    socket = context.socket(kind)
    for option, value in {"linger": 0, **options}.items():
        setattr(socket, option, value)
    return socket
