"""Writes a `SpliceFinder` as a bundle part: one ONNX graph."""

from pathlib import Path

import torch

from newsieve.models.ela.finder import SpliceFinder
from newsieve.models.ela.inputs import PLANES
from newsieve.models.ela.serving import FORMAT_VERSION, GRAPH
from newsieve.models.onnx_export import trace


def export(finder: SpliceFinder, folder: Path) -> None:
    any_size = torch.export.Dim.DYNAMIC
    example = {
        "planes": torch.zeros(1, 72, 104, PLANES, dtype=torch.int8),
        "matches": torch.zeros(1, 3, 9, 13),
    }
    model = trace(
        finder,
        example,
        output_names=["logit", "blocks"],
        dynamic_shapes=({1: any_size, 2: any_size}, {2: any_size, 3: any_size}),
        opset_version=20,
    )
    model.model_version = FORMAT_VERSION
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(model.SerializeToString())
