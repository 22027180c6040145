"""Translating MediaPipe's face networks from TensorFlow Lite to ONNX.

ONNX Runtime is quickest on a CPU while tensors stay in its blocked channel layout, which PReLU and
padding would break. So both become convolutions, and a tensor may be left divided by a factor per
channel that the next convolution's weights make good at no cost.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tflite
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

_TYPES = {
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.FLOAT16: np.float16,
    tflite.TensorType.INT32: np.int32,
}
_OPTIONS = {n: name for name, n in vars(tflite.BuiltinOptions).items() if isinstance(n, int)}
_INDEX_VECTORS = {1: tflite.Int32Vector, 2: tflite.Uint16Vector, 3: tflite.Uint8Vector}


@dataclass(frozen=True)
class Operator:
    kind: str
    inputs: list[int]
    output: int
    options: Any


@dataclass(frozen=True)
class Network:
    """Tensors are known by their numbers. Shapes are channels-last, with a batch of one."""

    operators: list[Operator]
    constants: dict[int, NDArray[Any]]
    shapes: list[tuple[int, ...]]
    input: int
    outputs: list[int]


def read(content: bytes) -> Network:
    model = tflite.Model.GetRootAsModel(content, 0)
    graph = model.Subgraphs(0)
    shapes, constants = [], {}
    for number in range(graph.TensorsLength()):
        tensor = graph.Tensors(number)
        shapes.append(tuple(tensor.Shape(axis) for axis in range(tensor.ShapeLength())))
        buffer = model.Buffers(tensor.Buffer())
        if buffer.DataLength():
            values = buffer.DataAsNumpy().view(_TYPES[tensor.Type()])
            if tensor.Sparsity():
                values = _dense(values, tensor.Sparsity(), shapes[-1])
            constants[number] = values.reshape(shapes[-1])

    operators = []
    for number in range(graph.OperatorsLength()):
        operator = _operator(model, graph.Operators(number))
        if operator.kind in ("DEQUANTIZE", "DENSIFY"):
            constants[operator.output] = constants[operator.inputs[0]].astype(np.float32)
        else:
            operators.append(operator)
    return Network(operators, constants, shapes, graph.Inputs(0), graph.OutputsAsNumpy().tolist())


def _operator(model: tflite.Model, stored: tflite.Operator) -> Operator:
    code = model.OperatorCodes(stored.OpcodeIndex())
    kind, options = tflite.opcode2name(code.BuiltinCode()), None
    if table := stored.BuiltinOptions():
        options = getattr(tflite, _OPTIONS[stored.BuiltinOptionsType()])()
        options.Init(table.Bytes, table.Pos)
    return Operator(kind, stored.InputsAsNumpy().tolist(), stored.Outputs(0), options)


def _dense(values: NDArray[Any], sparsity: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """Expand weights whose last axis is stored as compressed sparse rows."""

    def numbers(kind: int, table: Any) -> NDArray[np.intp]:
        vector = _INDEX_VECTORS[kind]()
        vector.Init(table.Bytes, table.Pos)
        return vector.ValuesAsNumpy().astype(np.intp)

    last = sparsity.DimMetadata(len(shape) - 1)
    counts = np.diff(numbers(last.ArraySegmentsType(), last.ArraySegments()))
    columns = numbers(last.ArrayIndicesType(), last.ArrayIndices())
    dense = np.zeros((len(counts), shape[-1]), values.dtype)
    dense[np.repeat(np.arange(len(counts)), counts), columns] = values
    return dense


@dataclass(frozen=True)
class _Value:
    """An ONNX tensor, channels first, that times `scale` is the original network's."""

    name: str
    scale: NDArray[np.float64]


def translate(content: bytes, signed_input: bool) -> bytes:
    """An ONNX model that takes a batch of 8-bit blue-green-red pictures, channels last.

    `signed_input` says that the original expects values from -1 to 1, and not from 0 to 1.
    """
    return _Translator(read(content)).model(signed_input)


