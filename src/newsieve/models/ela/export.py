"""Writes a `SpliceFinder` as a bundle part: one ONNX graph, with its weights in half precision."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from newsieve.models.ela.finder import SpliceFinder
from newsieve.models.ela.serving import FORMAT_VERSION, GRAPH


def export(finder: SpliceFinder, folder: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    any_size = torch.export.Dim.DYNAMIC
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            finder.eval(),
            (torch.zeros(1, 72, 104, 6, dtype=torch.uint8), torch.zeros(1, 3, 9, 13)),
            input_names=["planes", "matches"],
            output_names=["logit", "blocks"],
            dynamic_shapes=({1: any_size, 2: any_size}, {2: any_size, 3: any_size}),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    model.model_version = FORMAT_VERSION
    graph = model.graph
    # The exporter's notes hold stack traces, with the paths of the machine that it ran on.
    for annotated in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        annotated.ClearField("metadata_props")
    graph.ClearField("value_info")
    _halve_kernels(graph)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(model.SerializeToString())


def _halve_kernels(graph: onnx.GraphProto) -> None:
    """ONNX Runtime widens them again as it loads the graph, and computes in fp32."""
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) == 4:
            name, half = tensor.name, onnx.numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
