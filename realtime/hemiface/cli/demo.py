"""`hemiface demo`."""

from hemiface.assets import DEMO_CLIP
from hemiface.cli import options


def demo(
    affected: options.Affected = None,
    headless: options.Headless = False,
    duration: options.Duration = None,
    publish: options.Publish = None,
    cpu: options.Cpu = False,
    as_json: options.Json = False,
    loop: options.Loop = False,
) -> None:
    """Run the live monitor on a simulated patient."""
    from hemiface.cli.running import report, run_live
    from hemiface.pipeline.plan import Plan

    settings = options.settings(affected, None)
    plan = Plan(str(DEMO_CLIP), settings, False, duration, publish, cpu, loop)
    report(run_live(plan, headless, as_json), as_json)
