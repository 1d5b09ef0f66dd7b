"""How every torch module becomes an ONNX graph."""

import logging
import warnings
from collections.abc import Mapping
from typing import Any

import onnx
import torch
from torch import Tensor, nn


def trace(module: nn.Module, example: Mapping[str, Tensor], **options: Any) -> onnx.ModelProto:
    """`options` are those of `torch.onnx.export`."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(), (*example.values(),), input_names=[*example], verbose=False, **options
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with the paths of the machine that it ran on.
    for annotated in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        annotated.ClearField("metadata_props")
    graph.ClearField("value_info")
    return model
