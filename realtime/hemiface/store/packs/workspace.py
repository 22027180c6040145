"""A hidden folder for work in progress. It lies in the data folder, so that what is unencrypted
stays as private as the record, and can be moved into it without being copied."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

import psutil

from hemiface.private_files import make_private
from hemiface.store.places import data_folder

_PREFIX = ".packing-"


@contextmanager
def workspace() -> Iterator[Path]:
    new = not data_folder().exists()
    make_private(data_folder())
    clear_abandoned()
    folder = Path(mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=data_folder()))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if new:
            with suppress(OSError):  # it is no longer empty
                data_folder().rmdir()


def clear_abandoned() -> None:
    """Removes what a killed run left, which would otherwise remain after its patient is deleted."""
    for folder in data_folder().glob(f"{_PREFIX}*"):
        pid = folder.name.split("-")[1]
        if not (pid.isdecimal() and psutil.pid_exists(int(pid))):
            shutil.rmtree(folder, ignore_errors=True)
