"""Writes an `Encoder` as a bundle part: one weights file, and an ONNX graph for each stage."""

import copy
import json
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.onnx.ops import symbolic

from newsieve.models.bert.config import WEIGHTS
from newsieve.models.bert.cpu import graph_inputs
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.weights import INT8_PEAK, WEIGHT_PEAK, quantise
from newsieve.models.onnx_export import trace


class _Int8Linear(nn.Module):
    """Scales each token by its own peak: a scale shared by a batch would tie a score to it."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        codes, scale = quantise(linear.weight, WEIGHT_PEAK)
        self.codes = nn.Buffer(codes.T.contiguous())
        self.scale = nn.Buffer(scale)
        self.bias = linear.bias

    def forward(self, rows: Tensor) -> Tensor:
        steps = self._peaks(rows) / INT8_PEAK
        zero = torch.tensor(128, dtype=torch.uint8)
        codes = symbolic(
            "::QuantizeLinear",
            (rows, steps, zero.expand_as(steps)),
            {"axis": 0},
            dtype=torch.uint8,
            shape=rows.shape,
        )
        product = symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (codes, self.codes, torch.tensor(1.0), self.scale, zero),
            dtype=torch.float32,
            shape=(rows.shape[0], len(self.scale)),
            version=1,
        )
        return product * steps[:, None] + self.bias

    def _peaks(self, rows: Tensor) -> Tensor:
        return rows.abs().amax(dim=1).clamp(min=1e-6)


class _Int8AfterGelu(_Int8Linear):
    def _peaks(self, rows: Tensor) -> Tensor:
        """GELU is never under -0.17, which spares a pass over the widest tensor."""
        return rows.amax(dim=1).clamp(min=0.17)


class _Int8Embedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        codes, scale = quantise(embedding.weight, INT8_PEAK)
        self.codes = nn.Buffer(codes)
        self.scale = nn.Buffer(scale)

    def forward(self, ids: Tensor) -> Tensor:
        scales = functional.embedding(ids, self.scale.unsqueeze(-1))
        return functional.embedding(ids, self.codes).float() * scales


@dataclass(frozen=True)
class _EndToEnd:
    """A `Layout` over tokens without padding. `graph_inputs` gives its fields."""

    is_token: Tensor
    token_of_cell: Tensor
    cell_of_token: Tensor

    def attend(self, qkv: Tensor, heads: int, bias: Tensor | None) -> Tensor:
        length = self.is_token.shape[1]
        added = torch.where(self.is_token, 0.0, -1e9)[:, None, None].expand(-1, 1, length, -1)
        if bias is not None:
            places = torch.arange(length)
            added = added + bias.index_select(1, places).index_select(2, places)
        in_turn = qkv.view(3 * qkv.shape[0], qkv.shape[1] // 3)
        parts = [functional.embedding(3 * self.token_of_cell + at, in_turn) for at in range(3)]
        attended = symbolic(
            "::Attention",
            (*parts, added),
            {"q_num_heads": heads, "kv_num_heads": heads},
            dtype=torch.float32,
            shape=parts[0].shape,
        )
        return functional.embedding(self.cell_of_token, attended.flatten(0, 1))

    def first(self, tokens: Tensor) -> Tensor:
        return functional.embedding(self.token_of_cell[:, 0], tokens)

    def mean(self, tokens: Tensor) -> Tensor:
        shares = self.is_token / self.is_token.sum(dim=1, keepdim=True)
        return (shares[:, None] @ functional.embedding(self.token_of_cell, tokens))[:, 0]


class _Stage(nn.Module):
    def __init__(self, encoder: Encoder, index: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.index = index

    def forward(
        self, given: Tensor, is_token: Tensor, token_of_cell: Tensor, cell_of_token: Tensor
    ) -> tuple[Tensor, Tensor]:
        if self.index == 0:
            given = self.encoder.embeddings(given, cell_of_token.fmod(token_of_cell.shape[1]))
        layout = _EndToEnd(is_token, token_of_cell, cell_of_token)
        return self.encoder.stage(self.index, given, layout)


def export(encoder: Encoder, folder: Path) -> None:
    """Write the part, all but its tokenizer."""
    encoder = _in_int8(encoder)
    config = encoder.config
    config.write(folder)
    save_file(encoder.state_dict(), folder / WEIGHTS)
    for index in range(len(config.stages)):
        graph = _trace(_Stage(encoder, index))
        _point_into_weights(graph, folder / WEIGHTS)
        (folder / f"stage{index}.onnx").write_bytes(graph.SerializeToString())


def _in_int8(encoder: Encoder) -> Encoder:
    encoder = copy.deepcopy(encoder).float().cpu()
    encoder.set_submodule("embeddings.words", _Int8Embedding(encoder.embeddings.words))
    for name, module in list(encoder.layers.named_modules()):
        if isinstance(module, nn.Linear):
            kind = _Int8AfterGelu if name.endswith(".down") else _Int8Linear
            encoder.layers.set_submodule(name, kind(module))
    return encoder


def _trace(stage: _Stage) -> onnx.ModelProto:
    width = stage.encoder.config.width
    given = np.zeros((8, width), np.float32) if stage.index else np.zeros(8, np.int32)
    example = graph_inputs(given, np.array([3, 5], np.int32))
    tokens, grid = {0: "tokens"}, {0: "texts", 1: "length"}
    return trace(
        stage,
        {name: torch.from_numpy(array) for name, array in example.items()},
        output_names=["tokens", "logits"],
        dynamic_shapes=(tokens, grid, grid, tokens),
        opset_version=23,
        # Its constant folding would copy weights into the graph; ONNX Runtime folds at load.
        optimize=False,
    )


def _point_into_weights(model: onnx.ModelProto, weights: Path) -> None:
    """Replace the graph's own copy of each weight with its place in the safetensors file."""
    with weights.open("rb") as file:
        (header_bytes,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_bytes))
    used = {name for node in model.graph.node for name in node.input}
    for tensor in list(model.graph.initializer):
        if tensor.name not in used:
            model.graph.initializer.remove(tensor)
        elif stored := header.get(tensor.name.removeprefix("encoder.")):
            start, end = stored["data_offsets"]
            onnx.external_data_helper.set_external_data(
                tensor, weights.name, offset=8 + header_bytes + start, length=end - start
            )
            tensor.ClearField("raw_data")
