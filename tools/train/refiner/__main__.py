"""Train the refiner and write models/refiner.onnx: `python -m tools.train.refiner`."""

import argparse
import pickle
from collections.abc import Callable
from pathlib import Path

import cv2
import torch

from hemiface.tracking.patches import EYE, MOUTH, SHEET_SHAPE, Patch
from tools.paths import REPO, cache_dir
from tools.train.refiner import real_faces, simulated_faces
from tools.train.refiner.fit import fit
from tools.train.refiner.network import PatchNetwork, Refiner
from tools.train.refiner.samples import Supply
from tools.train.refiner.tile import Tile

Tiles = dict[Patch, list[Tile]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eye-steps", type=int, default=18000)
    parser.add_argument("--mouth-steps", type=int, default=9000)
    parser.add_argument("--out", type=Path, default=REPO / "models" / "refiner.onnx")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)

    real, simulated = _cached("real", real_faces.tiles), _cached("simulated", simulated_faces.tiles)
    networks = []
    for patch, steps in ((EYE, arguments.eye_steps), (MOUTH, arguments.mouth_steps)):
        torch.manual_seed(0)
        networks.append(PatchNetwork(patch))
        fit(networks[-1], patch, Supply(patch, real[patch], simulated[patch], seed=0), steps)
        torch.save(networks[-1].state_dict(), cache_dir("refiner") / f"{patch.names[0]}-{steps}.pt")
    export(Refiner(*networks), arguments.out)


def export(refiner: Refiner, path: Path) -> None:
    names = ["sheets", "points", "flags"]
    torch.onnx.export(
        refiner.eval(),
        (torch.zeros(2, *SHEET_SHAPE, dtype=torch.uint8),),
        path,
        input_names=names[:1],
        output_names=names[1:],
        dynamic_axes={name: {0: "batch"} for name in names},
        opset_version=17,
        dynamo=False,
    )


def _cached(name: str, make: Callable[[], Tiles]) -> Tiles:
    path = cache_dir("refiner") / f"{name}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


if __name__ == "__main__":
    main()
