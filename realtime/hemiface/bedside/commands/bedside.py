"""`hemiface bedside`."""

import os
import re
from typing import TYPE_CHECKING, Annotated

import typer

from hemiface.screens.cli import options, recording
from hemiface.screens.cli.language import Language

if TYPE_CHECKING:
    from hemiface.bedside.mode.supervisor import BedPlan
    from hemiface.live.plan import Summary

BED_WINDOW = "hemiface.bedside.ui.bed:BedWindow"
NOTIFY_VARIABLE = "HEMIFACE_NOTIFY"
_WINDOW_OUTLIVES_S = 7 * 24 * 3600.0  # how long the window stays up after its command was killed


def _checked(url: str) -> str:
    from hemiface.screens.cli.output import warn

    if url:
        from hemiface.bedside.network.notify import check_url

        check_url(url)
        plain = re.fullmatch(r"(json|xml|form)s?://[^/@?]*/?", url)
        if not plain and url != os.environ.get(NOTIFY_VARIABLE):
            warn(f"Other users can read a command line: give a secret URL in {NOTIFY_VARIABLE}.")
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


def bedside(
    source: options.Source = "0",
    bed: Annotated[
        str | None, typer.Option(metavar="NAME", help="The bed's name on the ward's screen.")
    ] = None,
    patient: recording.Patient = "",
    listen: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Let paired stations watch over the network."),
    ] = None,
    notify: Notify = "",
    check_sides: Annotated[
        bool, typer.Option("--check-sides", help="First find out whether a stream mirrors.")
    ] = False,
    affected: options.Affected = None,
    mirrored: options.Mirrored = False,
    eye_distance: options.EyeDistance = None,
    face: options.Face = None,
    headless: options.Headless = False,
    duration: options.Duration = None,
    record: recording.Record = None,
    no_video: recording.NoVideo = False,
    publish: options.Publish = None,
    lsl: options.Lsl = False,
    language: Language = None,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
    loop: options.Loop = False,
) -> None:
    """Watch a bed all night for a new droop or an eye left open. It cannot exclude a stroke."""
    from hemiface.bedside.logic.orders import MODE
    from hemiface.bedside.mode.supervisor import BedPlan
    from hemiface.files import printable
    from hemiface.live.plan import Plan
    from hemiface.screens.cli.output import say
    from hemiface.screens.cli.running import report
    from hemiface.store.recording import Recording

    settings = options.settings(affected, eye_distance, face)
    live = Plan(source, settings, mirrored, duration, publish, cpu, loop, lsl=lsl)
    if check_sides:
        _check_sides(source, bed)
    code = printable(patient).strip()
    kept = (
        Recording(record.expanduser().absolute(), "bedside", code, not no_video) if record else None
    )
    summary = run_bed(BedPlan(live, bed, code, kept, listen), headless, as_json, notify)
    if as_json:
        report(summary, as_json)
        return
    raised = [each.advisory for each in summary.modes[MODE].log if each.action == "raised"]
    about_patient = sum(each.about_patient for each in raised)
    say(
        f"The watch has ended. Advisories in its last 12 hours: {about_patient} about the patient, "
        f"{len(raised) - about_patient} about the equipment."
    )
    recording.say_saved(summary)


def _check_sides(source: str, bed: str | None) -> None:
    from hemiface.errors import HemifaceError
    from hemiface.screens.cli.own_window import start_qt

    if "://" not in source or bed is None:
        raise HemifaceError(
            "--check-sides needs a stream's URL and --bed: a camera is checked by `hemiface`."
        )
    start_qt()
    from hemiface.bedside.ui.sides import check_stream

    if not check_stream(bed, source):
        raise HemifaceError("Left and right were not checked, so the watch has not started.")


def run_bed(plan: "BedPlan", headless: bool, quiet: bool, notify_url: str) -> "Summary":
    """Until the source or the duration ends, the window is closed, or a signal comes."""
    import signal
    from contextlib import ExitStack, closing

    from wakepy import keep

    from hemiface.bedside.mode.supervisor import Supervisor
    from hemiface.bedside.ui.following import Ward
    from hemiface.bedside.ui.messenger import Messenger
    from hemiface.bedside.ui.terminal import WardLines
    from hemiface.live.processes.supervised import SupervisedChild
    from hemiface.screens.cli.output import say
    from hemiface.screens.cli.running import POLL_S, caught_signals
    from hemiface.screens.cli.screen import Screen, restarting

    def window(hung_s: float) -> SupervisedChild:
        arguments = BED_WINDOW, [bed.address], None, notify_url
        target = "hemiface.screens.window_process:run"
        return SupervisedChild(target, *arguments, hung_s=hung_s, orphan_s=_WINDOW_OUTLIVES_S)

    def lines() -> WardLines:
        ward, messenger = Ward([bed.address], ()), Messenger(bed.address.name, notify_url)
        return WardLines(ward, (lambda _: None) if quiet else say, messenger, at_bed=True)

    with (
        ExitStack() as stack,
        Supervisor(plan) as bed,
        closing(Screen(None if headless else restarting(window, bed.log.write), lines)) as screen,
        caught_signals() as signals,
    ):
        awake = stack.enter_context((keep.running if headless else keep.presenting)(on_fail="pass"))
        bed.may_sleep = not awake.active
        if not quiet:
            say(f"{bed.name} is starting. `hemiface view` shows it on the ward's screen.")
        while (summary := bed.poll(POLL_S)) is None:
            if signals or not screen.poll():
                # A service manager's stop, as before a reboot, is not the end of the stay.
                bed.stop(ended=signal.SIGTERM not in signals)
    return summary
