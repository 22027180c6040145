"""`hemiface analyze`."""

from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

from hemiface.errors import printable
from hemiface.face.grading import words
from hemiface.lab.analyze import batch
from hemiface.live.capture.folders import passed_over
from hemiface.offers import offered
from hemiface.screens.cli import options
from hemiface.screens.cli.output import print_json, progress_bar, say, warn
from hemiface.screens.wording import clock
from hemiface.vocabulary import counted


def analyze(
    seeing: options.Seeing,
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", readable=False, help="Videos, photos or folders."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    bedside: Annotated[
        bool, typer.Option("--bedside", help="Add a bedside watch's advisories to events.csv.")
    ] = False,
    overwrite: options.Overwrite = False,
    cores: Annotated[int | None, typer.Option(min=1, help="Use only this many cores.")] = None,
    as_json: options.Json = False,
) -> None:
    """Measure every frame of videos and photos, into CSV files and a plot."""
    modes = (offered("bed_mode"),) if bedside else ()
    work = batch.Batch(seeing.settings, seeing.mirrored, seeing.cpu, cores=cores, modes=modes)
    unread = batch.not_media(inputs, out)
    if unread:
        warn(passed_over(unread))
    with progress_bar("Analysing") as progress:
        outcomes = batch.analyze(inputs, out, work, overwrite, progress)
    if as_json:
        files = [
            {"warnings": each.grade.warnings.codes}
            | {k: v for k, v in asdict(each).items() if k != "series"}
            | {"grade": words.as_json(each.grade)}
            for each in outcomes
        ]
        print_json({"files": files, "passed_over": [printable(path) for path in unread]})
    elif done := [each for each in outcomes if each.frames]:
        for each in done:
            for line in words.warning_lines(each.grade.warnings):
                say(f"{each.source}: Warning: {line}")
            if each.photo and each.frames > 1:
                say(f"{each.source}: {each.measured} of {each.frames} panels measured")
            elif each.photo:
                say(f"{each.source}: {'measured' if each.measured else 'no face measured'}")
            else:
                frames = f"{each.measured} of {counted(each.frames, 'frame')}"
                say(f"{each.source}: {frames} measured, {counted(len(each.flags), 'flag')}")
                for advisory in each.advisories:
                    say(f"  Advisory at {clock(advisory.onset_s)}: {advisory.describe()}")
        say(f"The results are in {out}")
    errors = [each.error for each in outcomes if each.error]
    for sentence in (*(note for each in outcomes for note in each.notes), *errors):
        warn(sentence)
    if errors:
        raise typer.Exit(1)
