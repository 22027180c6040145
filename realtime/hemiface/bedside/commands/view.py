"""`hemiface view`."""

import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from math import inf
from os.path import isfile  # unlike Path's, it never raises
from pathlib import Path
from typing import Annotated

import typer

from hemiface.bedside.commands.bedside import Escalate, Notify
from hemiface.bedside.network.pairing import SUFFIX, Pairing, read_pairing
from hemiface.bedside.ui.following import Ward
from hemiface.bedside.ui.messenger import WARD, Addresses, Messenger
from hemiface.bedside.ui.stopped_beds import expected_beds
from hemiface.bedside.ui.terminal import WardLines
from hemiface.bus.address import BED, Address, bed_address_name, find, running
from hemiface.errors import HemifaceError
from hemiface.live.awake import keep_awake
from hemiface.live.processes.supervised import SupervisedChild
from hemiface.screens.cli import options
from hemiface.screens.cli.output import say, warn
from hemiface.screens.cli.running import POLL_S, watch
from hemiface.screens.cli.screen import Screen, restarting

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
    escalate: Escalate = "",
) -> None:
    """Watch a ward of beds, or monitors that are already running. Closing this never stops them."""

    given = addresses or []
    # Unlike Path's, this test never raises.
    files = [each for each in given if each.lower().endswith(SUFFIX) or isfile(each)]  # noqa: PTH113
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
        watch_ward(found, pairings, headless, duration, Addresses(notify, escalate))


def watch_ward(
    beds: Sequence[Address],
    pairings: Sequence[Pairing],
    headless: bool,
    duration_s: float | None,
    given: Addresses,
) -> None:

    def window(hung_s: float) -> SupervisedChild:
        target = "hemiface.screens.window_process:run_alone"
        return SupervisedChild(target, WARD_WINDOW, beds, pairings, None, given, hung_s=hung_s)

    def lines() -> WardLines:
        return WardLines(Ward(beds, pairings), say, Messenger(WARD, given))

    end_s = time.monotonic() + (duration_s or inf)
    screen = Screen(None if headless else restarting(window, warn), lines)
    # A window keeps the computer awake by itself, so that it can say if it cannot.
    with closing(screen), keep_awake() if headless else nullcontext(True) as awake:
        if not awake:
            warn("This computer could not be kept awake: turn its sleep off.")
        while screen.poll() and time.monotonic() < end_s:
            time.sleep(POLL_S)
