"""`hemiface bedside`."""

import os
import re
import signal
import time
from contextlib import ExitStack, closing
from typing import Annotated

import typer

from hemiface.bedside import words
from hemiface.bedside.logic.orders import MODE
from hemiface.bedside.mode.supervisor import BedPlan, Supervisor
from hemiface.bedside.network.notify import check_url
from hemiface.bedside.ui.following import Ward
from hemiface.bedside.ui.messenger import Addresses, Messenger
from hemiface.bedside.ui.terminal import WardLines
from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.live.awake import keep_awake
from hemiface.live.plan import Summary
from hemiface.live.processes.supervised import SupervisedChild
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import say, warn
from hemiface.screens.cli.own_window import start_qt
from hemiface.screens.cli.running import POLL_S, Live, caught_signals, report
from hemiface.screens.cli.screen import Screen, restarting
from hemiface.store.recording import Recording

BED_WINDOW = "hemiface.bedside.ui.bed:BedWindow"
NOTIFY_VARIABLE, ESCALATE_VARIABLE = "HEMIFACE_NOTIFY", "HEMIFACE_ESCALATE"
_WINDOW_OUTLIVES_S = 7 * 24 * 3600.0  # how long the window stays up after its command was killed


def _checked(option: typer.CallbackParam, url: str) -> str:

    if url:
        check_url(url)
        plain = re.fullmatch(r"(json|xml|form)s?://[^/@?]*/?", url)
        if not plain and url != os.environ.get(str(option.envvar)):
            warn(f"Other users can read a command line: give a secret URL in {option.envvar}.")
    return url


Notify = Annotated[
    str,
    typer.Option(
        metavar="URL",
        envvar=NOTIFY_VARIABLE,
        callback=_checked,
        help="Send advisories to this Apprise URL until they are acknowledged.",
    ),
]
Escalate = Annotated[
    str,
    typer.Option(
        metavar="URL",
        envvar=ESCALATE_VARIABLE,
        callback=_checked,
        help="Send a droop or a weakness here too, if nobody has assessed it after 5 minutes.",
    ),
]


def bedside(
    live: Live,
    source: options.Source = "0",
    bed: Annotated[
        str | None, typer.Option(metavar="NAME", help="The bed's name on the ward's screen.")
    ] = None,
    listen: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Let paired stations watch over the network."),
    ] = None,
    notify: Notify = "",
    escalate: Escalate = "",
    check_sides: Annotated[
        bool, typer.Option("--check-sides", help="First find out whether a stream mirrors.")
    ] = False,
    loop: options.Loop = False,
) -> None:
    """Watch a bed all night for a new droop or an eye left open. It cannot exclude a stroke."""

    if check_sides:
        _check_sides(source, bed)
    code, kept = printable(live.patient).strip(), None
    if live.record:
        kept = Recording(live.record.expanduser().absolute(), "bedside", code, not live.no_video)
    plan = BedPlan(live.plan(source, loop=loop), bed, code, kept, listen)
    summary = run_bed(plan, live.headless, live.as_json, Addresses(notify, escalate))
    if live.as_json:
        report(summary, live.as_json)
        return
    raised = [each.advisory for each in summary.modes[MODE].log if each.action == "raised"]
    about_patient = sum(each.about_patient for each in raised)
    say(
        f"The watch has ended. Advisories in its last 12 hours: {about_patient} about the patient, "
        f"{len(raised) - about_patient} about the equipment."
    )
    recording.say_saved(summary)


def _check_sides(source: str, bed: str | None) -> None:

    if "://" not in source or bed is None:
        raise HemifaceError(
            "--check-sides needs a stream's URL and --bed: a camera is checked by `hemiface`."
        )
    start_qt()
    from hemiface.bedside.ui.sides import check_stream

    if not check_stream(bed, source):
        raise HemifaceError("Left and right were not checked, so the watch has not started.")


def run_bed(plan: BedPlan, headless: bool, quiet: bool, given: Addresses) -> Summary:
    """Until the source or the duration ends, the window is closed, or a signal comes."""

    def window(hung_s: float) -> SupervisedChild:
        arguments = BED_WINDOW, [bed.address], None, given
        target = "hemiface.screens.window_process:run"
        return SupervisedChild(target, *arguments, hung_s=hung_s, orphan_s=_WINDOW_OUTLIVES_S)

    def lines() -> WardLines:
        ward, messenger = Ward([bed.address], ()), Messenger(bed.address.name, given)
        return WardLines(ward, (lambda _: None) if quiet else say, messenger, at_bed=True)

    with (
        ExitStack() as stack,
        Supervisor(plan) as bed,
        closing(Screen(None if headless else restarting(window, bed.log.write), lines)) as screen,
        caught_signals() as signals,
    ):
        bed.may_sleep = not stack.enter_context(keep_awake())
        if not quiet:
            say(f"{bed.name} is starting. `hemiface view` shows it on the ward's screen.")
        while (summary := bed.poll(POLL_S)) is None:
            if signals or not screen.poll():
                # A service manager's stop, as before a reboot, is not the end of the stay.
                bed.stop(ended=signal.SIGTERM not in signals)
    state = summary.modes[MODE].state
    if said := words.ended(state, words.Clock(time.time() - state.now_s)):
        if not quiet:
            say(f"{state.name}: {said.title}. {said.detail}")
        Messenger(bed.address.name, given).farewell(state.name, said)
    return summary
