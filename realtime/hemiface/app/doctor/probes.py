"""The checks that need no display. Each loads only its own libraries."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from statistics import median

from hemiface.app.doctor.checkup import DoctorCheck
from hemiface.errors import HemifaceError
from hemiface.live.capture.clock import GOOD_FPS, LEAST_FPS
from hemiface.live.capture.devices import Device, list_cameras

_SETTLE_S, _WATCH_S = 1.0, 2.0  # a camera takes a moment to find its exposure
_DARK = 40  # of 255, over the whole picture
_WARM_FRAMES, _TIMED_FRAMES = 10, 60
_TOO_SLOW = "Frames will be skipped. Close other programs, and plug a laptop in."
_GET_CUDA = "Run `make cuda` in the checkout, or install Hemiface with its extra: hemiface[cuda]."


def cameras() -> Iterator[DoctorCheck]:
    found = list_cameras()
    yield from map(_camera, found)
    if not found:
        fix = "Plug one in, and allow its use. The demo, videos and photos need none."
        yield DoctorCheck("camera", "problem", "No camera was found.", fix)


def _camera(device: Device) -> DoctorCheck:
    from hemiface.live.capture.camera import Camera
    from hemiface.store.preferences import load_preferences

    times_s = []
    try:
        mirrored = load_preferences().mirrors.get(device.identity)
        with closing(Camera(device.number)) as camera:
            for picture, t_s in camera:
                if t_s >= _SETTLE_S:
                    times_s.append(t_s)
                    (height, width), light = picture.shape[:2], picture[::8, ::8].mean()
                if t_s >= _SETTLE_S + _WATCH_S and len(times_s) > 1:
                    break
    except HemifaceError as error:
        cause, _, remedy = str(error).rpartition(": ")
        return DoctorCheck(
            "camera", "problem", f"{device.name}: {cause}.", remedy[:1].upper() + remedy[1:]
        )
    fps = (len(times_s) - 1) / (times_s[-1] - times_s[0])
    fixes = {
        "The picture is dark: uncover the lens, or add light.": light < _DARK,
        "Add light, for cameras slow down in the dark, and plug it in without a hub.": (
            fps < GOOD_FPS
        ),
        "Check its left and right on the Camera page.": mirrored is None,
    }
    fix = " ".join(words for words, needed in fixes.items() if needed)
    mirror = {None: "", True: " It mirrors, which is undone.", False: " It does not mirror."}
    return DoctorCheck(
        "camera",
        "problem" if fps < LEAST_FPS else "note" if fix else "ok",
        f"{device.name} (number {device.number}) gives {width}×{height} at {fps:.0f} frames a "
        f"second.{mirror[mirrored]}",
        fix,
        {
            "name": device.name,
            "number": device.number,
            "width_px": width,
            "height_px": height,
            "fps": round(fps, 1),
            "mirrored": mirrored,
        },
    )


def sound() -> Iterator[DoctorCheck]:
    from hemiface.live.sound.speaker import Speaker

    with Speaker() as speaker:
        if problem := speaker.problem:
            cause, _, remedy = problem.partition("; ")
            found = f"{cause}: advisories and prompts are only shown."
            yield DoctorCheck("sound", "problem", found, remedy[:1].upper() + remedy[1:])
            return
        speaker.chime("notice")
        time.sleep(0.8)
    yield DoctorCheck(
        "sound", "ok", "A chime was played.", "If you did not hear it, turn up the volume."
    )


def analysis() -> Iterator[DoctorCheck]:
    from hemiface.assets import DEMO_CLIP
    from hemiface.face.analysis.core import Core
    from hemiface.live.capture.video import Video

    core, costs_s = Core(), []
    yield _cuda(core.device)
    with closing(Video.from_file(DEMO_CLIP)) as clip:
        for picture, t_s in islice(clip, _WARM_FRAMES + _TIMED_FRAMES):
            began_s = time.perf_counter()
            face, _ = core.process(picture, t_s)
            costs_s.append(time.perf_counter() - began_s)
    if face is None:
        found = "No face was found in the demo, so the models are damaged."
        yield DoctorCheck("speed", "problem", found, "Install Hemiface again.")
        return
    fps = (len(costs_s) - _WARM_FRAMES) / sum(costs_s[_WARM_FRAMES:])
    yield DoctorCheck(
        "speed",
        "ok" if fps >= GOOD_FPS else "note" if fps >= LEAST_FPS else "problem",
        f"The demo is analysed at {fps:.0f} frames a second.",
        _TOO_SLOW if fps < GOOD_FPS else "",
        {"fps": round(fps, 1), "median_ms": round(1000 * median(costs_s), 1)},
    )


def _cuda(device: str) -> DoctorCheck:
    from hemiface.tracking import nvidia
    from hemiface.tracking.runtime import has_gpu_build

    gpu = nvidia.find_gpu()
    figures: dict[str, float | str | bool | None] = {"device": device}
    if device == "cuda":
        return DoctorCheck("cuda", "ok", "The analysis runs on the GPU.", "", figures)
    if gpu is None:
        cause = "There is no NVIDIA driver"
        fix = "None is needed. To use an NVIDIA GPU, install its driver, and check again."
    elif gpu.too_old:
        cause = f"The {gpu.name} is older than NVIDIA's Turing cards (GTX 16 and RTX 20)"
        fix = "No GPU is needed, and no driver would make this one usable."
    elif gpu.driver_too_old:
        version = ".".join(map(str, gpu.driver_cuda))
        cause = f"NVIDIA's driver is too old (it offers CUDA {version})"
        fix = f"Install driver {nvidia.LEAST_DRIVER} or later."
    elif gpu.capability is None:
        cause = "NVIDIA's driver finds no GPU that works"
        fix = "Restart the computer if the driver was just updated."
    elif not has_gpu_build():
        cause, fix = "The libraries for the GPU are not installed", _GET_CUDA
    else:
        cause = f"CUDA did not load on the {gpu.name}, or did not give the processor's results"
        fix = _GET_CUDA
    return DoctorCheck(
        "cuda", "note", f"{cause}, so the analysis runs on the processor.", fix, figures
    )
