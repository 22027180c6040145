"""`hemiface demo`."""

from typing import Annotated

import typer

from hemiface.assets import DEMO_CLIP
from hemiface.cli import options


def demo(
    affected: options.Affected = None,
    headless: options.Headless = False,
    duration: options.Duration = None,
    publish: options.Publish = None,
    device: options.Device = options.DeviceChoice.auto,
    as_json: options.Json = False,
    loop: Annotated[bool, typer.Option("--loop", help="Play it again and again.")] = False,
) -> None:
    """Run the live monitor on a simulated patient."""
    from hemiface.cli.running import report, run_live
    from hemiface.pipeline.plan import Plan

    settings = options.settings(affected, None)
    plan = Plan(str(DEMO_CLIP), settings, False, duration, publish, device.value, loop)
    report(run_live(plan, headless, as_json), as_json)
