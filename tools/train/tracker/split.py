"""Which sitters of the training split are learnt from, and which calibrate the errors."""

from tools.simulate import heads


def calibration_sitters() -> tuple[str, ...]:
    return heads("train", "draped")[4::8]


def learning_sitters() -> tuple[str, ...]:
    return tuple(name for name in heads("train", "draped") if name not in calibration_sitters())
