"""The same simulated patient, one grade better."""

from dataclasses import astuple, replace

import numpy as np

from tools.simulate import Function, Patient, Rest


def recovered(patient: Patient, share: float) -> Patient:
    """Part of the way to health: function returns, and droop, tightness and synkinesis fade."""
    left = 1 - share
    return replace(
        patient,
        function=Function(*(1 - (1 - each) * left for each in astuple(patient.function))),
        rest=Rest(*(each * left for each in astuple(patient.rest))),
        synkinesis=tuple(replace(s, size_mm=s.size_mm * left) for s in patient.synkinesis),
    )


def one_grade_better(patient: Patient, seed: int) -> Patient | None:
    """Drawn evenly from the stretch of recovery that has the next grade, so some changes are
    slight. None if recovery jumps over that grade."""
    path = [recovered(patient, share) for share in np.linspace(0, 1, 201).tolist()]
    better = [each for each in path if each.grade == patient.grade - 1]
    return better[np.random.default_rng([seed, 12]).integers(len(better))] if better else None