class _Translator:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.nodes: list[Any] = []
        self.weights: list[Any] = []
        self.values: dict[int, _Value] = {}
        self.makers = {operator.output: operator for operator in network.operators}

    def model(self, signed_input: bool) -> bytes:
        network = self.network
        planes = self.node("Transpose", "pictures", perm=[0, 3, 1, 2])
        planes = self.node("Gather", planes, self.constant([2, 1, 0], np.int64), axis=1)
        planes = self.node("Cast", planes, to=TensorProto.FLOAT)
        if signed_input:
            planes = self.node("Sub", planes, self.constant(127.5))
        self.values[network.input] = _Value(planes, np.full(3, (1 + signed_input) / 255))
        outputs = [
            helper.make_tensor_value_info(
                self.reshape(self.channels_last(tensor), -1), TensorProto.FLOAT, ["batch", None]
            )
            for tensor in network.outputs
        ]
        shape: list[str | int] = ["batch", *network.shapes[network.input][1:]]
        source = helper.make_tensor_value_info("pictures", TensorProto.UINT8, shape)
        graph = helper.make_graph(self.nodes, "face", [source], outputs, self.weights)
        opsets = [helper.make_opsetid("", 17)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def constant(self, values: ArrayLike, dtype: type = np.float32) -> str:
        name = f"constant_{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def reshape(self, name: str, *shape: int) -> str:
        return self.node("Reshape", name, self.constant([0, *shape], np.int64))

    def per_channel(self, name: str, factors: NDArray[Any]) -> str:
        weights = self.constant(factors.reshape(-1, 1, 1, 1))
        return self.node("Conv", name, weights, group=len(factors))

    def value(self, tensor: int) -> _Value:
        """A tensor, translated when first asked for."""
        if tensor not in self.values:
            operator = self.makers[tensor]
            made = getattr(self, f"_{operator.kind.lower()}")(operator)
            if isinstance(made, str):
                made = _Value(made, np.ones(self.network.shapes[tensor][-1]))
            if _has_relu(operator):
                made = _Value(self.node("Relu", made.name), made.scale)
            self.values[tensor] = made
        return self.values[tensor]

    def plain(self, tensor: int) -> str:
        value = self.value(tensor)
        return value.name if (value.scale == 1).all() else self.per_channel(value.name, value.scale)

    def channels_last(self, tensor: int) -> str:
        shape, name = self.network.shapes[tensor], self.plain(tensor)
        is_map = len(shape) == 4 and shape[1] * shape[2] > 1
        return self.node("Transpose", name, perm=[0, 2, 3, 1]) if is_map else name

    def _conv_2d(self, operator: Operator, scale: NDArray[Any] | None = None) -> _Value:
        source, options = operator.inputs[0], operator.options
        weights, bias = (self.network.constants[tensor] for tensor in operator.inputs[1:])
        scale = np.ones(len(bias)) if scale is None else scale
        pads = [0, 0, 0, 0]
        if options.Padding() == tflite.Padding.SAME:
            size, stride = self.network.shapes[source][1], options.StrideW()
            total = max(weights.shape[1] - (size % stride or stride), 0)
            pads = [total // 2] * 2 + [total - total // 2] * 2
        elif source in self.makers and self.makers[source].kind == "PAD":
            source, amounts = self.makers[source].inputs
            pads = self.network.constants[amounts][1:3].T.ravel().tolist()
        value = self.value(source)
        if operator.kind == "CONV_2D":
            weights, groups = (weights * value.scale).transpose(0, 3, 1, 2), 1
        else:
            weights, groups = (weights * value.scale).transpose(3, 0, 1, 2), len(bias)
        name = self.node(
            "Conv",
            value.name,
            self.constant(weights / scale[:, None, None, None]),
            self.constant(bias / scale),
            strides=[options.StrideW()] * 2,
            pads=pads,
            group=groups,
        )
        return _Value(name, scale)

    _depthwise_conv_2d = _conv_2d

    def _add(self, operator: Operator) -> _Value | str:
        skip, branch = operator.inputs
        if (self.value(skip).scale == 1).all() or "CONV" not in self.makers[branch].kind:
            return self.node("Add", self.plain(branch), self.plain(skip))
        scale = self.value(skip).scale
        summand = self._conv_2d(self.makers[branch], scale)
        return _Value(self.node("Add", summand.name, self.value(skip).name), scale)

    def _prelu(self, operator: Operator) -> _Value:
        # prelu(s x) = |s| (1 - a) relu(x) + (a s if s > 0 else s) x
        value = self.value(operator.inputs[0])
        slope = self.network.constants[operator.inputs[1]].ravel().astype(np.float64)
        bent = np.abs(value.scale) * np.where(slope == 1, 1e-7, 1 - slope)
        straight = np.where(value.scale > 0, slope, 1) * value.scale
        line = self.per_channel(value.name, straight / bent)
        return _Value(self.node("Add", line, self.node("Relu", value.name)), bent)

    def _relu(self, operator: Operator) -> str:
        return self.node("Relu", self.plain(operator.inputs[0]))

    def _max_pool_2d(self, operator: Operator) -> _Value:
        value = self.value(operator.inputs[0])
        name = value.name
        if (value.scale < 0).any():
            name = self.per_channel(name, np.sign(value.scale))
        pooled = self.node("MaxPool", name, kernel_shape=[2, 2], strides=[2, 2])
        return _Value(pooled, np.abs(value.scale))

    def _pad(self, operator: Operator) -> str:
        """Padding of channels. A convolution takes in any padding of the picture's edges."""
        value = self.value(operator.inputs[0])
        weights = np.eye(self.network.shapes[operator.output][-1], len(value.scale)) * value.scale
        return self.node("Conv", value.name, self.constant(weights[:, :, None, None]))

    def _resize_bilinear(self, operator: Operator) -> str:
        source = operator.inputs[0]
        factor = self.network.shapes[operator.output][1] / self.network.shapes[source][1]
        factors = self.constant([1, 1, factor, factor])
        return self.node("Resize", self.plain(source), "", factors, mode="linear")

    def _depth_to_space(self, operator: Operator) -> str:
        size = operator.options.BlockSize()
        return self.node("DepthToSpace", self.plain(operator.inputs[0]), blocksize=size)

    def _reshape(self, operator: Operator) -> str:
        shape = self.network.shapes[operator.output]
        return self.reshape(self.channels_last(operator.inputs[0]), *shape[1:])

    def _concatenation(self, operator: Operator) -> str:
        return self.node("Concat", *map(self.plain, operator.inputs), axis=operator.options.Axis())


def _has_relu(operator: Operator) -> bool:
    fused = getattr(operator.options, "FusedActivationFunction", None)
    return fused is not None and fused() == tflite.ActivationFunctionType.RELU
