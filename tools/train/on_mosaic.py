"""Training the network of Knoedler et al. (2022). It needs PyTorch."""

from collections.abc import Sequence

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from scipy.special import expit
from torch import nn
from torch.optim.swa_utils import update_bn

from hemiface.face.grading.mosaic import POSES, SHAPE, TILE_PX, mosaic
from tools.train.card import Trained
from tools.train.cases import Case, folds, oversampling, sharpness
from tools.train.mosaics import varied

# The paper gives no sizes. These keep the dense layer, which is nearly all of the file, at 1.8 MB.
_FILTERS = 8
_KERNELS, _STRIDES, _POOLS = (4, 3), (2, 1), (2, 5)
_SHRINK = 20
_FLAT = _FILTERS * (SHAPE[0] // _SHRINK) * (SHAPE[1] // _SHRINK)
_UNITS = 64
_BATCH = 12
_RATE = 0.01
_DECAY = 0.005
_NEIGHBOUR = 0.5  # what the grades beside the true one are taught to give
_POSE_LEFT_OUT = 0.15


class _AgainstOwnFace(nn.Module):
    """Takes the nine poses' mean from each, which leaves how a face moves and not whose it is."""

    def forward(self, flat: torch.Tensor) -> torch.Tensor:
        poses = flat.reshape(len(flat), -1, len(POSES), TILE_PX // _SHRINK)
        return (poses - poses.mean(2, keepdim=True)).reshape(flat.shape)


def network() -> nn.Sequential:
    """Gives the six logits. ReLU after pooling is the same as before it, for less work."""
    blocks: list[nn.Module] = []
    for inputs, kernel, stride, pool in zip((1, _FILTERS), _KERNELS, _STRIDES, _POOLS, strict=True):
        blocks += [nn.Conv2d(inputs, _FILTERS, kernel, stride, 1), nn.MaxPool2d(pool), nn.ReLU()]
    # Without these, plain SGD learns faces and not grades. They are linear, so the export folds
    # them into the dense layer, which leaves exactly the paper's layers.
    aids = [_AgainstOwnFace(), nn.BatchNorm1d(_FLAT, eps=0.01, affine=False), nn.Dropout(0.5)]
    dense = [nn.Linear(_FLAT, _UNITS), nn.ReLU(), nn.Linear(_UNITS, 6)]
    return nn.Sequential(*blocks, nn.Flatten(), *aids, *dense)


def _folded(net: nn.Sequential) -> nn.Sequential:
    *blocks, own_face, centring, _, dense, relu, last = net
    assert isinstance(centring, nn.BatchNorm1d) and isinstance(dense, nn.Linear)
    assert centring.running_var is not None and centring.running_mean is not None
    with torch.no_grad():
        dense.weight.div_((centring.running_var + centring.eps).sqrt())
        dense.bias.sub_(dense.weight @ centring.running_mean)
        dense.weight.copy_(own_face(dense.weight))
    return nn.Sequential(*blocks, dense, relu, last)


def train(cases: Sequence[Case], seed: int, epochs: int) -> Trained:
    """As in the paper: binary cross-entropy, SGD, oversampling, and a fifth held out."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    held_out = folds(cases, 5, seed) == 0
    learning, held = ([c for c, h in zip(cases, held_out, strict=True) if h == s] for s in (0, 1))
    chances = oversampling(learning) / len(learning)
    net = network().to(memory_format=torch.channels_last)
    nn.init.constant_(net[-1].bias, -np.log(5))
    optimiser = torch.optim.SGD(net.parameters(), _RATE, momentum=0.9, weight_decay=_DECAY)
    steps = epochs * -(-len(learning) // _BATCH)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)

    def draw() -> tuple[torch.Tensor, torch.Tensor]:
        batch = [learning[n] for n in rng.choice(len(learning), _BATCH, p=chances)]
        mosaics = _standardised(
            np.stack([varied(c, rng, 1, rng.random() < 0.5, _POSE_LEFT_OUT) for c in batch]) / 255
        )
        apart = (torch.tensor([[case.grade] for case in batch]) - torch.arange(1, 7)).abs()
        return mosaics, (apart == 0) + _NEIGHBOUR * (apart == 1)

    for _ in range(steps):
        mosaics, wanted = draw()
        logits = net(mosaics)
        optimiser.zero_grad()
        (6 * nn.functional.binary_cross_entropy_with_logits(logits, wanted)).backward()
        nn.utils.clip_grad_norm_(net.parameters(), 2.0)
        optimiser.step()
        schedule.step()

    with torch.no_grad():  # the average face, as the finished filters see it
        update_bn((draw() for _ in range(steps // epochs)), net)
    net = _folded(net)
    with torch.no_grad():
        scores = np.vstack([net(_standardised(mosaic(c.tiles)[None])).numpy() for c in held])
    grades = np.array([case.grade for case in held])
    factor = sharpness(lambda f: _probabilities(f * scores), grades)
    return Trained(
        to_onnx(net, factor),
        grades,
        _probabilities(factor * scores),
        design="The network of Knoedler et al. (2022) on the 200×1800 mosaic of nine grey photos: "
        f"two blocks of {_FILTERS} filters with ReLU and max-pooling, {_UNITS} units and six "
        f"sigmoid outputs, trained for {epochs} epochs by SGD on binary cross-entropy. Ours are: "
        "standardising the mosaic, taking each pose against the face's own mean, dropout, half "
        "credit for the next grade, and mirroring, stretching and shifting the training faces.",
        split="four fifths of the patients to learn from and one fifth held out",
    )


def _probabilities(logits: NDArray) -> NDArray:
    scores = expit(logits.astype(float))
    return scores / scores.sum(axis=1, keepdims=True)


def _standardised(mosaics: NDArray) -> torch.Tensor:
    return nn.functional.instance_norm(torch.from_numpy(mosaics.astype(np.float32)))


def to_onnx(net: nn.Sequential, factor: float = 1.0) -> onnx.ModelProto:
    """The same layers, with the sigmoid added and the logits scaled by `factor`."""
    weights = {name: value.contiguous().numpy() for name, value in net.state_dict().items()}
    weights.update(one=np.ones(1, np.float32), zero=np.zeros(1, np.float32))
    node = helper.make_node
    nodes = [node("InstanceNormalization", ["mosaic", "one", "zero"], ["x0"])]
    for n, layer in enumerate(net):
        own, flow = [f"x{n}", f"{n}.weight", f"{n}.bias"], ([f"x{n}"], [f"x{n + 1}"])
        match layer:
            case nn.Conv2d():
                nodes.append(node("Conv", own, flow[1], strides=layer.stride, pads=[1] * 4))
            case nn.MaxPool2d():
                size = [layer.kernel_size] * 2
                nodes.append(node("MaxPool", *flow, kernel_shape=size, strides=size))
            case nn.Linear():
                scale = factor if layer is net[-1] else 1.0
                nodes.append(node("Gemm", own, flow[1], transB=1, alpha=scale, beta=scale))
            case _:
                nodes.append(node("Relu" if isinstance(layer, nn.ReLU) else "Flatten", *flow))
    nodes.append(node("Sigmoid", [f"x{len(net)}"], ["scores"]))
    graph = helper.make_graph(
        nodes,
        "house_brackmann_mosaic",
        [helper.make_tensor_value_info("mosaic", TensorProto.FLOAT, ["n", 1, *SHAPE])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["n", 6])],
        [numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
