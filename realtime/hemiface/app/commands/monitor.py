"""`hemiface monitor`."""

from hemiface.screens.cli import options, recording
from hemiface.screens.cli.language import Language
from hemiface.screens.cli.output import say, warn


def monitor(
    source: options.Source = "0",
    affected: options.Affected = None,
    mirrored: options.Mirrored = False,
    face: options.Face = None,
    eye_distance: options.EyeDistance = None,
    headless: options.Headless = False,
    duration: options.Duration = None,
    record: recording.Record = None,
    no_video: recording.NoVideo = False,
    patient: recording.Patient = "",
    rater: recording.Rater = None,
    publish: options.Publish = None,
    lsl: options.Lsl = False,
    language: Language = None,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
    loop: options.Loop = False,
) -> None:
    """Watch a camera, a video or a stream, and flag involuntary movements as they happen."""
    from msgspec.structs import replace

    from hemiface.live.plan import Plan
    from hemiface.screens.cli.running import MONITOR_WINDOW, report, run_live
    from hemiface.store.recording import plan_recording
    from hemiface.store.resuming import may_resume

    settings = options.settings(affected, eye_distance, face)
    folder = record and record.expanduser().absolute()
    resumed = folder is not None and may_resume(folder, source, patient, settings, not no_video)
    keep = plan_recording("monitor", None if resumed else record, no_video, patient, rater=rater)
    if resumed:
        keep = replace(keep, folder=folder, resume=True)
        warn(f"The recording in {record} was interrupted, and goes on after a gap.")
    plan = Plan(source, settings, mirrored, duration, publish, cpu, loop, (keep,), lsl=lsl)
    if record and not as_json:
        say(f"Recording {'without' if no_video else 'with'} video into {record}")
    summary = run_live(plan, headless, as_json, MONITOR_WINDOW, True)
    report(summary, as_json)
    if not as_json:
        recording.say_saved(summary)
