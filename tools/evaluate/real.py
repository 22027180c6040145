"""Conclusions on the real clips, photos and landmark traces of the shared data."""

from functools import partial

from hemiface.clinic.logic.series import Faces
from hemiface.face.analysis.core import Core
from hemiface.face.analysis.result import Result
from hemiface.live.capture.photo import read_photo
from hemiface.live.capture.video import Video
from hemiface.tracking.face import Face
from hemiface.vocabulary import Movement
from tools.bench.table import Row
from tools.evaluate import filmed, traces
from tools.evaluate.flags import raised, replay
from tools.evaluate.visits import count_row, of_faces, of_trace
from tools.paths import DATA

_LONDON: dict[Movement, str] = {"rest": "rest", "smile_open": "smile"}
_HOLD_FRAMES, _FPS = 15, 10


def clip_results() -> dict[str, list[Result]]:
    core, found = Core(device="cpu"), {}
    for path in sorted((DATA / "clips").iterdir()):
        if path.suffix != ".LICENSE":
            core.reset()
            found[path.name] = [core.process(*frame)[1] for frame in Video.from_file(path)]
    return found


def as_video(poses: dict[Movement, Face]) -> list[tuple[float, Face]]:
    """Each photo held for a second and a half, with the resting one between."""
    order = [face for pose in poses.values() for face in (poses["rest"], pose)]
    return [(n / _FPS, order[n // _HOLD_FRAMES]) for n in range(len(order) * _HOLD_FRAMES)]


def london_smiles() -> list[Faces]:
    """The resting and the smiling photo of each London Set sitter."""

    def track(number: str) -> Faces:
        paths = {pose: DATA / "london" / f"{number}_{name}.jpg" for pose, name in _LONDON.items()}
        faces = filmed.series({pose: read_photo(path) for pose, path in paths.items()})
        return dict(zip(paths, faces, strict=True))

    numbers = sorted(path.name[:3] for path in (DATA / "london").glob("*_rest.jpg"))
    return [filmed.cached(("london", n), partial(track, n)) for n in numbers]


def run() -> list[Row]:
    clips, people = clip_results(), traces.healthy_people(DATA)
    clip_flags = sum(len(raised(results)) for results in clips.values())
    healthy_flags = sum(len(raised(replay(as_video(poses)))) for poses in people)
    grades = [of_faces(poses).grade for poses in people]
    normal = sum(grade.house_brackmann == 1 for grade in grades)
    smiles = [of_faces(faces).grade.warnings.codes for faces in london_smiles()]
    flaccid = traces.flaccid_left(DATA)
    palsy, palsy_flags = of_trace(flaccid).grade, len(raised(replay(flaccid)))
    found = palsy.affected, palsy.warnings.codes, palsy.house_brackmann
    return [
        count_row(f"flags in {len(clips)} healthy clips", clip_flags),
        count_row(f"flags in the poses of {len(people)} healthy people", healthy_flags),
        Row("  grade I", str(normal), "9", met=normal >= 9),
        count_row("  a side called weak", sum(grade.affected is not None for grade in grades)),
        count_row("  a warning", sum(bool(grade.warnings.codes) for grade in grades)),
        count_row(f"warnings on {len(smiles)} healthy smiles", sum(map(bool, smiles))),
        count_row("flags in the flaccid trace", palsy_flags),
        Row(
            "  side, warnings and grade",
            str(found),
            "left, its eye, 5 or 6",
            met=found in [("left", ("eye_not_closing",), grade) for grade in (5, 6)],
        ),
    ]
