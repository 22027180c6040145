"""The losses by which one patch's network learns."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits

from hemiface.tracking.patches import EYE, HEAD, MOUTH, Patch
from tools.train.descent import half_precision
from tools.train.tracker import camera
from tools.train.tracker.network import POSE_UNIT_DEG, Outputs, PatchNetwork
from tools.train.tracker.tile import FRAMES, INNER, IRIS, LIPS, LOWER, OUTER, UPPER

_NARROW_MM = 3.5
# Spreads of blur that still leave a lid's margin to be found, and that surely do not.
_SHARP_MM, _BLURRED_MM = 1.9, 2.8


def loss(network: PatchNetwork, patch: Patch, pairs: list[Tensor]) -> dict[str, Tensor]:
    """The parts of the loss on a batch, which has the fields of a `samples.Sample`."""
    tiles, points, weights, covered, pose_deg, sharp, real = (each.flatten(0, 1) for each in pairs)
    with torch.no_grad():
        axes, shift = camera.place(patch, points, pose_deg[:, 0])
        views = camera.view(patch, tiles, axes, shift)
        pixels, blur_mm = camera.photograph(views[:, :3], patch.mm_per_px)
        truth = points @ axes.mT + shift[:, None]
        weights = weights * torch.where(blur_mm > _SHARP_MM, 0.3, 1.0)[:, None]
    with half_precision(pixels.device.type):
        outputs = network(pixels.contiguous(memory_format=torch.channels_last))
    miss = outputs.points - truth
    miss_mm = miss @ camera.inverse(axes).mT / FRAMES[patch][2]

    # Along a lid or a lip there is little to tell one place from the next, and height is measured.
    axis_weights = torch.tensor([0.4, 1.2], device=miss.device).repeat(len(patch.names), 1)
    axis_weights[{EYE: [INNER, OUTER], MOUTH: [0], HEAD: slice(None)}[patch], 0] = 1.0
    axis_weights[{EYE: [2, 3, INNER, OUTER], MOUTH: [0, 0], HEAD: []}[patch]] *= 1.5
    scale = 0.6 if patch is HEAD else 2.4
    moved = (miss_mm[0::2] - miss_mm[1::2]).abs() * weights[0::2].minimum(weights[1::2])[..., None]
    # Votes must come from near the point, so that it follows its own pixels and not the face's.
    distance = (network.cells - truth[..., None]).square().sum(dim=2, keepdim=True)
    near = (distance / (-1.1 * network.cell_px**2)).softmax(dim=3)
    voting = -(near * (outputs.shares + 1e-9).log()).sum(dim=(2, 3))
    # The likelihood of a Laplace distribution, which a few wild errors do not upset.
    log_errors, covered_logits = outputs.doubts.unbind(dim=2)
    doubting = (miss.detach()[..., 1].abs() + 0.02) * (-log_errors).exp() + log_errors
    cells = avg_pool2d(views[:, 3:], network.cell_px).flatten(1) / 255
    unmarked = real & (covered == 1).any(dim=1) & (cells.amax(dim=1) == 0)  # a real cover
    cells = cells.where(~unmarked[:, None], torch.nan)
    parts = {
        "placing": scale * (miss_mm.abs() * weights[..., None] * axis_weights).mean(),
        "moving": 0.6 * scale * (moved * axis_weights).mean(),
        "voting": 0.15 * (voting * weights).mean(),
        "doubting": 0.3 * (doubting * (weights > 0.02)).mean(),
        "covered": (1 if patch is HEAD else 6) * _flag_loss(covered_logits, covered),
        "cells": 2 * _flag_loss(network.covered_cells(outputs.features)[..., 0], cells),
    }
    if patch is HEAD:
        return parts | _posing(outputs, pose_deg, real, weights)
    blurred = torch.where(blur_mm > _BLURRED_MM, 1.0, torch.nan)
    blurred = torch.where((blur_mm < _SHARP_MM) & sharp, 0.0, blurred)
    parts["blurred"] = 0.5 * _flag_loss(outputs.whole[:, 0], blurred)
    return parts | {"gaps": _gaps(patch, miss_mm, truth, weights)}


def _posing(outputs: Outputs, pose_deg: Tensor, real: Tensor, weights: Tensor) -> dict[str, Tensor]:
    """Two views of one face have one pose, whatever its brows and mouth do."""
    miss = outputs.whole - pose_deg / POSE_UNIT_DEG
    trust = weights.amax(dim=1, keepdim=True)
    return {
        "pose": 8 * (miss.abs() * trust * torch.where(real, 0.8, 1.2)[:, None]).mean(),
        "steady": 6 * (miss[0::2] - miss[1::2]).abs().mean(),
    }


def _gaps(patch: Patch, miss_mm: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    """Whether an eye is shut, or lips meet, is decided within a few millimetres."""
    upper, lower = (UPPER, LOWER) if patch is EYE else (LIPS["upper_inner"], LIPS["lower_inner"])
    gap = (miss_mm[:, upper, 1] - miss_mm[:, lower, 1]).abs() * weights[:, upper]
    if patch is MOUTH:
        return 0.5 * gap.mean()
    narrow = (truth[:, lower, 1] - truth[:, upper, 1]) * patch.mm_per_px < _NARROW_MM
    iris_width = (miss_mm[:, IRIS][:, 1, 0] - miss_mm[:, IRIS][:, 2, 0]).abs() * weights[:, -1]
    return (gap * (1 + 1.5 * narrow)).mean() + 0.9 * iris_width.mean()


def _flag_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    """NaN marks a doubtful case, which teaches nothing."""
    return binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), (~wanted.isnan()).float())
