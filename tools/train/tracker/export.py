"""From the learnt weights to models/tracker.onnx, with calibrated errors, and its 8-bit copy."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from hemiface.tracking.patches import SHEET, Patch
from hemiface.tracking.reader import MODEL, eight_bit_copy
from tools.paths import cache_dir
from tools.train.tracker import camera
from tools.train.tracker.network import TrackerNetwork
from tools.train.tracker.samples import Sources, supply
from tools.train.tracker.simulated_faces import portraits
from tools.train.tracker.sources import cached, real_faces

_Z_90 = 1.645
_PAIRS, _RANGE_SHEETS = 200, 160
_LEAST_HALVED = 400


def export(path: Path = MODEL) -> None:
    torch.manual_seed(0)
    network, gains, pixels = TrackerNetwork().eval(), [], []
    for patch in SHEET:
        own = getattr(network, patch.name)
        own.load_state_dict(torch.load(cache_dir("tracker") / f"{patch.name}.pt", "cpu")["weights"])
        seen, truth, weights = _examples(patch)
        with torch.no_grad():
            outputs = own(seen)
        ratios = (outputs.points - truth)[..., 1].abs() / outputs.doubts[..., 0].exp()
        gains += [ratios[weights > 0.1].quantile(0.9).item() / _Z_90] * len(patch.names)
        print(f"{patch.name}: its errors are {gains[-1]:.2f} times the network's")
        pixels.append(seen[:_RANGE_SHEETS])
    network.error_gains[:, 0] = torch.tensor(gains)
    network.export(path)
    _quantise(path, torch.cat(pixels, dim=2).permute(0, 2, 3, 1).byte().numpy())
    _halve(path)


def _examples(patch: Patch) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Real faces that were not learnt from, as training would have shown them."""
    faces: Sources = {"ordinary": real_faces(calibrating=True)}
    sample = next(supply(patch, faces, cached("portraits", portraits), 0, _PAIRS))
    tiles, points, weights, _, pose_deg = (torch.from_numpy(s).flatten(0, 1) for s in sample[:5])
    axes, shift = camera.place(patch, points, pose_deg[:, 0])
    seen, _ = camera.photograph(camera.view(patch, tiles, axes, shift)[:, :3], patch.mm_per_px)
    return seen, points @ axes.mT + shift[:, None], weights


class _Ranges(CalibrationDataReader):
    """The sheets that show each layer's range."""

    def __init__(self, sheets: NDArray) -> None:
        self._sheets: Iterator[NDArray] = iter(sheets)

    def get_next(self) -> dict[str, NDArray] | None:
        pair = list(islice(self._sheets, 2))
        return {"sheets": np.array(pair)} if pair else None


def _quantise(model: Path, sheets: NDArray) -> None:
    """The first convolution is faster in floats, and the votes need their precision."""
    names, chosen = [node.name for node in onnx.load(model).graph.node], []
    for patch in SHEET:
        part = f"/{patch.name}/"
        own = [name for name in names if name.startswith(part)]
        chosen += own[own.index(f"{part}to_fine/to_fine.0/Conv") : own.index(f"{part}votes/Conv")]
    quantize_static(
        model,
        eight_bit_copy(model),
        _Ranges(sheets),
        op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
        nodes_to_quantize=chosen,
        per_channel=True,
        reduce_range=True,  # or the sums overflow on an x86 processor without VNNI
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
        extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
    )


def _halve(path: Path) -> None:
    """Stores the kernels in 16 bits. ONNX Runtime widens them again as it loads."""
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if (values := onnx.numpy_helper.to_array(tensor)).size > _LEAST_HALVED:
            name = tensor.name
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}16"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    onnx.save(model, path)
