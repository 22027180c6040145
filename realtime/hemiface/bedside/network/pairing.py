"""Who may watch this machine's beds from another: its key, and the stations paired with it."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
import zmq

from hemiface.bus.address import slug
from hemiface.errors import HemifaceError, explained
from hemiface.files import read_small
from hemiface.private_files import legible_json, private

VERSION = 1
SUFFIX = ".pairing"
MOST_BYTES = 1 << 16  # a thousand beds' addresses

_PLACE = r"(\[[0-9A-Fa-f:]+\]|[A-Za-z0-9][A-Za-z0-9.-]*):([0-9]{1,5})"
Key = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]{40}\Z")]


class Keys(msgspec.Struct, frozen=True):
    public: Key
    secret: Key
    version: int = VERSION

    @classmethod
    def new(cls) -> "Keys":
        public, secret = zmq.curve_keypair()
        return cls(public.decode(), secret.decode())


class Station(msgspec.Struct, frozen=True):
    name: str
    key: Key
    version: int = VERSION


class Pairing(msgspec.Struct, frozen=True):
    """All that a station needs. It holds the station's secret key."""

    beds: tuple[str, ...]  # HOST:PORT
    machine_key: Key
    keys: Keys
    version: int = VERSION


def endpoint(place: str) -> str:
    found = re.fullmatch(_PLACE, place.strip().removeprefix("tcp://"))
    if not found or not 0 < int(found[2]) < 65536:
        raise HemifaceError(f"{place} is not an address: give HOST:PORT, such as 10.0.0.5:5570.")
    return f"tcp://{found[0]}"


class Keyring:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def machine_keys(self) -> Keys:
        path = self._folder / "machine.json"
        if not path.exists():
            draft = path.with_suffix(f".{os.getpid()}")
            _write(draft, Keys.new())
            with suppress(
                FileExistsError
            ):  # of beds that start together, the first one's key stands
                os.link(draft, path)
            draft.unlink()
        try:
            return msgspec.json.decode(path.read_bytes(), type=Keys)
        except (OSError, msgspec.DecodeError):
            raise HemifaceError(
                f"{path} is damaged: delete it and pair each station again."
            ) from None

    def stations(self) -> dict[str, str]:
        """The name of each paired key."""
        found = {}
        for path in self._folder.glob("*.station"):
            with suppress(OSError, ValueError):
                station = msgspec.json.decode(path.read_bytes(), type=Station)
                found[station.key] = station.name
        return found

    def pair(self, name: str, beds: list[str], out: Path) -> None:
        places = tuple(dict.fromkeys(endpoint(bed).removeprefix("tcp://") for bed in beds))
        if any(place.startswith(("0.0.0.0:", "[::]:")) for place in places):
            raise HemifaceError("A station cannot reach 0.0.0.0: give this machine's own address.")
        if (card := self._card(name)).exists():
            raise HemifaceError(f"{name} is already paired: revoke it first, or give another name.")
        keys = Keys.new()
        _write(out, Pairing(places, self.machine_keys().public, keys))
        _write(card, Station(name, keys.public))

    def revoke(self, name: str) -> None:
        try:
            self._card(name).unlink()
        except FileNotFoundError:
            paired = ", ".join(sorted(self.stations().values())) or "none"
            raise HemifaceError(
                f"{name} is not paired with this machine, which has: {paired}."
            ) from None

    def _card(self, name: str) -> Path:
        return self._folder / f"{slug(name)}.station"


def read_pairing(path: Path) -> Pairing:
    text = read_small(path, MOST_BYTES, "a pairing")
    try:
        pairing = msgspec.json.decode(text.decode("utf-8-sig"), type=Pairing)
        if zmq.curve_public(pairing.keys.secret.encode()).decode() != pairing.keys.public:
            raise ValueError
    except (ValueError, RecursionError, zmq.ZMQError):
        raise HemifaceError(
            f"{path} is damaged or is not a pairing: copy the file that `hemiface pair` wrote."
        ) from None
    if pairing.version > VERSION:
        raise HemifaceError(f"{path} was made by a newer Hemiface: update this one.")
    for place in pairing.beds:
        endpoint(place)
    return pairing


def _write(path: Path, value: object) -> None:
    with (
        explained(f"Cannot write {path}", "give another name"),
        open(path, "xb", opener=private) as file,
    ):
        file.write(legible_json(value))
