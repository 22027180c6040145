"""The refiner's two networks. Only plain convolutions and ReLU, which run fastest on a CPU."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu

from hemiface.tracking.patches import EYE, MOUTH, Patch

_CELL_PX = 4


def _conv(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    padding = (size - stride + 1) // 2
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class PatchNetwork(nn.Module):
    """Each cell of a grid votes for where each point is, and the votes are averaged."""

    cells: Tensor

    def __init__(self, patch: Patch) -> None:
        super().__init__()
        self.count = len(patch.names)
        self.stem = _conv(3, 16, 4, 2)
        self.to_fine, self.fine = _conv(16, 32, 3, 2), _conv(32, 32)
        self.to_middle, self.middle = _conv(32, 64, 3, 2), _conv(64, 64)
        self.to_coarse, self.coarse = _conv(64, 96, 3, 2), _conv(96, 96)
        self.from_coarse, self.merge_middle = _conv(96, 64, 1), _conv(64, 32)
        self.merge_fine = _conv(32, 48 if patch is EYE else 16)
        self.votes = nn.Conv2d(48 if patch is EYE else 16, 3 * self.count, 1)
        nn.init.normal_(self.votes.weight, std=0.01)
        width, height = patch.size_px
        self.flags = nn.Sequential(
            nn.Flatten(),
            nn.Linear(96 * (width // 16) * (height // 16), 32),
            nn.ReLU(),
            nn.Linear(32, 3 if patch is EYE else 2),
        )
        y, x = torch.meshgrid(
            torch.arange(height // _CELL_PX), torch.arange(width // _CELL_PX), indexing="ij"
        )
        self.register_buffer("cells", (torch.stack([x, y]).flatten(1) + 0.5) * _CELL_PX)

    def features(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        # Exposure and the skin's darkness cancel. The floor keeps a blank patch from being noise.
        pixels = pixels - pixels.mean((1, 2, 3), keepdim=True)
        pixels = pixels / (pixels.abs().mean((1, 2, 3), keepdim=True) + 2)
        fine = relu(self.to_fine(relu(self.stem(pixels))))
        fine = relu(self.fine(fine) + fine)
        middle = relu(self.to_middle(fine))
        middle = relu(self.middle(middle) + middle)
        coarse = relu(self.to_coarse(middle))
        coarse = relu(self.coarse(coarse) + coarse)
        middle = relu(middle + interpolate(self.from_coarse(coarse), scale_factor=2.0))
        fine = relu(fine + interpolate(self.merge_middle(middle), scale_factor=2.0))
        return self.votes(relu(self.merge_fine(fine))), self.flags(coarse)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Points in the patch's pixels, the flags' logits, and each cell's share of the vote."""
        votes, flags = self.features(pixels)
        votes = votes.float().reshape(-1, self.count, 3, self.cells.shape[1])
        say, offsets = votes.split([1, 2], dim=2)
        shares = say.softmax(dim=3)
        return (shares * (self.cells + _CELL_PX * offsets)).sum(dim=3), flags.float(), shares


class Refiner(nn.Module):
    """Both networks, on sheets of 8-bit pixels. Flags: brow, eye, blur, then mouth, blur."""

    def __init__(self, eye: PatchNetwork, mouth: PatchNetwork) -> None:
        super().__init__()
        self.eye, self.mouth = eye, mouth

    def forward(self, sheets: Tensor) -> tuple[Tensor, Tensor]:
        planes = sheets.permute(0, 3, 1, 2).float()
        upper, lower = planes.split([EYE.size_px[1], MOUTH.size_px[1]], dim=2)
        eye, mouth = self.eye(upper), self.mouth(lower)
        return torch.cat([eye[0], mouth[0]], 1), torch.cat([eye[1], mouth[1]], 1).sigmoid()
