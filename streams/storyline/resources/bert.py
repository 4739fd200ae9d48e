"""Converts a BERT tagger's weights for CTranslate2, which runs them.

CTranslate2's own converter needs PyTorch, a download of gigabytes. This one only maps the weights by name.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from msgspec import Struct
from numpy.typing import NDArray

_LEVELS = 63  # without VNNI, x86 adds pairs of 8-bit products in 16 bits, which the usual ±127 overflows


class Config(Struct):
    """The fields of a model's config.json that Storyline reads."""

    model_type: str
    id2label: dict[int, str] = {}
    hidden_act: str = "gelu"
    layer_norm_eps: float = 1e-12
    max_position_embeddings: int = 512
    num_attention_heads: int = 12
    num_hidden_layers: int = 12


def save_encoder(config: Config, weights: Mapping[str, NDArray[Any]], folder: Path) -> None:
    """Writes the encoder, quantised to 8 bits. Raises KeyError for a missing weight."""
    weights = {name.replace(".gamma", ".weight").replace(".beta", ".bias"): w for name, w in weights.items()}

    def weight_and_bias(*layers: str) -> list[NDArray[np.float32]]:
        return [
            np.concatenate([weights[f"bert.{layer}.{part}"] for layer in layers], dtype=np.float32)
            for part in ("weight", "bias")
        ]

    encoder = specs.TransformerEncoderSpec(
        config.num_hidden_layers,
        config.num_attention_heads,
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    words, positions, types = (
        weights[f"bert.embeddings.{kind}_embeddings.weight"].astype(np.float32)
        for kind in ("word", "position", "token_type")
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight, encoder.position_encodings.encodings = words, positions + types[0]
    norms = {"embeddings": encoder.layernorm_embedding}
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        norms |= {f"{name}.attention.output": attention.layer_norm, f"{name}.output": layer.ffn.layer_norm}
        for linear, *parts in (
            (attention.linear[0], "attention.self.query", "attention.self.key", "attention.self.value"),
            (attention.linear[1], "attention.output.dense"),
            (layer.ffn.linear_0, "intermediate.dense"),
            (layer.ffn.linear_1, "output.dense"),
        ):
            matrix, linear.bias = weight_and_bias(*(f"{name}.{part}" for part in parts))
            linear.weight_scale = _LEVELS / np.abs(matrix).max(axis=1, initial=1e-8)
            linear.weight = np.rint(matrix * linear.weight_scale[:, None]).astype(np.int8)
    for name, norm in norms.items():
        norm.gamma, norm.beta = weight_and_bias(f"{name}.LayerNorm")
    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config.layer_norm_eps
    model.register_vocabulary(list(map(str, range(len(words)))))  # it is given ids, never text
    model.validate()
    model.save(str(folder))
