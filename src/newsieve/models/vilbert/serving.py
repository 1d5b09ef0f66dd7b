"""ViLBERT as a `Network`: `text`, `lengths` and `pixels` in, `logits` [pairs, heads] out."""

from pathlib import Path

import numpy as np

from newsieve.models.bundle import Bundle
from newsieve.models.network import Device, Tensors
from newsieve.models.vilbert.config import PAIR_HEADS
from newsieve.models.vilbert.request import THUMBNAIL_SIDE, captions_of, pack
from newsieve.schemas.errors import needs_extra


class VilbertNetwork:
    """The logits of a head that the part lacks are NaN."""

    def __init__(self, folder: Path, device: Device) -> None:
        with needs_extra("torch"):
            from newsieve.models.vilbert.scorer import PairScorer
        self._scorers = {
            column: PairScorer(folder / head, device)
            for column, head in enumerate(PAIR_HEADS)
            if (folder / head).is_dir()
        }

    def __call__(self, inputs: Tensors) -> Tensors:
        captions = captions_of(inputs)
        logits = np.full((len(captions), len(PAIR_HEADS)), np.nan, np.float32)
        for column, scorer in self._scorers.items():
            logits[:, column] = scorer(captions, inputs["pixels"])
        return {"logits": logits}

    def sample(self) -> Tensors:
        shape = (THUMBNAIL_SIDE, THUMBNAIL_SIDE, 3)
        noise = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
        return pack(["a picture of nothing"], [noise])


def load(bundle: Bundle, device: Device) -> VilbertNetwork:
    return VilbertNetwork(bundle.parts["vilbert"], device)
