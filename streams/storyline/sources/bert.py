"""Builds the ONNX graph of a BERT token classifier from its weights, without PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from msgspec import Struct
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

_OPSET, _IR_VERSION = 20, 9
_LEVELS = 63  # without VNNI, x86 adds pairs of 8-bit products in 16 bits, which ±127 overflows


class Config(Struct):
    """The part of a model's config.json that matters here."""

    model_type: str
    id2label: dict[int, str] = {}
    hidden_act: str = "gelu"
    hidden_size: int = 768
    layer_norm_eps: float = 1e-12
    max_position_embeddings: int = 512
    num_attention_heads: int = 12
    num_hidden_layers: int = 12


def bert_graph(config: Config, weights: Mapping[str, NDArray[Any]]) -> bytes:
    """Maps `ids`, the pieces of one text, to `logits`. Raises KeyError for a missing weight.

    The encoder's matrices are quantised to 8 bits, by column; their inputs are, as each text is read.
    """
    graph = _Graph(config, weights)
    positions = graph.weight("bert.embeddings.position_embeddings.weight")
    positions = positions + graph.weight("bert.embeddings.token_type_embeddings.weight")[0]
    state = graph.op(
        "Add",
        graph.op("Gather", graph.weight("bert.embeddings.word_embeddings.weight"), "ids"),
        graph.op("Slice", positions, np.array([0], np.int64), graph.op("Shape", "ids")),
    )
    state = graph.normalised(state, "bert.embeddings")
    for number in range(config.num_hidden_layers):
        layer = f"bert.encoder.layer.{number}"
        state = graph.residual(state, graph.attention(state, layer), f"{layer}.attention.output")
        widened = graph.op("Gelu", graph.linear(state, f"{layer}.intermediate.dense"))
        state = graph.residual(state, widened, f"{layer}.output")
    product = graph.op("MatMul", state, graph.weight("classifier.weight").T)
    return graph.serialised(graph.op("Add", product, graph.weight("classifier.bias")))


class _Graph:
    def __init__(self, config: Config, weights: Mapping[str, NDArray[Any]]) -> None:
        self._config = config
        self._weights = {
            name.replace(".gamma", ".weight").replace(".beta", ".bias"): each
            for name, each in weights.items()
        }
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def weight(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32)

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Adds a node, and returns the name of its output. An array among the inputs is a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"n{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def linear(self, state: str, *names: str) -> str:
        """The outputs of these dense layers, side by side."""
        matrix, bias = (
            np.concatenate([self.weight(f"{name}.{part}") for name in names]) for part in ("weight", "bias")
        )
        steps = np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-8)) / _LEVELS
        levels, step, zero = (f"{names[0]}.{part}" for part in ("levels", "step", "zero"))
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [state], [levels, step, zero]))
        product = self.op("MatMulInteger", levels, np.rint(matrix.T / steps).astype(np.int8), zero)
        scaled = self.op("Mul", self.op("Cast", product, to=TensorProto.FLOAT), self.op("Mul", step, steps))
        return self.op("Add", scaled, bias)

    def attention(self, state: str, layer: str) -> str:
        heads, width = self._config.num_attention_heads, self._config.hidden_size
        all_three = self.linear(
            state, *(f"{layer}.attention.self.{each}" for each in ("query", "key", "value"))
        )
        by_head = self.op("Reshape", all_three, np.array([-1, 3, heads, width // heads], np.int64))
        query, key, value = (
            self.op("Transpose", self.op("Gather", by_head, np.array(part, np.int64), axis=1), perm=order)
            for part, order in enumerate(([1, 0, 2], [1, 2, 0], [1, 0, 2]))
        )
        scaled = self.op("Mul", self.op("MatMul", query, key), np.array((heads / width) ** 0.5, np.float32))
        mixed = self.op("Transpose", self.op("MatMul", self.op("Softmax", scaled), value), perm=[1, 0, 2])
        return self.op("Reshape", mixed, np.array([-1, width], np.int64))

    def residual(self, state: str, change: str, name: str) -> str:
        return self.normalised(self.op("Add", state, self.linear(change, f"{name}.dense")), name)

    def normalised(self, state: str, name: str) -> str:
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.op("LayerNormalization", state, scale, bias, epsilon=self._config.layer_norm_eps)

    def serialised(self, result: str) -> bytes:
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Identity", [result], ["logits"])],
            "bert",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["pieces"])],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["pieces", "labels"])],
            self._constants,
        )
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION
        )
        return bytes(model.SerializeToString())

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return str(self._constants[-1].name)
