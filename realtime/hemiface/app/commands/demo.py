"""`hemiface demo`."""

from hemiface.app.commands.monitor import monitor
from hemiface.assets import DEMO_CLIP
from hemiface.screens.cli import options, recording
from hemiface.screens.cli.language import Language


def demo(
    affected: options.Affected = None,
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
    """Run the live monitor on a simulated patient."""
    monitor(
        str(DEMO_CLIP),
        affected,
        headless=headless,
        duration=duration,
        record=record,
        no_video=no_video,
        patient=patient,
        rater=rater,
        publish=publish,
        lsl=lsl,
        language=language,
        cpu=cpu,
        as_json=as_json,
        loop=loop,
    )
