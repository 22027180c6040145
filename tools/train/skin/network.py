"""The skin's network. models/skin.md describes its input and outputs."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, pad

from hemiface.tracking.face import MAP_SHAPE, MAP_STEP_MM
from hemiface.tracking.patches import HALF_FACE
from tools.train.tracker.network import convolution

_GRID = tuple(side // MAP_STEP_MM for side in HALF_FACE.size_px[::-1])
_CELLS, _WIDTH, _SPOTS = _GRID[0] * _GRID[1], 48, 3


class SkinNetwork(nn.Module):
    """A network in which each cell says how it has moved. The cheek, the chin and the brow are
    weighted means of the cells."""

    error_gain: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.to_fine = convolution(4, 16, 4, 2), convolution(16, 32, 3, 2)
        self.to_cells, self.cells = convolution(32, _WIDTH, 3, 2), convolution(_WIDTH, _WIDTH)
        self.to_coarse, self.coarse = convolution(_WIDTH, 64, 3, 2), convolution(64, 64)
        self.whole, self.from_whole = nn.Linear(16 * _CELLS, 48), nn.Linear(48, 64)
        self.whole_norm = nn.BatchNorm1d(48)
        self.from_coarse, self.merge = convolution(64, _WIDTH, 1), convolution(_WIDTH, _WIDTH)
        self.place = nn.Parameter(torch.zeros(1, _WIDTH, *_GRID))
        self.moves, self.votes = nn.Conv2d(_WIDTH, 2, 1), nn.Conv2d(_WIDTH, 4 * _SPOTS, 1)
        near = torch.zeros(_SPOTS, *_GRID)
        near[0, 10:14, 3:7] = near[1, 18:21, 0:3] = near[2, 3:7, 3:7] = 4
        self.near = nn.Parameter(near.reshape(_SPOTS, 1, _CELLS))
        self.register_buffer("error_gain", torch.ones(_SPOTS, 1))

    def read(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Each spot's movement and the log of its mean error, and each cell's movement."""
        with torch.autocast(pairs.device.type, enabled=False):
            # Logarithms take out the exposure and the skin's darkness.
            shade = (pairs.float() + 12).log()
            shade = shade - shade.mean((2, 3), keepdim=True)
            rest, now = shade.split(1, dim=1)
            change = 12 * (now - rest)
            # A change times a slope is what optical flow is made from, and is slow to be learnt.
            both = pad(rest + now, (1, 1, 1, 1), "replicate")
            across = both[..., 1:-1, 2:] - both[..., 1:-1, :-2]
            down = both[..., 2:, 1:-1] - both[..., :-2, 1:-1]
            flows = [(12 * change * slope).clamp(-2, 2) for slope in (across, down)]
            planes = torch.cat([3 * rest, change.clamp(-4, 4), *flows], dim=1)
            planes = planes.contiguous(memory_format=torch.channels_last)
        fine = self.to_fine(self.stem(planes).relu()).relu()
        cells = (self.to_cells(fine) + self.place).relu()
        cells = (self.cells(cells) + cells).relu()
        coarse = self.to_coarse(cells).relu()
        whole = self.from_whole(self.whole_norm(self.whole(coarse.flatten(1))).relu())
        coarse = (self.coarse(coarse) + coarse + whole[..., None, None]).relu()
        cells = (cells + interpolate(self.from_coarse(coarse), scale_factor=2.0)).relu()
        cells = (self.merge(cells) + cells).relu().float()
        with torch.autocast(pairs.device.type, enabled=False):
            say, votes = self.votes(cells).reshape(-1, _SPOTS, 4, _CELLS).split([1, 3], dim=2)
            return ((say + self.near).softmax(dim=3) * votes).sum(dim=3), self.moves(cells)

    def forward(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        spots, cells = self.read(pairs)
        moved, log_error = spots.split([2, 1], dim=2)
        spots = torch.cat([moved, self.error_gain * log_error.exp()], dim=2)
        return spots, (cells * cells).sum(dim=1).sqrt()[:, -MAP_SHAPE[1] :]

    def export(self, path: Path) -> None:
        names = ["pairs", "spots", "moved"]
        torch.onnx.export(
            self.eval(),
            (torch.zeros(2, 2, *HALF_FACE.size_px[::-1], dtype=torch.uint8),),
            path,
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes={name: {0: "batch"} for name in names},
            opset_version=17,
            dynamo=False,
        )
