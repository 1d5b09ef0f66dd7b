"""Writes an `Encoder` as a bundle part: one weights file, and an ONNX graph for each stage."""

import copy
import json
import logging
import struct
import warnings
from pathlib import Path

import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.onnx.ops import symbolic, symbolic_multi_out

from newsieve.models.bert.config import WEIGHTS
from newsieve.models.bert.encoder import Encoder
from newsieve.models.bert.weights import INT8_PEAK, WEIGHT_PEAK, quantise


class _Int8Linear(nn.Module):
    """Scales each token by its own peak: a scale shared by a batch would tie a score to it."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        codes, scale = quantise(linear.weight, WEIGHT_PEAK)
        self.codes = nn.Buffer(codes.T.contiguous())
        self.scale = nn.Buffer(scale)
        self.bias = linear.bias

    def forward(self, tokens: Tensor) -> Tensor:
        rows = tokens.flatten(0, -2)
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
        return (product * steps[:, None]).view(*tokens.shape[:-1], -1) + self.bias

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


class _SameLength:
    """A `Layout` over [texts, length] tokens, which needs neither padding nor a mask."""

    def attend(self, qkv: Tensor, heads: int) -> Tensor:
        shape = (*qkv.shape[:-1], qkv.shape[-1] // 3)
        parts = symbolic_multi_out(
            "::Split",
            (qkv,),
            {"axis": -1, "num_outputs": 3},
            dtypes=[torch.float32] * 3,
            shapes=[shape] * 3,
        )
        return symbolic(
            "com.microsoft::MultiHeadAttention",
            parts,
            {"num_heads": heads},
            dtype=torch.float32,
            shape=shape,
            version=1,
        )

    def first(self, tokens: Tensor) -> Tensor:
        return tokens[:, 0]

    def mean(self, tokens: Tensor) -> Tensor:
        return tokens.mean(dim=1)


class _Stage(nn.Module):
    def __init__(self, encoder: Encoder, index: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.index = index

    def forward(self, given: Tensor) -> tuple[Tensor, Tensor]:
        if self.index == 0:
            given = self.encoder.embeddings(given, torch.arange(given.shape[1]))
        return self.encoder.stage(self.index, given, _SameLength())


def export(encoder: Encoder, folder: Path) -> None:
    """Write the part, all but its tokenizer."""
    encoder = _in_int8(encoder)
    config = encoder.config
    config.write(folder)
    save_file(encoder.state_dict(), folder / WEIGHTS)
    for index in range(len(config.stages)):
        example = torch.zeros(2, 5, config.width) if index else torch.zeros(2, 5, dtype=torch.int32)
        graph = _trace(_Stage(encoder, index).eval(), example)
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


def _trace(stage: _Stage, example: Tensor) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            stage,
            (example,),
            input_names=["given"],
            output_names=["tokens", "logits"],
            dynamic_shapes=({0: "texts", 1: "length"},),
            opset_version=20,
            # Its constant folding would copy weights into the graph; ONNX Runtime folds at load.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the machine that it ran on.
    for annotated in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output):
        annotated.ClearField("metadata_props")
    model.graph.ClearField("value_info")
    return model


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
