"""The time to grade nine photos, with everything loaded."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2

from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.face.grading.classifier import OUR_MODELS, MosaicModel, default_model, open_classifier
from hemiface.face.grading.mosaic import POSES
from tools.bench.table import Row
from tools.simulate import draw_patient, draw_scene, still

_PHOTO_PX = (1200, 1600)
_PUBLISHED_MS = 112


def _median_ms(work: Callable[[], object], repeats: int) -> float:
    work()
    times_s = []
    for _ in range(repeats):
        start_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start_s)
    return 1000 * median(times_s)


def run() -> list[Row]:
    patient, scene = draw_patient(0, "test", grade=4), draw_scene(0, _PHOTO_PX, face_px=700)
    network = open_classifier(OUR_MODELS["mosaic"])
    assert isinstance(network, MosaicModel)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for pose in POSES:
            cv2.imwrite(str(folder / f"{pose}.jpg"), still(patient, pose, scene).picture)
        on_measures, on_mosaic = ExaminationReader(), ExaminationReader(model=OUR_MODELS["mosaic"])
        read = on_mosaic.read(folder)
        measures_ms = _median_ms(lambda: on_measures.read(folder), 7)
        mosaic_ms = _median_ms(lambda: on_mosaic.read(folder), 7)
    performance = read.examination.performance
    alone_ms = _median_ms(lambda: network(read.tiles), 50)
    ordinal_ms = _median_ms(lambda: default_model()(performance, "left"), 200)
    photos = f"Nine {_PHOTO_PX[0]}×{_PHOTO_PX[1]} JPEGs, from files to grade"
    return [
        Row(f"{photos}: on measures", f"{measures_ms:.0f} ms"),
        Row(f"{photos}: the mosaic network", f"{mosaic_ms:.0f} ms"),
        Row(
            "The mosaic network alone", f"{alone_ms:.1f} ms", aim=f"{_PUBLISHED_MS} ms as published"
        ),
        Row("The model on measures alone", f"{ordinal_ms:.2f} ms"),
    ]
