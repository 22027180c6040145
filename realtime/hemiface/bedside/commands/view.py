"""`hemiface view`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hemiface.bedside.commands.bedside import Notify
from hemiface.screens.cli import options

if TYPE_CHECKING:
    from hemiface.bedside.network.pairing import Pairing
    from hemiface.bus.address import Address

WARD_WINDOW = "hemiface.bedside.ui.ward:WardWindow"


def view(
    addresses: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ADDRESS]...",
            help="Names of beds or monitors, or files from `hemiface pair`. If none, all your "
            "beds, or else all your monitors.",
        ),
    ] = None,
    headless: options.Headless = False,
    duration: options.Duration = None,
    notify: Notify = "",
) -> None:
    """Watch a ward of beds, or monitors that are already running. Closing this never stops them."""
    from hemiface.bedside.network.pairing import SUFFIX, read_pairing
    from hemiface.bedside.ui.stopped_beds import expected_beds
    from hemiface.bus.address import BED, bed_address_name, find, running
    from hemiface.errors import HemifaceError
    from hemiface.screens.cli.running import watch

    given = addresses or []
    files = [each for each in given if each.lower().endswith(SUFFIX) or _is_file(each)]
    pairings = [read_pairing(Path(file)) for file in files]
    names = [each for each in given if each not in files]
    live = running()
    absent = {each.name: each for each in expected_beds()}
    for each in live:
        absent.pop(each.name, None)
    found = [absent.get(bed_address_name(name)) or find([name])[0] for name in names]
    beds = [each for each in found or (*live, *absent.values()) if each.name.startswith(BED)]
    if not (beds or pairings):
        watch(found or find([]), headless, duration)
    elif found and beds != found:
        raise HemifaceError(
            "A ward shows only beds: view the monitors with a command of their own."
        )
    else:
        watch_ward(found, pairings, headless, duration, notify)


def _is_file(name: str) -> bool:
    from os.path import isfile  # unlike Path's, it never raises

    return isfile(name)  # noqa: PTH113


def watch_ward(
    beds: Sequence["Address"],
    pairings: Sequence["Pairing"],
    headless: bool,
    duration_s: float | None,
    notify_url: str,
) -> None:
    import time
    from contextlib import closing
    from math import inf

    from hemiface.bedside.ui.following import Ward
    from hemiface.bedside.ui.messenger import WARD, Messenger
    from hemiface.bedside.ui.terminal import WardLines
    from hemiface.live.processes.supervised import SupervisedChild
    from hemiface.screens.cli.output import say, warn
    from hemiface.screens.cli.running import POLL_S
    from hemiface.screens.cli.screen import Screen, restarting

    def window(hung_s: float) -> SupervisedChild:
        target = "hemiface.screens.window_process:run_alone"
        return SupervisedChild(target, WARD_WINDOW, beds, pairings, None, notify_url, hung_s=hung_s)

    def lines() -> WardLines:
        return WardLines(Ward(beds, pairings), say, Messenger(WARD, notify_url))

    end_s = time.monotonic() + (duration_s or inf)
    with closing(Screen(None if headless else restarting(window, warn), lines)) as screen:
        while screen.poll() and time.monotonic() < end_s:
            time.sleep(POLL_S)
