"""The encoder as a `Network`: `ids` and `lengths` in, `logits` [texts, heads] out."""

from collections.abc import Callable

import numpy as np

from newsieve.features.arrays import Floats
from newsieve.models.bert.config import EncoderConfig
from newsieve.models.bert.cpu import CpuEncoder
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.bundle import Bundle
from newsieve.models.network import Device, Tensors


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
    return BertNetwork(EncoderConfig.read(folder), CpuEncoder(folder))
