"""Whole commands on files of real people, as users call them.

A cost for each frame or photo is the difference between a long input and a short one, which leaves
start-up out. What is compared takes turns in one run, and the median of the rounds is given.
"""

import json
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
from av.video.reformatter import VideoReformatter
from PIL import Image

from tools.bench.clips import FPS, FULL_HD, REPORTED, TUNING, UHD, VGA, Size, moving
from tools.bench.table import Row
from tools.bench.timing import Spent, on_cores, timed
from tools.paths import DATA
from tools.scorecard.data import prepared

_SHORT_S, _LONG_S, _LONGEST_S = 1, 10, 61
_TWO_CORES = 1.7
_OVER_DECODING = 1.5  # "the cost of decoding, and little more"
_PHOTO_PX, _PHOTOS = (6048, 8064), 7
_STARTS = 5


def _analyze(paths: Sequence[Path], cores: int = 1) -> Spent:
    with TemporaryDirectory() as out, on_cores(cores):
        return timed("analyze", *paths, "--out", out, "--cores", str(cores), "--cpu", "--json")


def _each_ms(long: Sequence[Path], short: Sequence[Path]) -> tuple[float, float]:
    """The CPU time of `analyze` for one more frame, and the share of frames that it measured."""
    more, less = _analyze(long), _analyze(short)

    def count(spent: Spent, name: str) -> int:
        return sum(file[name] for file in json.loads(spent.out)["files"])

    frames = count(more, "frames")
    each_ms = 1000 * (more.cpu_s - less.cpu_s) / (frames - count(less, "frames"))
    return each_ms, count(more, "measured") / frames


def _frame_ms(path: Path, work: Callable[[av.VideoFrame], object]) -> float:
    """Of decoding on one thread and of `work`, after the first second."""
    with av.open(str(path)) as video:
        video.streams.video[0].thread_count = 1
        times_s = []
        for frame in video.decode(video=0):
            work(frame)
            times_s.append(time.process_time())
    times_s = times_s[_SHORT_S * FPS - 1 :]
    return 1000 * (times_s[-1] - times_s[0]) / (len(times_s) - 1)


def _landmarker_ms(path: Path) -> float:
    from tools.evaluate.peers import FaceLandmarker  # MediaPipe takes seconds to load

    with on_cores(1):
        peer, to_rgb = FaceLandmarker(video=True), partial(VideoReformatter().reformat, threads=1)
        return _frame_ms(path, lambda f: peer.landmarks(to_rgb(f, format="rgb24").to_ndarray()))


def _against_landmarker(people: Sequence[str], size: Size, least: float, rounds: int) -> Row:
    long, short = ([moving(each, size, s) for each in people] for s in (_LONG_S, _SHORT_S))
    runs = [
        (*_each_ms(long, short), sum(map(_landmarker_ms, long)) / len(long)) for _ in range(rounds)
    ]
    ours_ms, measured, peer_ms = map(median, zip(*runs, strict=True))
    ratios = sorted(peer / ours for ours, _, peer in runs)
    ratio = median(ratios)
    said = (
        f"{ratio:.2f}× ({ratios[0]:.2f} to {ratios[-1]:.2f}): {ours_ms:.2f} ms a frame against "
        f"{peer_ms:.2f}; {measured:.0%} measured"
    )
    name = "`analyze` against the Face Landmarker, {}×{}".format(*size)
    return Row(name, said, f"{least}×", "4×", ratio >= least)


def against_landmarker(tuning: bool, rounds: int) -> list[Row]:
    people = TUNING if tuning else REPORTED
    _analyze([moving(people[0], VGA, _SHORT_S)])  # fills the caches
    return [
        _against_landmarker(people, VGA, 3, rounds),
        _against_landmarker(people, FULL_HD, 2.5, rounds),
    ]


def _two_cores(name: str, seconds: Callable[[int], float], rounds: int) -> Row:
    one_s, two_s = map(median, zip(*((seconds(1), seconds(2)) for _ in range(rounds)), strict=True))
    measured = f"{one_s / two_s:.2f}× ({one_s:.1f} s and {two_s:.1f} s)"
    return Row(name, measured, f"{_TWO_CORES}×", met=one_s >= _TWO_CORES * two_s)


