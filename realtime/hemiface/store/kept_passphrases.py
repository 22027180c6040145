"""The passphrase of each patient's programmes, in the system's keyring where there is one."""

import secrets
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from hemiface.errors import HemifaceError
from hemiface.store.places import patient_folder
from hemiface.store.small_files import as_struct, read_raw, write_json

FILE, _VERSION = "passphrase.json", 2


class _Held(Struct, frozen=True):
    """A patient's passphrase.json. It holds the passphrase itself only where there is no keyring,
    as version 1 always did, and within a pack."""

    passphrase: str = ""
    in_keyring_as: str = ""
    version: int = _VERSION


def kept_passphrase(patient: str) -> str | None:
    return kept_in(patient_folder(patient))


def keep_passphrase(patient: str, passphrase: str) -> None:
    _keep_in(patient_folder(patient), passphrase)


def kept_in(folder: Path) -> str | None:
    """One that lies on the disk goes into the keyring, once there is one."""
    if (held := _held(folder)).in_keyring_as:
        return _keyring("get_password", held.in_keyring_as)[1]
    if held.passphrase:
        with suppress(HemifaceError):
            _keep_in(folder, held.passphrase)
    return held.passphrase or None


def forget(folder: Path) -> None:
    if name := _held(folder).in_keyring_as:
        _keyring("delete_password", name)


def for_a_pack(folder: Path) -> bytes | None:
    return msgspec.json.encode(_Held(kept)) if (kept := kept_in(folder)) else None


def take_from_pack(source: Path, folder: Path) -> None:
    """This computer's own stays."""
    if (arriving := _held(source).passphrase) and not kept_in(folder):
        _keep_in(folder, arriving)


def _held(folder: Path) -> _Held:
    with suppress(HemifaceError):
        return as_struct(read_raw(folder / FILE, _VERSION) or {}, _Held, folder / FILE)
    return _Held()


def _keep_in(folder: Path, passphrase: str) -> None:
    name = (old := _held(folder)).in_keyring_as or secrets.token_hex(8)
    new = _Held("", name) if _keyring("set_password", name, passphrase)[0] else _Held(passphrase)
    if new != old:
        write_json(folder / FILE, new)


def _keyring(call: str, *arguments: str) -> tuple[bool, str | None]:
    """Whether it worked, and its answer."""
    import keyring  # slow to load

    with suppress(Exception):  # each system's keyring has errors of its own
        return True, getattr(keyring, call)("Hemiface", *arguments)
    return False, None
