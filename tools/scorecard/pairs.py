"""Two real photos of one person, through `compare`: repeats, and patients before and after."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import av
from PIL import Image

from tools.paths import REAL
from tools.scorecard import data
from tools.scorecard.program import Run
from tools.scorecard.rows import Case, Row, outcome_of, share, total

_QUICK_EVERY = 8


def _still(clip_name: str, at_s: float) -> Path:
    def write(path: Path) -> None:
        clip = next(clip for clip in data.clips() if clip.name == clip_name)
        with av.open(str(clip.path)) as video:
            start_s = (video.start_time or 0) / av.time_base
            frame = next(frame for frame in video.decode(video=0) if frame.time >= start_s + at_s)
            frame.to_image().rotate(frame.rotation, expand=True).save(path, quality=95)

    return data.prepared(f"still-{clip_name}-{at_s}.jpg", write)


def _picture(label: str) -> Path:
    """A label is a photo's path, or a clip's name and a time as NAME@SECONDS."""
    clip_name, _, seconds = label.partition("@")
    if seconds:
        return _still(clip_name, float(seconds))
    data.folder(Path(label).parts[0])
    if label.startswith("yalefaces/"):  # GIFs with no extension, which would be taken for videos
        return data.prepared(f"{Path(label).name}.png", Image.open(REAL / label).convert("L").save)
    return REAL / label


def _case(run: Run, number: int, pair: dict[str, str]) -> Case:
    """The photos get names that say nothing, so that their pose is told from the face."""
    (folder := run.folder / f"pair-{number}").mkdir()
    pictures = [_picture(pair[which]) for which in ("before", "after")]
    given = [
        shutil.copy(picture, folder / f"{name}{picture.suffix}")
        for name, picture in zip(("first", "second"), pictures, strict=True)
    ]
    answer = run.hemiface("compare", *given, "--affected", pair["side"], "--json")
    verdict = answer.json().get("verdict")
    return Case(
        f"{pair['person']}, {folder.name}",
        pair["person"],
        outcome_of(answered=bool(verdict), right=verdict == pair["verdict"]),
        f"{verdict or 'no verdict'} ({pair['side']})",
        pictures,
        values={"worse": verdict == "worse"},
    )


def rows(run: Run) -> Iterator[Row]:
    pairs = list(enumerate(data.labels("pairs")))[:: _QUICK_EVERY if run.quick else 1]

    def cases(verdict: str) -> list[Case]:
        chosen = [(n, p) for n, p in pairs if p["verdict"] == verdict and run.wants(p["person"])]
        return run.each(lambda numbered: _case(run, *numbered), chosen)

    yield Row("Real repeats: similar", cases("similar"), [share("right", least=0.95)])
    figures = [share("right", least=0.85), total("worse", most=0)]
    yield Row("Real patients, before and after: better", cases("better"), figures)
