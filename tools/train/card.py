"""Saving a trained classifier with its model card."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill

import numpy as np
import onnx
from numpy.typing import NDArray

from hemiface.face.grading.classifier import FORMAT
from hemiface.face.grading.conclusion import median_grade
from hemiface.vocabulary import ROMAN
from tools.train.agreement import Agreement, calibration_error
from tools.train.cases import Case


@dataclass(frozen=True)
class Trained:
    """`grades` and `probabilities` are those of the held-out cases."""

    model: onnx.ModelProto
    grades: NDArray[np.int_]
    probabilities: NDArray[np.float64]
    design: str
    split: str

    @property
    def agreement(self) -> Agreement:
        return Agreement.of(self.grades.tolist(), list(map(median_grade, self.probabilities)))


@dataclass(frozen=True)
class Origin:
    caveat: str  # shown beside every grade that the model gives
    data: str
    command: str


def save(trained: Trained, cases: Sequence[Case], origin: Origin, path: Path) -> Path:
    """Writes the model, and returns where its card is."""
    notes = {entry.key: entry.value for entry in trained.model.metadata_props}
    onnx.helper.set_model_props(trained.model, {**notes, "format": FORMAT, "caveat": origin.caveat})
    draft = path.with_suffix(".part")
    draft.write_bytes(trained.model.SerializeToString())
    draft.replace(path)
    card = path.with_suffix(".md")
    card.write_text(_card(trained, cases, origin, path.name), encoding="utf-8")
    return card


def _card(trained: Trained, cases: Sequence[Case], origin: Origin, name: str) -> str:
    agreement, counts = trained.agreement, Counter(case.grade for case in cases)
    per_grade = ", ".join(f"{numeral}: {counts[n]}" for n, numeral in enumerate(ROMAN, 1))
    absent = [numeral for n, numeral in enumerate(ROMAN, 1) if not counts[n]]
    error = calibration_error(trained.grades, trained.probabilities)
    confusion = [
        f"| **{numeral}** | " + " | ".join(map(str, row[:6])) + " |"
        for numeral, row in zip(ROMAN, agreement.confusion, strict=True)
    ]
    paragraphs = [
        f"# {name}",
        fill(f"Estimates a House-Brackmann grade. **{origin.caveat}**", 100),
        fill(trained.design, 100),
        "## Training data",
        fill(f"{origin.data} {len(cases)} examinations ({per_grade}).", 100),
        *([f"It has seen no case of grade {', '.join(absent)}."] if absent else []),
        fill(
            "Rare grades are oversampled until all weigh the same, so the probabilities do not "
            "reflect how common each grade is in a clinic.",
            100,
        ),
        f"```\n{origin.command}\n```",
        "## Held-out results",
        fill(f"Split: {trained.split}. The probabilities were calibrated on these cases.", 100),
        "| examinations | accuracy | within one grade | weighted kappa (quadratic) "
        "| calibration error |\n|---|---|---|---|---|\n"
        f"| {agreement.count} | {agreement.within(0):.1%} | {agreement.within(1):.1%} "
        f"| {agreement.kappa:.2f} | {error:.1%} |",
        "Confusion matrix, with a row for each true grade and a column for each estimate:",
        "\n".join(["| | " + " | ".join(ROMAN) + " |", "|---" * 7 + "|", *confusion]),
        "## Limits",
        fill(
            "It is for one-sided peripheral palsy, at full effort. Faces, cameras and clinics "
            "unlike its training data may be graded worse than these figures say.",
            100,
        ),
    ]
    return "\n\n".join(paragraphs) + "\n"
