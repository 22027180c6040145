"""Reading a TensorFlow Lite file into plain operators and arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tflite
from numpy.typing import NDArray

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
