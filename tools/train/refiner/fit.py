"""Fitting one patch's network."""

import time

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hemiface.tracking.patches import EYE, Patch
from tools.train.refiner.network import PatchNetwork
from tools.train.refiner.samples import Batch, Supply
from tools.train.refiner.tile import IRIS, LOWER, UPPER

_BATCH = 32


def fit(network: PatchNetwork, patch: Patch, supply: Supply, steps: int) -> None:
    network.to(memory_format=torch.channels_last).train()
    # Muon gets further than Adam in a short run. It takes matrices, so it is given flat views.
    kernels = [p for p in network.parameters() if p.ndim == 4 and p is not network.votes.weight]
    flat = [_flat(kernel.detach()) for kernel in kernels]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    optimisers = [
        torch.optim.Muon(flat, 0.012, weight_decay=0.03, momentum=0.9, ns_steps=4),
        torch.optim.AdamW(others, 3e-3, weight_decay=0.02, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda k: min((k + 1) / 100, 1 - k / steps))
        for each in optimisers
    ]
    half_precision = torch.cpu._is_avx512_bf16_supported()
    recent, started_s = torch.zeros(2), time.process_time()
    for step in range(1, steps + 1):
        batch = supply.batch(_BATCH)
        with torch.autocast("cpu", torch.bfloat16, enabled=half_precision):
            outputs = network(torch.from_numpy(batch.pixels).permute(0, 3, 1, 2).float())
        loss, report = _loss(network, patch, batch, *outputs)
        network.zero_grad()
        loss.backward()
        for view, kernel in zip(flat, kernels, strict=True):
            assert kernel.grad is not None
            view.grad = _flat(kernel.grad)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        recent += report / 250
        if step % 250 == 0:
            print(
                f"step {step} of {steps}: {recent[0] * patch.mm_per_px:.3f} mm, "
                f"flags {recent[1]:.3f}, {time.process_time() - started_s:.0f} s",
                flush=True,
            )
            recent.zero_()
    network.eval()


def _flat(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _loss(
    network: PatchNetwork, patch: Patch, batch: Batch, points: Tensor, flags: Tensor, shares: Tensor
) -> tuple[Tensor, Tensor]:
    truth, weights = torch.from_numpy(batch.points), torch.from_numpy(batch.weights)
    miss = points - truth
    error = miss.abs() * weights[..., None]
    # Along a lid or a brow there is little to tell one place from the next, and height is measured.
    loss = (error * torch.tensor([0.4 if patch is EYE else 0.8, 1.2])).mean() * 2
    if patch is EYE:
        gap = (miss[:, UPPER, 1] - miss[:, LOWER, 1]).abs() * weights[:, UPPER]
        iris_width = (miss[:, IRIS][:, 1, 0] - miss[:, IRIS][:, 2, 0]).abs() * weights[:, -1]
        loss = loss + 0.6 * gap.mean() + 0.15 * iris_width.mean()
    # Votes must come from near the point, so that it follows its own pixels and not the face's.
    distance = (network.cells - truth[..., None]).square().sum(dim=2, keepdim=True)
    near = (distance / -18).softmax(dim=3)
    loss = loss - 0.25 * ((near * (shares + 1e-9).log()).sum(dim=(2, 3)) * weights).mean()

    wanted = torch.from_numpy(batch.flags)
    known = ~wanted.isnan()
    flag_loss = binary_cross_entropy_with_logits(flags[known], wanted[known])
    report = torch.stack([error[..., 1].sum() / weights.sum(), flag_loss]).detach()
    return loss + 1.5 * flag_loss, report
