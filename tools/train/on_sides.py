"""Our own network on the same mosaic. It reads each half of each pose against that half at rest,
and grades from how the two halves differ. It needs PyTorch.

A grade is one number for nine pictures, which is too little to learn a face from. So each half is
also taught the movements that were measured in it.
"""

import io
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, instance_norm, smooth_l1_loss, softplus

from hemiface.face.grading.mosaic import POSES, SHAPE, TILE_PX, mosaic
from hemiface.face.measures.values import Excursion
from hemiface.vocabulary import SIDES, other
from tools.train.card import Trained
from tools.train.cases import Case, folds, oversampling, sharpness
from tools.train.descent import Descent, half_precision
from tools.train.mosaics import varied

_MOVED = (
    "brow_mm", "eye_mm", "mouth_mm", "corner_up_mm", "upper_lip_mm", "lower_lip_mm", "cheek_mm"
)  # fmt: skip
_AT_REST = ("brow_mm", "fissure_mm", "corner_mm")
_OUTPUTS = len(_MOVED) + 1  # and the gap between the lids
_UNIT_MM = 4.0
_HALF = 48  # pixels wide at half size, and twice that high
_BATCH = 6


class SidesNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = ((3, 16, 2), (16, 32, 2), (32, 32, 1), (32, 48, 2), (48, 48, 1), (48, 48, 2))
        layers = [(nn.Conv2d(a, b, 3, stride, 1), nn.ReLU()) for a, b, stride in widths]
        self.convolve = nn.Sequential(*(layer for pair in layers for layer in pair))
        for convolution, _ in layers:
            nn.init.kaiming_normal_(convolution.weight)
        self.whole, self.measure = nn.Linear(48 * 6 * 3, 96), nn.Linear(96, _OUTPUTS)
        self.severity = nn.Sequential(
            nn.Linear(2 * len(POSES) * _OUTPUTS, 32), nn.Tanh(), nn.Linear(32, 1)
        )
        self.steps = nn.Parameter(torch.ones(5))

    def halves(self, mosaics: Tensor) -> Tensor:
        """What each half shows, shaped (mosaic, side, pose, output)."""
        side_px = TILE_PX // 2
        tiles = avg_pool2d(mosaics, 2).reshape(-1, side_px, len(POSES), side_px).transpose(1, 2)
        tiles = tiles[:, :, -2 * _HALF :]
        left, right = tiles[..., _HALF : 2 * _HALF], tiles[..., -2 * _HALF : -_HALF].flip(3)
        shown = torch.stack([left, right], dim=1).reshape(-1, len(POSES), 2 * _HALF, _HALF)
        shown = instance_norm(shown, eps=1e-4)
        rest = shown[:, :1].expand_as(shown)
        planes = torch.stack([shown, rest, 2 * (shown - rest)], dim=2)
        features = self.convolve(planes.reshape(-1, 3, 2 * _HALF, _HALF)).flatten(1)
        return (
            self.measure(self.whole(features).relu()).float().reshape(-1, 2, len(POSES), _OUTPUTS)
        )

    def logits(self, halves: Tensor) -> Tensor:
        """Of being worse than each of the first five grades, on the side that looks worse."""
        lead = halves - halves.flip(1)
        share = lead / (torch.maximum(halves.abs(), halves.flip(1).abs()) + 0.4)
        severity = 4 * self.severity(torch.cat([lead, 2 * share], dim=3).flatten(2)).amax(dim=1)
        return severity - 2 * (softplus(self.steps).cumsum(0) - 3)


class _Sharpened(nn.Module):
    def __init__(self, network: SidesNetwork, factor: float) -> None:
        super().__init__()
        self.network, self.factor = network, factor

    def forward(self, mosaics: Tensor) -> Tensor:
        return _probabilities(self.factor * self.network.logits(self.network.halves(mosaics)))


