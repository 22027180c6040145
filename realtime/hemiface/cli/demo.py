"""`hemiface demo`."""

from hemiface.assets import DEMO_CLIP
from hemiface.cli import options, recording


def demo(
    affected: options.Affected = None,
    headless: options.Headless = False,
    duration: options.Duration = None,
    record: recording.Record = None,
    no_video: recording.NoVideo = False,
    patient: recording.Patient = "",
    rater: recording.Rater = None,
    publish: options.Publish = None,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
    loop: options.Loop = False,
) -> None:
    """Run the live monitor on a simulated patient."""
    from hemiface.cli.running import MONITOR_WINDOW, report, run_live
    from hemiface.pipeline.plan import Plan
    from hemiface.sessions.recording import plan_recording

    settings = options.settings(affected, None)
    modes = (plan_recording("monitor", record, no_video, patient, rater=rater),)
    plan = Plan(str(DEMO_CLIP), settings, False, duration, publish, cpu, loop, modes)
    summary = run_live(plan, headless, as_json, MONITOR_WINDOW, True)
    report(summary, as_json)
    if not as_json:
        recording.say_saved(summary)
