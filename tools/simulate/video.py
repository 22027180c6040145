"""Writes a simulated video and its truth."""

import csv
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import av
import msgspec

from hemiface.tracking.face import Picture
from hemiface.vocabulary import SIDES
from tools.simulate.events import true_events
from tools.simulate.patient import Patient
from tools.simulate.script import Script
from tools.simulate.truth import Truth

FORMAT_VERSION = 1
_MEASURES = ("brow_mm", "fissure_mm", "corner_mm", "corner_out_mm")
_ANGLES = ("yaw_deg", "pitch_deg", "roll_deg")


def write_video(path: Path, pictures: Iterable[Picture], fps: int = 30) -> None:
    """H.264, fine enough to keep the edges of the lids."""
    pictures = iter(pictures)
    first = next(pictures)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"crf": "22", "preset": "faster"})
        stream.height, stream.width = first.shape[:2]
        for picture in chain([first], pictures):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        container.mux(stream.encode())


def write_events(path: Path, patient: Patient, script: Script) -> None:
    """JSON: the patient, their grade and what happened. A size that does not apply is null."""
    content = {
        "version": FORMAT_VERSION,
        "side": patient.side,
        "kind": patient.kind,
        "grade": patient.grade,
        "regional_scores": patient.regional_scores,
        "duration_s": script.duration_s,
        "patient": patient,
        "events": true_events(patient, script),
    }
    path.write_bytes(msgspec.json.format(msgspec.json.encode(content, enc_hook=float)) + b"\n")


def write_millimetres(path: Path, truths: Iterable[Truth]) -> None:
    """CSV: a row for each frame."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        sided = [(side, name) for side in SIDES for name in _MEASURES]
        writer.writerow(["version", "t_s", *_ANGLES, *map("_".join, sided)])
        for truth in truths:
            values = [truth.t_s, *(getattr(truth.pose, name) for name in _ANGLES)]
            values += [getattr(truth.side(side), name) for side, name in sided]
            writer.writerow([FORMAT_VERSION, *(f"{value:.3f}" for value in values)])
