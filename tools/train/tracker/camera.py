"""Many cameras and rooms, most of them poor, through which tiles are seen as patches."""

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, interpolate

from hemiface.tracking.patches import EYE, HEAD, MOUTH, Patch
from tools.train.tracker.tile import FRAMES

# How far off a patch may be placed: in millimetres, and in radians.
_MISSES = {EYE: (2.2, 0.08), MOUTH: (3.0, 0.13), HEAD: (6.0, 0.1)}


class _Dice:
    """Random numbers, one set for each picture of a batch."""

    def __init__(self, like: Tensor) -> None:
        self._count, self._device = len(like), like.device

    def normal(self, spread: float, *shape: int) -> Tensor:
        return spread * torch.randn(self._count, *shape, device=self._device)

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(self._count, *shape, device=self._device)

    def sometimes(self, chance: float, then: Tensor | float, otherwise: Tensor | float) -> Tensor:
        return torch.where(self.uniform(0, 1, 1, 1, 1) < chance, then, otherwise)


def place(patch: Patch, points: Tensor, yaw_deg: Tensor) -> tuple[Tensor, Tensor]:
    """The axes and the shift that take each tile to its patch, a little off as in use."""
    dice, (miss_mm, turn), px_per_mm = _Dice(points), _MISSES[patch], FRAMES[patch][2]
    anchors = points[:, [patch.names.index(name) for name in patch.anchors]].mean(dim=1)
    if patch.central:
        anchors = torch.tensor(FRAMES[patch][1], device=points.device).expand_as(anchors).float()
    wide = dice.sometimes(0.15, 2.0, 0.8)[:, 0, 0]
    angle = dice.normal(turn) * wide[:, 0]
    axes = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 2, 2)
    # A head's proportions tell its pose, so they are left almost alone.
    stretch = dice.normal(0.012 if patch is HEAD else 0.045, 1, 2)
    axes = axes * (dice.normal(0.07, 1, 1) * wide[..., None] + stretch).exp()
    if patch is HEAD:
        # In use its size comes from the last estimate of the yaw, so it must not tell the yaw.
        axes = axes / yaw_deg.deg2rad().cos().view(-1, 1, 1) ** dice.uniform(-0.2, 1, 1, 1)
    axes = axes / (patch.mm_per_px * px_per_mm)
    at = torch.tensor(patch.anchor_px, device=points.device)
    at = at + dice.normal(miss_mm / patch.mm_per_px, 2) * wide
    return axes, at - (axes @ anchors[..., None])[..., 0]


def inverse(axes: Tensor) -> Tensor:
    a, b, c, d = axes.flatten(1).unbind(1)
    return (torch.stack([d, -b, -c, a], 1) / (a * d - b * c)[:, None]).view(-1, 2, 2)


def view(patch: Patch, tiles: Tensor, axes: Tensor, shift: Tensor) -> Tensor:
    """From tiles shaped (tile, row, column, channel) to patches with their channels first."""
    x, y = (torch.arange(side, device=tiles.device) + 0.5 for side in patch.size_px)
    pixels = torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=2).view(1, -1, 2)
    places = (pixels - shift[:, None]) @ inverse(axes).transpose(1, 2)
    places = 2 * places / torch.tensor(tiles.shape[2:0:-1], device=tiles.device) - 1
    planes, grid = tiles.permute(0, 3, 1, 2).float(), places.view(-1, len(y), len(x), 2)
    return grid_sample(planes, grid, padding_mode="border", align_corners=False)


def photograph(views: Tensor, mm_per_px: float) -> tuple[Tensor, Tensor]:
    """The views in other light and colour, blurred and noisy, and each one's blur in mm."""
    dice, size, one = _Dice(views), views.shape[2:], (1, 1, 1)
    blur_mm = dice.sometimes(0.05, dice.uniform(1.5, 5.5, *one), dice.uniform(-1.4, 1.3, *one))
    sharpens, streak = blur_mm < -1, dice.normal(0.15, *one).exp()
    sigma = torch.where(sharpens, 1.0, blur_mm.clamp(min=0.05) / mm_per_px)
    soft = _blurring(sigma * streak, size[0]) @ views @ _blurring(sigma / streak, size[1]).mT
    views = torch.where(sharpens, 1.7 * views - 0.7 * soft, soft)

    grey = 0.11 * views[:, :1] + 0.59 * views[:, 1:2] + 0.3 * views[:, 2:]
    views = grey + (views - grey) * dice.sometimes(0.1, 0.0, dice.uniform(0.5, 1.4, *one))
    views = (views * dice.normal(0.06, 3, 1, 1).exp() / 255).clamp(min=1e-3)
    views = views ** (0.03 + dice.normal(0.22, *one)).exp()

    def clouds(cells: int) -> Tensor:
        coarse = interpolate(dice.normal(1, 1, cells, cells), (12, 12), mode="bicubic")
        return interpolate(coarse, size, mode="bilinear")

    edge = (clouds(3) * dice.uniform(2, 12, *one)).tanh() * dice.uniform(0.1, 0.45, *one)
    light = clouds(4) * dice.uniform(0, 0.22, *one) + dice.sometimes(0.18, edge, 0.0)
    views = views * (light * (1 + dice.normal(0.12, 3, 1, 1))).exp()

    # The mean of the brightest colour. A few patches are nearly black, and a few are clipped.
    exposure = dice.uniform(20, 110, *one) + dice.uniform(15, 105, *one)
    exposure = dice.sometimes(0.04, dice.uniform(8, 35, *one), exposure)
    exposure = dice.sometimes(0.04, dice.uniform(215, 280, *one), exposure)
    # A black cover is not exposed as if it were skin.
    level = views.mean((2, 3), keepdim=True).amax(1, keepdim=True).clamp(min=0.12)
    views = exposure * (views / level + dice.uniform(0, 1, *one) ** 3 * 0.15)

    coarse = interpolate(dice.normal(1.3, 3, size[0] // 2, size[1] // 2), size, mode="bilinear")
    grain = dice.sometimes(0.4, coarse, dice.normal(1, 3, *size))
    grain = dice.sometimes(0.5, grain[:, :1], grain)
    noise = dice.uniform(0, 1, *one) ** 3 * 8 * (exposure / 160).sqrt()
    return (views + noise * grain).clamp(0, 255).round(), blur_mm.flatten()


def _blurring(sigma_px: Tensor, length: int) -> Tensor:
    at = torch.arange(length, device=sigma_px.device)
    return (-0.5 * ((at[:, None] - at) / sigma_px) ** 2).softmax(dim=-1)
