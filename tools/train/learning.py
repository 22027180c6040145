"""A long run of training: for a set time, on a GPU if there is one, and safe against a restart."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from queue import Queue
from threading import Thread

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

# From a seed, an endless run of examples: arrays whose first axis counts them.
Supply = Callable[[int], Iterator[Sequence[NDArray]]]
Loss = Callable[[list[Tensor]], dict[str, Tensor]]

_RATE, _WARM_UP_SHARE, _MOST_GRADIENT = 3e-3, 0.02, 5.0
_KERNEL_GAIN, _KERNEL_DECAY = 4.0, 0.08  # the first multiplies the rate
_SAVE_EVERY_S = 30.0
_USES_ON_A_CPU = 4  # of each example, since the same cores make them


class _Examples(IterableDataset):
    def __init__(self, supply: Supply) -> None:
        self._supply = supply

    def __iter__(self) -> Iterator[list[NDArray]]:
        return map(list, self._supply(get_worker_info().seed))


class _Pool:
    """The newest examples. Making one costs more than learning from it, so each is drawn often."""

    def __init__(self, supply: Supply, size: int, workers: int, device: str) -> None:
        made = iter(DataLoader(_Examples(supply), None, num_workers=workers))
        self._waiting: Queue[list[Tensor]] = Queue(4 * workers)
        first = next(made)
        Thread(target=lambda: deque(map(self._waiting.put, made), 0), daemon=True).start()
        size -= size % len(first[0])
        self._fields = [each.new_empty(size, *each.shape[1:], device=device) for each in first]
        self.count = self._drawn = 0
        self._least_uses = 0 if device == "cuda" else _USES_ON_A_CPU
        self._add(first)

    def _add(self, examples: list[Tensor]) -> None:
        start = self.count % len(self._fields[0])
        for field, new in zip(self._fields, examples, strict=True):
            field[start : start + len(new)] = new
        self.count += len(examples[0])

    def draw(self, count: int) -> list[Tensor]:
        self._drawn += count
        while self.count < 2 * count or (
            self.count * self._least_uses < self._drawn and not self._waiting.empty()
        ):
            self._add(self._waiting.get())
        held = min(self.count, len(self._fields[0]))
        chosen = torch.randint(held, (count,), device=self._fields[0].device)
        return [field[chosen] for field in self._fields]


class _Muon:
    """Orthogonalised momentum (Jordan et al. 2024), which gets further than Adam in a short run.
    PyTorch's own works in 16 bits, which most processors only emulate."""

    def __init__(self, kernels: list[Tensor]) -> None:
        self._kernels, self._momenta = kernels, [torch.zeros_like(each) for each in kernels]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for kernel, momentum in zip(self._kernels, self._momenta, strict=True):
            way = kernel.grad.lerp(momentum.lerp_(kernel.grad, 0.07), 0.93).flatten(1)
            way = way / (way.norm() + 1e-9)
            for _ in range(4):
                gram = way @ way.T
                way = way.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), way, beta=3.4445)
            kernel.mul_(1 - rate * _KERNEL_DECAY).sub_(way.view(kernel.shape), alpha=rate)


def learn(network: nn.Module, supply: Supply, loss: Loss, path: Path, minutes: float) -> None:
    """Goes on from the weights in `path`, and with the same run if that was cut short."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    batch, held = (256, 30_000) if device == "cuda" else (24, 6_000)
    pool = _Pool(supply, held, max((os.cpu_count() or 1) // 4, 1), device)
    torch.backends.cudnn.benchmark = True
    torch.set_flush_denormal(True)
    network.to(device, memory_format=torch.channels_last).train()
    # The convolutions that are normalised, which are those with no bias.
    kernels = [m.weight for m in network.modules() if isinstance(m, nn.Conv2d) and m.bias is None]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    muon = _Muon(kernels)
    optimiser = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.03, fused=True)
    done = 0.0
    if path.exists():
        saved = torch.load(path, device)
        network.load_state_dict(saved["weights"])
        done = saved["done"] % 1

    steps, sums, saved_s = 0, dict[str, Tensor](), time.monotonic()
    began_s = saved_s - done * 60 * minutes
    while done < 1:
        rate = _RATE * min(done / _WARM_UP_SHARE + 0.01, 1.0, (1 - done) / 0.8)
        optimiser.param_groups[0]["lr"] = rate
        parts = loss(pool.draw(batch))
        network.zero_grad()
        torch.stack([*parts.values()]).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), _MOST_GRADIENT)
        optimiser.step()
        muon.step(_KERNEL_GAIN * rate)
        steps, sums = steps + 1, {n: sums.get(n, 0) + each.detach() for n, each in parts.items()}
        done = min((time.monotonic() - began_s) / (60 * minutes), 1)
        if done == 1 or time.monotonic() - saved_s > _SAVE_EVERY_S:
            torch.save({"weights": network.state_dict(), "done": done}, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            told = " ".join(f"{name} {total / steps:.3f}" for name, total in sums.items())
            print(f"{path.stem} {done:.0%}, {steps} steps, {pool.count} made: {told}", flush=True)
            steps, sums, saved_s = 0, {}, time.monotonic()
