"""What every live command does: run the pipeline, with a window or the terminal view on it."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

from msgspec.structs import asdict

from hemiface.bus.address import Address
from hemiface.face.grading import words
from hemiface.face.grading.estimate import CAVEAT
from hemiface.live.plan import Plan, Summary
from hemiface.live.processes.supervised import SupervisedChild
from hemiface.live.run import LiveRun
from hemiface.screens import wording
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.options import Language
from hemiface.screens.cli.output import print_json, say
from hemiface.screens.cli.recording import fail_if_cut_short
from hemiface.screens.cli.screen import Screen, StartWindow, Terminal
from hemiface.screens.monitor.terminal import TerminalView
from hemiface.vocabulary import counted

MONITOR_WINDOW = "hemiface.screens.monitor.window:MonitorWindow"
POLL_S = 0.1
_OPENING_POLL_S = 0.02


@dataclass(frozen=True)
class Live(options.Seeing):
    """The options of every live command."""

    patient: recording.Patient = ""
    record: recording.Record = None
    no_video: recording.NoVideo = False
    headless: options.Headless = False
    duration: options.Duration = None
    publish: options.Publish = None
    lsl: options.Lsl = False
    language: Language = None
    as_json: options.Json = False

    def plan(self, source: str, **more: Any) -> Plan:
        given = self.settings, self.mirrored, self.duration, self.publish, self.cpu
        return Plan(source, *given, lsl=self.lsl, **more)


def _windows(window: str, addresses: Sequence[Address], *arguments: object) -> StartWindow:
    target = "hemiface.screens.window_process:run"
    return partial(SupervisedChild, target, window, addresses, *arguments, hung_s=inf)


def run_live(
    plan: Plan,
    headless: bool,
    as_json: bool,
    window: str = MONITOR_WINDOW,
    *arguments: object,
    view: Callable[[Sequence[Address]], Terminal] = TerminalView,
) -> Summary:
    """`window` names a class made with (Client, *arguments). Closing it ends the run."""
    with (
        LiveRun(plan) as live,
        closing(
            Screen(
                None if headless else _windows(window, [live.address], *arguments),
                None if as_json else partial(view, [live.address]),
            )
        ) as screen,
        caught_signals() as signals,
    ):
        if not as_json and view is TerminalView:
            say(f"Monitoring. `hemiface view {live.address.name}` opens a window on this run.")
        # The first prompts, and a video's first seconds, must not pass unseen.
        while (wanted := screen.poll()) and screen.opening and not signals:
            time.sleep(_OPENING_POLL_S)
        while (summary := live.poll(POLL_S)) is None:
            wanted = wanted and not signals and screen.poll()
            if not wanted:
                live.stop()
    return summary


@contextmanager
def caught_signals() -> Iterator[list[int]]:
    """Lists Ctrl-C and SIGTERM, so that the run can end in good order. A third one ends it now."""
    signals: list[int] = []

    def caught(number: int, _frame: object) -> None:
        signals.append(number)
        if len(signals) > 2:
            raise KeyboardInterrupt

    handlers = {n: signal.signal(n, caught) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield signals
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def watch(addresses: Sequence[Address], headless: bool, duration_s: float | None) -> None:
    end_s = time.monotonic() + (duration_s or inf)
    window = None if headless else _windows(MONITOR_WINDOW, addresses)
    with closing(Screen(window, partial(TerminalView, addresses))) as screen:
        while screen.poll() and time.monotonic() < end_s:
            if screen.terminal and screen.terminal.monitors_gone:
                return
            time.sleep(POLL_S)


def report(summary: Summary, as_json: bool) -> None:
    if as_json:
        grade = words.as_json(summary.grade)
        lead = {"warnings": grade["warnings"], "advice": grade["advice"]}
        print_json({**lead, **asdict(summary), "grade": grade, "caveat": CAVEAT})
        fail_if_cut_short(summary)
        return
    for line in words.warning_lines(summary.grade.warnings):
        say(f"Warning: {line}")
    say(
        f"Analysed {counted(summary.analysed, 'frame')} on {summary.device}, "
        f"{summary.measured} with a face measured; skipped {summary.skipped}; "
        f"raised {counted(summary.flag_count, 'flag')}."
    )
    say(wording.grade_line(summary.grade))
    if summary.grade.house_brackmann:
        say(CAVEAT)
