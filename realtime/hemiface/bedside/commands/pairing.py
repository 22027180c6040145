"""`hemiface pair` and `hemiface revoke`, both given on the machine at the bed."""

from pathlib import Path
from typing import Annotated

import typer

from hemiface.bedside.network.pairing import SUFFIX
from hemiface.bedside.storage.stay import keyring
from hemiface.bus.address import slug
from hemiface.errors import HemifaceError
from hemiface.screens.cli.output import say


def pair(
    station: Annotated[
        str | None,
        typer.Argument(metavar="[STATION]", help="A name for it. With none, lists those paired."),
    ] = None,
    beds: Annotated[
        list[str] | None,
        typer.Argument(metavar="[HOST:PORT]...", help="Where it will find this machine's beds."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The file to carry to the station.")
    ] = None,
) -> None:
    """Let another machine watch this one's beds."""
    if station is None:
        for name in sorted(keyring().stations().values()) or ["No station is paired."]:
            say(name)
        return
    if not beds:
        raise HemifaceError("The station needs each bed's address: add one, such as 10.0.0.5:5570.")
    # Named after this machine too, since a station gathers one from every bed.
    out = out or Path(f"{slug(station)}-{slug(beds[0][:40])}{SUFFIX}")
    keyring().pair(station, beds, out)
    say(f"Paired. Move {out} to {station}, and there run: hemiface view {out.name}")
    say("Whoever holds that file can see these beds, so keep it private.")


def revoke(station: Annotated[str, typer.Argument(help="The name it was paired under.")]) -> None:
    """Shut a station out of this machine's beds, at once."""
    keyring().revoke(station)
    say(f"{station} can no longer see or command this machine's beds.")
