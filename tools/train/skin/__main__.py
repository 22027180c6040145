"""Train the skin's network and write models/skin.onnx: `python -m tools.train.skin`."""

import argparse
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from tools.paths import REPO, cache_dir
from tools.train.descent import half_precision
from tools.train.learning import learn
from tools.train.skin.network import SkinNetwork
from tools.train.skin.pairs import supply
from tools.train.skin.sittings import Sitting, sitting
from tools.train.tracker.sources import cached, on_every_core, real_faces

_SITTINGS = 2000
_Z_90 = 1.645


def _loss(network: SkinNetwork, examples: list[Tensor]) -> dict[str, Tensor]:
    pairs, spots_mm, cells_mm = examples
    with half_precision(pairs.device.type):
        spots, cells = network.read(pairs)
    miss_mm, log_error = (spots[..., :2] - spots_mm).abs(), spots[..., 2].clamp(-3, 3)
    # Misses count in proportion to how well a pair can be read, which is what is stated.
    weights = (-0.5 * log_error.detach()).exp()
    doubting = (miss_mm[..., 1].detach() + 0.02) * (-log_error).exp() + log_error
    return {
        "placing": (weights * (0.3 * miss_mm[..., 0] + miss_mm[..., 1])).mean(),
        "doubting": 0.3 * doubting.mean(),
        "map": 1.5 * (cells.flatten(2).mT - cells_mm.nan_to_num()).abs().mean(),
    }


def _calibrate(network: SkinNetwork, held_out: Sequence[Sitting]) -> None:
    """Widen the errors until 90% of the misses on unseen sitters lie in the 90% interval."""
    pairs, spots_mm, _ = map(torch.from_numpy, next(supply(held_out, [], 1, 2000)))
    with torch.no_grad():
        spots, _ = network.cpu().eval().read(pairs)
    miss_mm = (spots[..., 1] - spots_mm[..., 1]).abs()
    network.error_gain[:, 0] = (miss_mm / spots[..., 2].exp()).quantile(0.9, dim=0) / _Z_90
    print(f"Unseen sitters: median misses {miss_mm.median(dim=0).values.tolist()} mm.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="on a GPU")
    minutes = parser.parse_args().minutes
    sittings = cached("skin", lambda: on_every_core(sitting, range(_SITTINGS)))
    learning = [each for each in sittings if not each.held_out]
    photos = [face for face in real_faces() if face.sharp and not (face.covered == 1).any()]
    network = SkinNetwork()
    examples = partial(supply, learning, photos, size=32)
    learn(network, examples, partial(_loss, network), cache_dir("tracker") / "skin.pt", minutes)
    _calibrate(network, [each for each in sittings if each.held_out])
    network.export(REPO / "models" / "skin.onnx")


if __name__ == "__main__":
    main()
