"""What a long-running service needs: a log that rotates, and a heartbeat for systemd."""

import logging
import os
import socket
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from hemiface.private_files import make_private
from hemiface.store.places import data_folder

LOG_BYTES, OLD_LOGS = 1 << 20, 4


class ServiceLog:
    """Give it fixed phrases only: an error's text can hold a file's name or a stream's address."""

    def __init__(self, name: str) -> None:
        self.path = data_folder() / "logs" / f"{name}.log"
        self._handler = RotatingFileHandler(self.path, "a", LOG_BYTES, OLD_LOGS, "utf-8", True)
        self._handler.setFormatter(
            logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S%z")
        )

    def write(self, phrase: str) -> None:
        with suppress(OSError):
            make_private(self.path.parent)
            self._handler.handle(logging.makeLogRecord({"msg": phrase}))

    def close(self) -> None:
        with suppress(OSError):
            self._handler.close()


def feed_watchdog() -> None:
    """Tell systemd, if it started us, that the supervisor itself has not hung."""
    if path := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notifier:
            address = "\0" + path[1:] if path.startswith("@") else path
            notifier.sendto(b"WATCHDOG=1", socket.MSG_DONTWAIT, address)