def cores(tuning: bool, rounds: int) -> list[Row]:
    """By the clock."""
    people = TUNING if tuning else REPORTED
    long, short = (moving(people[-1], FULL_HD, s) for s in (_LONGEST_S, _SHORT_S))
    many = [moving(person, VGA, _LONG_S) for person in people] * 3
    return [
        _two_cores(
            "Two cores against one, for a minute of one 1080p video",
            lambda cores: _analyze([long], cores).wall_s - _analyze([short], cores).wall_s,
            rounds,
        ),
        _two_cores(
            "The same for twelve 10 s videos, with start-up", lambda n: _analyze(many, n).wall_s, 1
        ),
    ]


def _over_decoding(name: str, runs: Sequence[tuple[float, float, float]]) -> Row:
    ours_ms, measured, decoding_ms = map(median, zip(*runs, strict=True))
    ratio = ours_ms / decoding_ms
    said = f"{ratio:.2f}× ({ours_ms:.1f} ms and {decoding_ms:.1f} ms; {measured:.0%} measured)"
    return Row(
        f"{name} against decoding alone", said, f"{_OVER_DECODING}×", met=ratio <= _OVER_DECODING
    )


def _phone_photo() -> Path:
    """A London sitter, enlarged, with a sensor's grain, and stored on its side as phones do."""

    def write(path: Path) -> None:
        sitter = Image.open(DATA / "london" / "001_rest.jpg")
        large = sitter.resize(_PHOTO_PX, box=(112, 0, 787, 900))
        grainy = Image.blend(large, Image.effect_noise(_PHOTO_PX, 40).convert("RGB"), 0.1)
        (exif := Image.Exif())[0x0112] = 6
        grainy.transpose(Image.Transpose.ROTATE_90).save(path, quality=92, exif=exif)

    return prepared("48-megapixels.jpg", write)


def _photo_ms(path: Path) -> float:
    began_s = time.process_time()
    with Image.open(path) as image:
        image.load()
    return 1000 * (time.process_time() - began_s)


def large(tuning: bool, rounds: int) -> list[Row]:
    """Decoding is to the decoder's own planes for a video, and to Pillow's pixels for a photo."""
    person, photo = (TUNING if tuning else REPORTED)[0], _phone_photo()
    long, short = moving(person, UHD, _LONG_S), moving(person, UHD, _SHORT_S)
    videos = [(*_each_ms([long], [short]), _frame_ms(long, id)) for _ in range(rounds)]
    photos = [(*_each_ms([photo] * _PHOTOS, [photo]), _photo_ms(photo)) for _ in range(rounds)]
    return [_over_decoding("4K video", videos), _over_decoding("48-megapixel photos", photos)]


def start_up() -> list[Row]:
    """By the clock. The targets are half of what the last release took."""
    from hemiface.face.grading.mosaic import POSES
    from tools.simulate import draw_patient, draw_scene, still

    def write(folder: Path) -> None:
        patient, scene = draw_patient(0, "test", grade=4), draw_scene(0, (1200, 1600), face_px=700)
        folder.mkdir(exist_ok=True)
        for pose in POSES:
            Image.fromarray(still(patient, pose, scene).picture[..., ::-1]).save(
                folder / f"{pose}.jpg"
            )

    def seconds(*arguments: str | Path) -> float:
        return median(timed(*arguments).wall_s for _ in range(_STARTS))

    nine = prepared("nine-poses", write)
    one_s, nine_s = seconds("measure", nine / "rest.jpg"), seconds("grade", nine)
    return [
        Row("`--help`", f"{seconds('--help'):.2f} s"),
        Row("`measure` on one 1200×1600 photo", f"{one_s:.2f} s", "0.6 s", met=one_s <= 0.6),
        Row("`grade` on nine", f"{nine_s:.2f} s", "0.7 s", met=nine_s <= 0.7),
    ]
