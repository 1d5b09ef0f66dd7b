"""Writes a `SpliceFinder` as a bundle part: one ONNX graph."""

import logging
import warnings
from pathlib import Path

import torch

from newsieve.models.ela.finder import SpliceFinder
from newsieve.models.ela.inputs import PLANES
from newsieve.models.ela.serving import FORMAT_VERSION, GRAPH


def export(finder: SpliceFinder, folder: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    any_size = torch.export.Dim.DYNAMIC
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            finder.eval(),
            (torch.zeros(1, 72, 104, PLANES, dtype=torch.int8), torch.zeros(1, 3, 9, 13)),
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
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(model.SerializeToString())
