"""The optimiser that our small convolutional networks share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_MOST_GRADIENT = 10.0


class Descent:
    """Muon on `kernels`, since it gets further than Adam in a short run, and Adam on the rest."""

    def __init__(self, network: nn.Module, kernels: Sequence[Tensor], steps: int) -> None:
        self._network, self._kernels = network, kernels
        self._flat = [_flat(kernel.detach()) for kernel in kernels]  # Muon takes matrices.
        others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
        # No layer is normalised, so each one's steps are in proportion to its weights.
        groups = [{"params": [v], "lr": 0.005 * v.norm(dim=1).mean().item()} for v in self._flat]
        self._optimisers = [
            torch.optim.Muon(groups, weight_decay=0.02, momentum=0.9, ns_steps=4),
            torch.optim.AdamW(others, 2e-3, weight_decay=0.02, fused=True),
        ]
        self._schedules = [
            torch.optim.lr_scheduler.LambdaLR(each, lambda k: min((k + 1) / 100, 1 - k / steps))
            for each in self._optimisers
        ]

    def step(self, loss: Tensor) -> None:
        self._network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._network.parameters(), _MOST_GRADIENT)
        for view, kernel in zip(self._flat, self._kernels, strict=True):
            assert kernel.grad is not None
            view.grad = _flat(kernel.grad)
        for optimiser, schedule in zip(self._optimisers, self._schedules, strict=True):
            optimiser.step()
            schedule.step()


def half_precision(device: str = "cpu") -> torch.autocast:
    """Where the processor gains by it."""
    gains = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device, torch.bfloat16, enabled=gains)


def _flat(kernel: Tensor) -> Tensor:
    """A view, given that convolutions are laid out channels last."""
    return kernel.movedim(1, -1).reshape(len(kernel), -1)
