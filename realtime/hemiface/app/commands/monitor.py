"""`hemiface monitor` and `hemiface demo`."""

from msgspec.structs import replace

from hemiface.assets import DEMO_CLIP
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.output import say, warn
from hemiface.screens.cli.running import MONITOR_WINDOW, Live, report, run_live
from hemiface.store.recording import plan_recording
from hemiface.store.resuming import may_resume


def demo(live: Live, rater: recording.Rater = None, loop: options.Loop = False) -> None:
    """Run the live monitor on a simulated patient."""
    monitor(live, str(DEMO_CLIP), rater, loop)


def monitor(
    live: Live,
    source: options.Source = "0",
    rater: recording.Rater = None,
    loop: options.Loop = False,
) -> None:
    """Watch a camera, a video or a stream, and flag involuntary movements as they happen."""
    record, patient, no_video = live.record, live.patient, live.no_video
    folder = record and record.expanduser().absolute()
    resumed = folder and may_resume(folder, source, patient, live.settings, not no_video)
    keep = plan_recording("monitor", None if resumed else record, no_video, patient, rater=rater)
    if resumed:
        keep = replace(keep, folder=folder, resume=True)
        warn(f"The recording in {record} was interrupted, and goes on after a gap.")
    if record and not live.as_json:
        say(f"Recording {'without' if no_video else 'with'} video into {record}")
    plan = live.plan(source, loop=loop, modes=(keep,))
    summary = run_live(plan, live.headless, live.as_json, MONITOR_WINDOW, True)
    report(summary, live.as_json)
    if not live.as_json:
        recording.say_saved(summary)
