"""The weights file: int8 matrices with their scales, read by ONNX Runtime and by torch alike."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from newsieve.models.bert.config import WEIGHTS, EncoderConfig
from newsieve.models.bert.encoder import Encoder

INT8_PEAK = 127
# Processors without VNNI add pairs of products in 16 bits, which larger weights would overflow.
WEIGHT_PEAK = 64


def quantise(matrix: Tensor, peak: int) -> tuple[Tensor, Tensor]:
    """Int8 codes, and the scale of each row."""
    scale = matrix.detach().abs().amax(dim=1).clamp(min=1e-12) / peak
    return (matrix.detach() / scale[:, None]).round().to(torch.int8), scale


def load_encoder(folder: Path) -> Encoder:
    """A bundle's `bert` part in fp32."""
    stored = load_file(folder / WEIGHTS)
    for key in [key for key in stored if key.endswith(".codes")]:
        module = key.removesuffix(".codes")
        codes, scale = stored.pop(key), stored.pop(f"{module}.scale")
        # ONNX multiplies by [inputs, outputs] matrices, and torch by their transpose.
        rows = codes.T.contiguous() if module.startswith("layers.") else codes
        stored[f"{module}.weight"] = rows * scale[:, None]
    with torch.device("meta"):
        encoder = Encoder(EncoderConfig.read(folder))
    encoder.load_state_dict(stored, assign=True)
    return encoder.eval()
