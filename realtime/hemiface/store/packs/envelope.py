"""The outside of a pack: a line that names the format and holds a salt, and then an age stream.

age hides the errors of the files that it reads and writes, so they are kept and raised again.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import pyrage
from pyrage.x25519 import Identity

from hemiface.errors import printable, unreadable
from hemiface.store.packs.errors import PackError
from hemiface.store.packs.passphrase import key_for

VERSION = 2
_FIRST_LINE = re.compile(rb"hemiface-pack ([0-9]{1,6}) (.*)\n")
_LONGEST_HEADER_BYTES = 1024  # age's own, which it would read into memory however long
_WRONG_KEY = "No matching keys"


class _Relay:
    """A file for age that remembers its first failure, Ctrl-C included."""

    def __init__(self, chunks: Iterator[bytes], take: Callable[[bytes], object]) -> None:
        self._chunks, self._take, self._left = chunks, take, memoryview(b"")
        self.failure: BaseException | None = None

    def read(self, count: int) -> bytes:
        try:
            self._left = self._left or memoryview(next(filter(None, self._chunks), b""))
            given, self._left = self._left[:count], self._left[count:]
            return bytes(given)
        except BaseException as failure:
            self.failure = self.failure or failure
            raise OSError from None

    def write(self, chunk: bytes) -> int:
        try:
            if self.failure is None:
                self._take(chunk)
                return len(chunk)
        except BaseException as failure:
            self.failure = failure
        raise OSError

    def flush(self) -> None:
        pass

    def run(self, work: Callable[..., None], key: object) -> None:
        try:
            work(self, self, [key])
        finally:
            if self.failure:
                raise self.failure from None


def seal(chunks: Iterator[bytes], file: BinaryIO, passphrase: str, salt: bytes) -> Identity:
    """Gives the key, with which the file can be read back at once."""
    key = key_for(passphrase, salt)
    file.write(f"hemiface-pack {VERSION} {salt.hex()}\n".encode())
    _Relay(chunks, file.write).run(pyrage.encrypt_io, key.to_public())
    return key


def unseal(path: Path, secret: str | Identity, take: Callable[[bytes], object]) -> None:
    """`take` is given the contents piece by piece. They are whole only if this returns."""
    name = printable(path)
    with path.open("rb") as file:
        salt = _salt(file.readline(100), name)
        header = file.read(_LONGEST_HEADER_BYTES)
        if b"\n--- " not in header:
            raise damaged(path)

        def chunks() -> Iterator[bytes]:
            yield header
            yield from iter(lambda: file.read(1 << 20), b"")

        key = key_for(secret, salt) if isinstance(secret, str) else secret
        try:
            _Relay(chunks(), take).run(pyrage.decrypt_io, key)
        except pyrage.DecryptError as error:
            if _WRONG_KEY in str(error):
                raise PackError(
                    f"That passphrase does not open {name}, and nothing was changed: check it "
                    "with whoever sent the file.",
                    "passphrase",
                ) from None
            raise damaged(path) from None
        except OSError as error:
            if error.errno is None:  # age's own, for a piece that is cut off or altered
                raise damaged(path) from None
            raise


def salt_of(path: Path) -> bytes:
    """Refuses what is no pack, so call it before anyone is asked for a passphrase."""
    try:
        if path.exists() and not path.is_file():
            raise PackError(f"{printable(path)} is not a file: give a packed one.", "not_a_pack")
        with path.open("rb") as file:
            return _salt(file.readline(100), printable(path))
    except OSError as error:
        raise unreadable(path, error) from None


def damaged(path: Path) -> PackError:
    return PackError(
        f"{printable(path)} is cut off or damaged, and nothing was changed: copy it again, or "
        "ask for a new one."
    )


def _salt(line: bytes, name: str) -> bytes:
    found = _FIRST_LINE.fullmatch(line)
    if found and int(found[1]) > VERSION:
        raise PackError(f"{name} is from a newer Hemiface: update this one.", "newer")
    if not (found and re.fullmatch(rb"[0-9a-f]{32}", found[2])):
        raise PackError(
            f"{name} was not packed by Hemiface, or is cut off: choose the file that ends in "
            ".hemiface, or copy it again.",
            "not_a_pack",
        )
    return bytes.fromhex(found[2].decode())
