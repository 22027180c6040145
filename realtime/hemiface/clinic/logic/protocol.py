"""Which poses an examination asks for, and in what words. A clinic can write its own."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hemiface.errors import HemifaceError
from hemiface.files import read_small
from hemiface.vocabulary import MOVEMENTS, Movement

BUILT_IN = {
    path.stem: path for path in sorted(Path(__file__).with_name("protocols").glob("*.toml"))
}
DEFAULT = "nine_poses"
_LARGEST_BYTES = 1 << 16  # eleven poses take about a kilobyte

_Text = Annotated[str, Meta(min_length=1, max_length=200)]


class Pose(Struct, frozen=True, forbid_unknown_fields=True):
    movement: Movement
    say: _Text
    hold_s: Annotated[float, Meta(ge=1, le=10)] = 2.0


class Protocol(Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1]
    name: _Text
    poses: tuple[Pose, ...] = msgspec.field(name="pose")

    def __post_init__(self) -> None:
        movements = self.movements
        if movements[:1] != ("rest",) or len(movements) < 2:
            raise ValueError("it must start with rest and go on to a movement")
        if twice := [m for m in MOVEMENTS if movements.count(m) > 1]:
            raise ValueError(f"{twice[0]} appears twice")

    @property
    def movements(self) -> tuple[Movement, ...]:
        return tuple(pose.movement for pose in self.poses)

    def pose(self, movement: Movement) -> Pose:
        return self.poses[self.movements.index(movement)]


def protocol_file(name: str) -> Path:
    """`name` is one of `BUILT_IN`, or the path of a TOML file."""
    return BUILT_IN.get(name.lower().replace("-", "_"), Path(name))


def _as_meant(text: str) -> dict[str, object]:
    """Pasted text has no-break spaces, and people write "Brow raise" for brow_raise."""
    document = tomllib.loads("\n".join(text.replace("\xa0", " ").splitlines()))
    poses = document.get("pose")
    for pose in poses if isinstance(poses, list) else ():
        if isinstance(pose, dict) and isinstance(pose.get("movement"), str):
            pose["movement"] = "_".join(pose["movement"].lower().replace("-", " ").split())
    return document


def load_protocol(name: str = DEFAULT) -> Protocol:
    remedy = f"give a TOML file, or {' or '.join(BUILT_IN)}"
    content = read_small(protocol_file(name), _LARGEST_BYTES, "a protocol", remedy)
    try:
        return msgspec.convert(_as_meant(content.decode("utf-8-sig")), Protocol, strict=False)
    except UnicodeError:
        raise HemifaceError(f"The protocol {name} is not in UTF-8: save it as that.") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise HemifaceError(
            f"The protocol {name} cannot be used ({error}): "
            "compare it with one that `hemiface exam --save-protocol FILE` writes."
        ) from None