def _probabilities(logits: Tensor) -> Tensor:
    worse = logits.sigmoid()
    return torch.cat([1 - worse[:, :1], worse[:, :-1] - worse[:, 1:], worse[:, -1:]], dim=1).relu()


def _lessons(case: Case) -> NDArray[np.float32]:
    """What `SidesNetwork.halves` should give: NaN where that was not measured."""
    shown = case.truth or case.performance
    lessons = np.full((2, len(POSES), _OUTPUTS), np.nan, np.float32)
    for number, side in enumerate(SIDES):
        own, twin = shown.rest.side(side), shown.rest.side(other(side))
        lessons[number, 0, :3] = [(getattr(own, f) - getattr(twin, f)) / 2 for f in _AT_REST]
        for place, pose in enumerate(POSES):
            if peak := shown.peaks.get(pose):
                moved: Excursion = peak.side(side)
                lessons[number, place] = (
                    *(getattr(moved, f) for f in _MOVED),
                    peak.fissure_mm[number],
                )
    return lessons / _UNIT_MM


def _loss(network: SidesNetwork, batch: Sequence[Case], rng: np.random.Generator) -> Tensor:
    mosaics = torch.from_numpy(np.stack([varied(case, rng, 0.4, False) for case in batch])) / 255
    with half_precision():
        halves = network.halves(mosaics)
    lessons = torch.from_numpy(np.stack([_lessons(case) for case in batch]))
    miss = (halves - lessons).nan_to_num()
    # A picture does not say how large its face is, so the sides' difference counts for more.
    misses = torch.cat([miss, 2 * (miss[:, :1] - miss[:, 1:])], dim=1)
    worse = torch.tensor([[case.grade] for case in batch]) > torch.arange(1, 6)
    # The noise stands for faces that have not been learnt by heart.
    logits = network.logits(halves.detach() + 0.06 * torch.randn_like(halves))
    graded = nn.functional.binary_cross_entropy_with_logits(logits, worse.float())
    return 10 * smooth_l1_loss(misses, torch.zeros_like(misses), beta=0.1) + graded


def train(cases: Sequence[Case], seed: int, epochs: int) -> Trained:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    held_out = folds(cases, 5, seed) == 0
    learning, held = ([c for c, h in zip(cases, held_out, strict=True) if h == s] for s in (0, 1))
    chances, steps = oversampling(learning) / len(learning), epochs * -(-len(learning) // _BATCH)
    network = SidesNetwork()
    network.to(memory_format=torch.channels_last)
    kernels = [p for p in network.parameters() if p.ndim == 4]
    descent = Descent(network, [*kernels, network.whole.weight], steps)
    for _ in range(steps):
        batch = [learning[n] for n in rng.choice(len(learning), _BATCH, p=chances)]
        descent.step(_loss(network, batch, rng))

    with torch.no_grad():
        mosaics = (torch.from_numpy(mosaic(case.tiles)[None]) for case in held)
        logits = torch.cat([network.logits(network.halves(each)) for each in mosaics])
    grades = np.array([case.grade for case in held])
    factor = sharpness(lambda f: _probabilities(f * logits).numpy(), grades)
    torch.onnx.export(
        _Sharpened(network, factor).eval(),
        (torch.zeros(1, 1, *SHAPE),),
        exported := io.BytesIO(),
        input_names=["mosaic"],
        output_names=["scores"],
        opset_version=17,
        dynamo=False,
    )
    return Trained(
        onnx.load_model_from_string(exported.getvalue()),
        grades,
        _probabilities(factor * logits).numpy().astype(float),
        design="Our own network on the 200×1800 mosaic of nine grey photos. Six convolutions read "
        "each half of each pose beside that half at rest, and are taught its movements in "
        "millimetres. One layer turns the halves' differences into a severity, which five "
        f"thresholds cut into the six grades. It was trained for {epochs} epochs.",
        split="four fifths of the patients to learn from and one fifth held out",
    )
