"""Lays a Llama-shaped language model out as an ONNX graph that gives the odds of the next token.

CTranslate2 could run it, but only in 8 bits, at twice the memory and the time.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

Weights = dict[str, NDArray[np.float32]]

_BLOCK = 64
_COMMON_TOKENS = 8192
"""Tokens are numbered by frequency. The rarer ones hardly change the odds of a stop, so they go unscored."""
_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = ("MatMulNBits", "GroupQueryAttention", "QuickGelu")
_INT8_ARITHMETIC = 4


def build(shape: dict[str, Any], weights: Weights, max_tokens: int) -> ModelProto:
    """Its inputs are the `embedded` tokens, their `count` and the index of the `last`."""
    graph = _Graph(shape, weights, max_tokens)
    state = "embedded"
    for index in range(shape["num_hidden_layers"]):
        state = graph.add("Add", state, graph.attention(state, f"layers.{index}"))
        state = graph.add("Add", state, graph.feed_forward(state, f"layers.{index}"))
    final = graph.norm(graph.add("Gather", state, "last", axis=1), "norm")
    odds = graph.add("Softmax", graph.linear(final, weights["embed_tokens"][:_COMMON_TOKENS], bits=8))
    inputs = [
        helper.make_tensor_value_info("embedded", TensorProto.FLOAT, [1, "tokens", shape["hidden_size"]]),
        helper.make_tensor_value_info("count", TensorProto.INT32, []),
        helper.make_tensor_value_info("last", TensorProto.INT32, [1]),
    ]
    outputs = [helper.make_tensor_value_info(odds, TensorProto.FLOAT, None)]
    return helper.make_model(
        helper.make_graph(graph.nodes, "ending", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)],
        ir_version=8,
    )


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, shape: dict[str, Any], weights: Weights, max_tokens: int) -> None:
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []
        self._shape, self._weights = shape, weights
        width = shape["hidden_size"] // shape["num_attention_heads"]
        angles = np.outer(np.arange(max_tokens), shape["rope_theta"] ** -(np.arange(0, width, 2) / width))
        self._rotation = [self._constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def add(self, operator: str, *inputs: str, outputs: int = 1, **attributes: Any) -> str:
        names = [f"value{len(self.nodes)}.{index}" for index in range(outputs)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, inputs, names, domain=domain, **attributes))
        return names[0]

    def attention(self, state: str, layer: str) -> str:
        fused = np.concatenate([self._weights[f"{layer}.self_attn.{part}_proj"] for part in "qkv"])
        # These are the weights that lose most in 4 bits.
        packed = self.linear(self.norm(state, f"{layer}.input_layernorm"), fused, bits=8)
        no_past = ("",) * 4
        attended = self.add(
            "GroupQueryAttention",
            *(packed, *no_past, "last", "count", *self._rotation),
            outputs=3,
            num_heads=self._shape["num_attention_heads"],
            kv_num_heads=self._shape["num_key_value_heads"],
            do_rotary=1,
        )
        return self.linear(attended, self._weights[f"{layer}.self_attn.o_proj"])

    def feed_forward(self, state: str, layer: str) -> str:
        normed = self.norm(state, f"{layer}.post_attention_layernorm")
        gate, up, down = (self._weights[f"{layer}.mlp.{part}_proj"] for part in ("gate", "up", "down"))
        swish = self.add("QuickGelu", self.linear(normed, gate), alpha=1.0)
        return self.linear(self.add("Mul", swish, self.linear(normed, up)), down)

    def norm(self, state: str, name: str) -> str:
        gain = self._constant(self._weights[name])
        return self.add("SimplifiedLayerNormalization", state, gain, epsilon=self._shape["rms_norm_eps"])

    def linear(self, state: str, matrix: NDArray[np.float32], bits: int = 4) -> str:
        """Each block of weights is rounded to steps that put its largest at the end of the range."""
        rows, columns = matrix.shape
        blocks, middle = matrix.reshape(rows, -1, _BLOCK), 2 ** (bits - 1)
        steps = np.take_along_axis(blocks, np.abs(blocks).argmax(-1, keepdims=True), -1) / -middle
        levels = np.clip(np.rint(blocks / steps) + middle, 0, 2 * middle - 1).astype(np.uint8)
        packed = levels[..., ::2] | levels[..., 1::2] << 4 if bits == 4 else levels
        return self.add(
            "MatMulNBits",
            *(state, self._constant(packed), self._constant(steps.ravel())),
            K=columns,
            N=rows,
            bits=bits,
            block_size=_BLOCK,
            accuracy_level=_INT8_ARITHMETIC,
        )

    def _constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)
