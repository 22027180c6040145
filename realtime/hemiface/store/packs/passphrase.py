"""Passphrases that can be read over the phone, and the keys that they stand for."""

import hashlib
import hmac
import re
import secrets
import unicodedata

from pyrage.x25519 import Identity

from hemiface.store.kept_passphrases import kept_in
from hemiface.store.whereabouts import patients_by_id

# Nearly 60 bits. Digits need no spelling in any language, and these do not look like a bank card's.
_GROUPS, _DIGITS = 6, 3
# 128 MB for each guess. age's own passphrases take 512 MB and more, by the speed of the machine.
_SCRYPT = {"n": 1 << 17, "r": 8, "p": 1, "maxmem": 160 << 20, "dklen": 32}

_BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
_BECH32_GENERATOR = (0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3)
_KEY_PREFIX = "age-secret-key-"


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


def new_salt(patient: set[str]) -> bytes:
    """Its second half lets a computer that knows this patient's id find their passphrase, and tells
    anyone else nothing."""
    start = secrets.token_bytes(8)
    return start + (_hint(start, min(patient)) if patient else secrets.token_bytes(8))


def held_for(salt: bytes) -> str | None:
    """The passphrase of the patient here for whom a pack with this salt was made."""
    known = patients_by_id().items()
    theirs = (folder for each, folder in known if _hint(salt[:8], each) == salt[8:])
    return next(filter(None, map(kept_in, theirs)), None)


def _hint(start: bytes, patient_id: str) -> bytes:
    return hmac.digest(patient_id.encode(), start, "sha256")[:8]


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
