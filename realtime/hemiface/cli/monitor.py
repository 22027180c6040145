"""`hemiface monitor`."""

from hemiface.cli import options


def monitor(
    source: options.Source = "0",
    affected: options.Affected = None,
    mirrored: options.Mirrored = False,
    eye_distance: options.EyeDistance = None,
    headless: options.Headless = False,
    duration: options.Duration = None,
    publish: options.Publish = None,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
    loop: options.Loop = False,
) -> None:
    """Watch a camera, a video or a stream, and flag involuntary movements as they happen."""
    from hemiface.cli.running import report, run_live
    from hemiface.pipeline.plan import Plan

    settings = options.settings(affected, eye_distance)
    plan = Plan(source, settings, mirrored, duration, publish, cpu, loop)
    report(run_live(plan, headless, as_json), as_json)
