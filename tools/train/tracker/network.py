"""The tracker's three networks. Only plain convolutions and ReLU, which run fastest on a CPU."""

from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from hemiface.tracking.patches import EYE, HEAD, MOUTH, SHEET, SHEET_SHAPE, Patch

# Channels at a quarter, an eighth and a sixteenth of the patch's size, and of the cells that vote.
_WIDTHS = {EYE: (32, 80, 128, 48), MOUTH: (32, 64, 128, 48), HEAD: (32, 64, 96, 64)}
_HIDDEN, _WHOLE = 32, 64
POSE_UNIT_DEG = 15.0


class Outputs(NamedTuple):
    points: Tensor  # in the patch's pixels
    doubts: Tensor  # for each point, the log of its mean error in height, and a logit for covered
    whole: Tensor  # a logit for blur; for the head, its yaw and pitch in `POSE_UNIT_DEG`
    shares: Tensor  # each cell's share of each point's vote
    features: Tensor  # (batch, cell, channel)


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class PatchNetwork(nn.Module):
    """A network in which each cell of a grid votes for where each point is.

    A point's error, and whether it is covered, are read from the cells that voted for it, from how
    far their votes disagree, and from the patch as a whole.
    """

    cells: Tensor

    def __init__(self, patch: Patch) -> None:
        super().__init__()
        fine, middle, coarse, self.channels = _WIDTHS[patch]
        self.count, self.cell_px = len(patch.names), 8 if patch is HEAD else 4
        self.stem, self.to_fine = convolution(3, 16, 4, 2), convolution(16, fine, 3, 2)
        self.to_middle, self.middle = convolution(fine, middle, 3, 2), convolution(middle, middle)
        self.to_coarse, self.coarse = convolution(middle, coarse, 3, 2), convolution(coarse, coarse)
        self.from_coarse = convolution(coarse, middle, 1)
        self.merge_middle = convolution(middle, self.channels if patch is HEAD else fine)
        if patch is not HEAD:
            self.fine, self.merge_fine = convolution(fine, fine), convolution(fine, self.channels)
        self.votes = nn.Conv2d(self.channels, 3 * self.count, 1)
        nn.init.normal_(self.votes.weight, std=0.01)
        width, height = patch.size_px
        self.whole = nn.Sequential(
            nn.Conv2d(coarse, _WHOLE, (height // 16, width // 16), bias=False),
            nn.BatchNorm2d(_WHOLE),
        )
        self.from_whole = nn.Linear(_WHOLE, self.count * _HIDDEN)
        self.from_voters = nn.Linear(self.channels + 1, _HIDDEN)
        self.doubts, self.of_whole = nn.Linear(_HIDDEN, 2), nn.Linear(_WHOLE, 1 + (patch is HEAD))
        # Only training asks which cells are covered. It teaches far more than the points alone do.
        self.covered_cells = nn.Linear(self.channels, 1)
        self._cell_count = width * height // self.cell_px**2
        y, x = torch.meshgrid(
            torch.arange(height // self.cell_px), torch.arange(width // self.cell_px), indexing="ij"
        )
        self.register_buffer("cells", (torch.stack([x, y]).flatten(1) + 0.5) * self.cell_px)

    def _convolve(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        # Exposure and the skin's darkness cancel. The floor keeps a blank patch from being noise.
        pixels = pixels - pixels.mean((1, 2, 3), keepdim=True)
        pixels = pixels / (pixels.abs().mean((1, 2, 3), keepdim=True) + 2)
        fine = self.to_fine(self.stem(pixels).relu()).relu()
        if self.cell_px == 4:
            fine = (self.fine(fine) + fine).relu()
        middle = self.to_middle(fine).relu()
        middle = (self.middle(middle) + middle).relu()
        coarse = self.to_coarse(middle).relu()
        coarse = (self.coarse(coarse) + coarse).relu()
        middle = (middle + interpolate(self.from_coarse(coarse), scale_factor=2.0)).relu()
        voters = self.merge_middle(middle)
        if self.cell_px == 4:
            voters = self.merge_fine((fine + interpolate(voters, scale_factor=2.0)).relu())
        return voters.relu(), self.whole(coarse).relu()

    def forward(self, pixels: Tensor) -> Outputs:
        voters, whole = self._convolve(pixels)
        with torch.autocast(pixels.device.type, enabled=False):
            voters, whole, cell_count = voters.float(), whole.float().flatten(1), self._cell_count
            votes = self.votes(voters).contiguous().reshape(-1, self.count, 3, cell_count)
            features = voters.permute(0, 2, 3, 1).reshape(-1, cell_count, self.channels)
            say, offsets = votes.split([1, 2], dim=2)
            shares, places = say.softmax(dim=3), self.cells + self.cell_px * offsets
            # Sums, since ONNX Runtime is slow at so many small products of matrices.
            points = (places * shares).sum(dim=3, keepdim=True)
            apart = (places - points).detach()
            spread = (apart * apart * shares.detach()).flatten(2).sum(dim=2, keepdim=True)
            voted = shares.detach().reshape(-1, self.count, cell_count) @ features
            hidden = self.from_voters(torch.cat([voted, (spread + 0.1).log()], dim=2))
            hidden = hidden + self.from_whole(whole).reshape(-1, self.count, _HIDDEN)
            doubts, said = self.doubts(hidden.relu()), self.of_whole(whole)
        return Outputs(points.reshape(-1, self.count, 2), doubts, said, shares, features)


class TrackerNetwork(nn.Module):
    """All three networks, on sheets of 8-bit pixels. models/tracker.md describes the outputs."""

    error_gains: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.eye, self.mouth, self.head = (PatchNetwork(patch) for patch in SHEET)
        count = sum(len(patch.names) for patch in SHEET)
        self.register_buffer("error_gains", torch.ones(count, 1))

    def forward(self, sheets: Tensor) -> tuple[Tensor, Tensor]:
        planes = sheets.permute(0, 3, 1, 2).float().split([p.size_px[1] for p in SHEET], dim=2)
        eye, mouth, head = self.eye(planes[0]), self.mouth(planes[1]), self.head(planes[2])
        points = torch.cat([eye.points, mouth.points, head.points], dim=1)
        log_errors, covered = torch.cat([eye.doubts, mouth.doubts, head.doubts], dim=1).split(1, 2)
        errors = self.error_gains * log_errors.exp()
        blurred = torch.cat([eye.whole, mouth.whole], dim=1).sigmoid()
        return (
            torch.cat([points, errors, covered.sigmoid()], dim=2),
            torch.cat([blurred, POSE_UNIT_DEG * head.whole], dim=1),
        )

    def export(self, path: Path) -> None:
        names = ["sheets", "points", "whole"]
        torch.onnx.export(
            self.eval(),
            (torch.zeros(2, *SHEET_SHAPE, dtype=torch.uint8),),
            path,
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes={name: {0: "batch"} for name in names},
            opset_version=17,
            dynamo=False,
        )
