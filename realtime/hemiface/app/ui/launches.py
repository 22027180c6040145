"""The command behind each button. A code or a path can start with a dash, hence `=` and `--`."""

from pathlib import Path

from hemiface.app.ui.running_commands import Launch
from hemiface.app.ui.source import ChosenSource
from hemiface.store.patients import Patient

WARD = Launch("Ward", ["view"])


def live(use: str, patient: Patient, source: ChosenSource, mirrored: bool, *more: str) -> Launch:
    command = "exam" if use == "Examine" else use.lower()
    # A watch on a recording loops until it is closed, as one on a camera would go on.
    again = ["--loop"] * (source.camera is None and command in ("monitor", "bedside"))
    options = [*_about(patient, mirrored), *again, *more]
    arguments = [command, *options, "--", source.argument]
    return Launch(use, arguments, patient, source.argument)


def programme(patient: Patient, source: ChosenSource | None, mirrored: bool) -> Launch:
    """It takes the source too, for trial movements. With none, the form offers no trial."""
    held = source.argument if source else ""
    arguments = ["programme", *_about(patient, mirrored), f"--source={held}"]
    return Launch("Programme", arguments, patient, held)


def trend(patient: Patient) -> Launch:
    return Launch("Practice trend", ["progress", f"--patient={patient.code}"], patient)


def review(folder: Path, patient: Patient | None) -> Launch:
    return Launch("Review", ["review", "--", str(folder)], patient)


def result(folder: Path, patient: Patient) -> Launch:
    return Launch("Result", ["grade", "--window", "--", str(folder)], patient)


def _about(patient: Patient, mirrored: bool) -> list[str]:
    side = [f"--affected={patient.affected}"] if patient.affected else []
    return [f"--patient={patient.code}", *side, *["--mirrored"] * mirrored]
