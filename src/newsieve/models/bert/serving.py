"""The encoder as a `Network`: `ids` and `lengths` in, `logits` [texts, heads] out."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from newsieve.features.arrays import Floats
from newsieve.models.bert.config import EncoderConfig
from newsieve.models.bert.cpu import CpuEncoder
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.bundle import Bundle
from newsieve.models.network import Device, Tensors
from newsieve.schemas.errors import needs_extra


class BertNetwork:
    def __init__(self, config: EncoderConfig, encode: Callable[[Tokens], Floats]) -> None:
        self._config = config
        self._encode = encode

    def __call__(self, inputs: Tensors) -> Tensors:
        return {"logits": self._encode(Tokens(inputs["ids"], inputs["lengths"]))}

    def sample(self) -> Tensors:
        lengths = np.array([5, 9, 14], np.int32)
        ids = (2000 + 37 * np.arange(lengths.sum())) % self._config.vocabulary
        return {"ids": ids.astype(np.int32), "lengths": lengths}


def load(bundle: Bundle, device: Device) -> BertNetwork:
    folder = bundle.parts["bert"]
    return BertNetwork(EncoderConfig.read(folder), open_encoder(folder, device))


def open_encoder(folder: Path, device: Device = "cpu") -> Callable[[Tokens], Floats]:
    if EncoderConfig.read(folder).run_by_transformers:
        with needs_extra("torch"):
            from newsieve.models.bert.hub_encoder import HubEncoder
        return HubEncoder.load(folder).to(device).encode
    if device == "cpu":
        return CpuEncoder(folder)
    with needs_extra("torch"):
        from newsieve.models.bert.weights import load_encoder
        from newsieve.models.gpu.encoder import GpuEncoder
    return GpuEncoder(load_encoder(folder))
