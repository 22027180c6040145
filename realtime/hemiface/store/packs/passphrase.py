"""Passphrases that can be read over the phone, and the keys that they stand for."""

import hashlib
import re
import secrets
import unicodedata
from contextlib import suppress

from pyrage.x25519 import Identity

from hemiface.errors import HemifaceError
from hemiface.store.places import patient_folder
from hemiface.store.small_files import Versioned, read_json, write_json

# Nearly 60 bits. Digits need no spelling in any language, and these do not look like a bank card's.
_GROUPS, _DIGITS = 6, 3
# 128 MB for each guess. age's own passphrases take 512 MB and more, by the speed of the machine.
_SCRYPT = {"n": 1 << 17, "r": 8, "p": 1, "maxmem": 160 << 20, "dklen": 32}
_FILE = "passphrase.json"

_BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
_BECH32_GENERATOR = (0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3)
_KEY_PREFIX = "age-secret-key-"


class _PassphraseFile(Versioned, frozen=True):
    passphrase: str


def new_passphrase() -> str:
    return " ".join(f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}" for _ in range(_GROUPS))


def in_groups(passphrase: str) -> str:
    """One of ours as it is read aloud, however it was typed."""
    if not re.fullmatch(f"[0-9]{{{_GROUPS * _DIGITS}}}", heard := as_heard(passphrase)):
        return passphrase
    return " ".join(heard[at : at + _DIGITS] for at in range(0, len(heard), _DIGITS))


def as_heard(passphrase: str) -> str:
    """Drops what cannot be heard over the phone: capitals, spaces and dashes."""
    return re.sub(r"[\s\-\u2010-\u2015]", "", unicodedata.normalize("NFKC", passphrase).casefold())


def key_for(passphrase: str, salt: bytes) -> Identity:
    heard = as_heard(passphrase).encode(errors="surrogatepass")
    return Identity.from_str(_age_secret_key(hashlib.scrypt(heard, salt=salt, **_SCRYPT)))


def kept_passphrase(patient: str) -> str | None:
    """The one that the buttons use for a patient. It lies beside the record that it protects."""
    with suppress(HemifaceError):
        if kept := read_json(patient_folder(patient) / _FILE, _PassphraseFile):
            return kept.passphrase
    return None


def keep_passphrase(patient: str, passphrase: str) -> None:
    if passphrase != kept_passphrase(patient):
        write_json(patient_folder(patient) / _FILE, _PassphraseFile(passphrase))


def _age_secret_key(secret: bytes) -> str:
    """age takes a key only as text, in Bech32 (BIP 173)."""
    number = int.from_bytes(secret) << 4  # 256 bits, padded to 52 groups of five
    groups = [number >> shift & 31 for shift in range(255, -1, -5)]
    prefix = [*(ord(c) >> 5 for c in _KEY_PREFIX), 0, *(ord(c) & 31 for c in _KEY_PREFIX)]
    check = 1
    for group in (*prefix, *groups, *[0] * 6):
        top, check = check >> 25, (check & 0x1FFFFFF) << 5 ^ group
        for bit, generator in enumerate(_BECH32_GENERATOR):
            check ^= generator * (top >> bit & 1)
    groups += [(check ^ 1) >> shift & 31 for shift in range(25, -1, -5)]
    return f"{_KEY_PREFIX}1{''.join(_BECH32[group] for group in groups)}".upper()
