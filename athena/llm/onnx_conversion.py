"""Turning a BERT-style encoder's safetensors into 8-bit ONNX, without torch.

The word table is nine tenths of the model. It is saved apart, so that every process maps one shared copy.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from athena.llm.weights import Weight, read_weights

SOURCE_FILES = ("config.json", "model.safetensors")
_RUNTIME = "com.microsoft"  # onnxruntime's fused operators


def convert(files: Mapping[str, Path], folder: Path) -> None:
    config = json.loads(files["config.json"].read_bytes())
    weights = dict(read_weights(files["model.safetensors"]))
    words, scales = _quantized(weights["embeddings.word_embeddings.weight"], axis=1, largest=127)
    np.save(folder / "words.npy", words)
    np.save(folder / "word_scales.npy", scales)
    # RoBERTa numbers its positions from just after the padding token.
    first = config["pad_token_id"] + 1 if "roberta" in config["model_type"] else 0
    positions = weights["embeddings.position_embeddings.weight"][first:]
    np.save(folder / "positions.npy", positions + weights["embeddings.token_type_embeddings.weight"][0])
    onnx.save(_Encoder(weights, config).model(), folder / "encoder.onnx")


def _quantized(matrix: Weight, *, axis: int, largest: int) -> tuple[Any, Weight]:
    scales = (np.maximum(np.abs(matrix).max(axis, keepdims=True), 1e-8) / largest).astype(np.float32)
    return np.round(matrix / scales).astype(np.int8), scales


class _Encoder:
    def __init__(self, weights: dict[str, Weight], config: dict[str, Any]) -> None:
        self.weights = weights
        self.config = config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def model(self) -> onnx.ModelProto:
        states = self.normalise("tokens", "embeddings.LayerNorm")
        for number in range(self.config["num_hidden_layers"]):
            states = self.layer(states, f"encoder.layer.{number}")
        shape: list[int | str] = [1, "length", self.config["hidden_size"]]
        ends = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)] for name in ("tokens", states)]
        graph = helper.make_graph(self.nodes, "encoder", ends[0], ends[1], self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)

    def layer(self, states: str, name: str) -> str:
        asked = [self.dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *asked, num_heads=heads, domain=_RUNTIME)
        states = self.add_back(states, attended, f"{name}.attention.output")
        widened = self.node("Gelu", self.dense(states, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self.add_back(states, widened, f"{name}.output")

    def add_back(self, states: str, change: str, name: str) -> str:
        return self.normalise(self.node("Add", states, self.dense(change, f"{name}.dense")), f"{name}.LayerNorm")

    def dense(self, states: str, name: str) -> str:
        # Seven bits: with eight, sums overflow on processors that have AVX2 but not VNNI.
        matrix, scales = _quantized(self.weights[f"{name}.weight"].T, axis=0, largest=63)
        inputs = [self.constant(matrix), self.constant(scales[0]), "", self.constant(self.weights[f"{name}.bias"])]
        return self.node("DynamicQuantizeMatMul", states, *inputs, domain=_RUNTIME)

    def normalise(self, states: str, name: str) -> str:
        scale, shift = (self.constant(self.weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.node("LayerNormalization", states, scale, shift, epsilon=self.config["layer_norm_eps"])

    def constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [f"result{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])
