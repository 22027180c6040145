"""Flags and sides on real video and real landmark traces."""

from hemiface.analysis.core import Core
from hemiface.analysis.result import Result
from hemiface.capture.video import Video
from hemiface.events.recognise import SMILES
from hemiface.grading.performance import Performance
from hemiface.measures.gauge import Gauge
from hemiface.tracking.face import Face
from hemiface.vocabulary import Movement
from tools.bench.table import Row
from tools.evaluate import traces
from tools.evaluate.flags import raised, replay
from tools.paths import DATA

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


def _weak_side(poses: dict[Movement, Face]) -> str | None:
    gauge = Gauge()
    rest = gauge.measure(poses["rest"])
    measured = {pose: gauge.measure(face, learn=False) for pose, face in poses.items()}
    return Performance.of(rest, measured).weak_side()


def run() -> list[Row]:
    clips, people = clip_results(), traces.healthy_people(DATA)
    clip_flags = sum(len(raised(results)) for results in clips.values())
    healthy_flags = sum(len(raised(replay(as_video(poses)))) for poses in people)
    flaccid = replay(traces.flaccid_left(DATA))
    sides = {result.affected for result in flaccid} - {None}
    smiling = [result for result in flaccid if result.movement in SMILES]
    left_mm, right_mm = (max(getattr(r, s).mouth_mm for r in smiling) for s in ("left", "right"))
    return [
        Row(f"flags in {len(clips)} healthy clips", str(clip_flags), "0", met=not clip_flags),
        Row(
            f"flags in the poses of {len(people)} healthy people",
            str(healthy_flags),
            "0",
            met=not healthy_flags,
        ),
        Row("  of whom a side was called weak", str(sum(map(bool, map(_weak_side, people))))),
        Row("flags in the flaccid trace", str(len(raised(flaccid))), "0", met=not raised(flaccid)),
        Row("  side inferred", ", ".join(sorted(map(str, sides))), "left", met=sides == {"left"}),
        Row(
            "  largest pull of the corner in a smile, left / right",
            f"{left_mm:.1f} / {right_mm:.1f} mm",
            "none on the left",
            met=left_mm < 1,
        ),
    ]
