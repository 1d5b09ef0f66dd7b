"""ViLBERT on a GPU: tokens without padding, fused kernels, and a CUDA graph for each size."""

import copy
from dataclasses import dataclass, replace
from threading import Lock
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from newsieve.features.arrays import Ints
from newsieve.models.bert.encoder import Layer
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.gpu.graphs import Graphs, require_gpu
from newsieve.models.gpu.kernels import add_layer_norm, attend
from newsieve.models.gpu.packed import MIXED, Precision, after_attention
from newsieve.models.vilbert.model import Vilbert
from newsieve.models.vilbert.regions import Regions

MOST_PAIRS = 128
_SLOT_PAIRS = (1, 8, 32, 64, MOST_PAIRS)
_SLOT_TOKENS_PER_PAIR = (12, 16, 24, 40)


@dataclass(frozen=True)
class _Packed:
    """A `Stream` of sequences laid end to end."""

    tokens: Tensor
    residual: Tensor
    offsets: Tensor

    def attend(self, layer: Layer, qkv: Tensor, source: Self, source_qkv: Tensor) -> Self:
        queries, _, _ = qkv.chunk(3, dim=1)
        _, keys, values = source_qkv.chunk(3, dim=1)
        attended = attend(queries, keys, values, self.offsets, source.offsets, layer.heads)
        tokens, residual = after_attention(layer, attended, self.residual)
        return replace(self, tokens=tokens, residual=residual)

    def first(self) -> Tensor:
        return self.residual[self.offsets[:-1].clamp(max=len(self.residual) - 1)].float()


class PackedVilbert:
    """Every shape follows from those of its inputs, so a call can be recorded as a CUDA graph."""

    def __init__(self, model: Vilbert, device: str, precision: Precision = MIXED) -> None:
        self._model = model = copy.deepcopy(model).requires_grad_(False).eval().to(device)
        self._precision = precision
        for stack in (model.text.layers, model.regions, model.picture_layers, model.co_attention):
            for module in stack.modules():
                if isinstance(module, nn.Linear):
                    module.to(precision.products)

    def __call__(self, ids: Tensor, positions: Tensor, offsets: Tensor, regions: Regions) -> Tensor:
        """One logit for each pair. Ids past the last offset, and empty texts, are spare."""
        words, visual = self._model.text.embeddings, self._model.regions
        text = self._embed(words.words(ids), words.positions(positions), words.norm, offsets)
        features, boxes = (each.flatten(0, 1).to(self._precision.products) for each in regions)
        starts = torch.arange(len(offsets), dtype=offsets.dtype, device=offsets.device)
        picture = self._embed(
            visual.features(features),
            visual.boxes(boxes),
            visual.norm,
            starts * regions.boxes.shape[1],
        )
        return self._model.join(text, picture)

    def _embed(self, what: Tensor, where: Tensor, norm: nn.LayerNorm, offsets: Tensor) -> _Packed:
        products, residuals = self._precision
        return _Packed(*add_layer_norm(what, where.to(residuals), norm, products), offsets)


class GpuVilbert:
    """Answers as a `Vilbert` does, for up to `MOST_PAIRS`. Threads may call it at the same time."""

    def __init__(self, model: Vilbert) -> None:
        require_gpu()
        config = model.config
        packed = PackedVilbert(model, "cuda")
        # Regions are made on the GPU, so the graphs read them there rather than from the host.
        self._regions = Regions(
            *(
                torch.zeros(MOST_PAIRS, config.size.grid_side**2 + 1, width).to(
                    "cuda", MIXED.products
                )
                for width in (config.region_features, 5)
            )
        )
        self._filling = Lock()
        self._slots = [
            (pairs, pairs * tokens)
            for pairs in _SLOT_PAIRS
            for tokens in (*_SLOT_TOKENS_PER_PAIR, config.text.max_tokens)
        ]

        def score(tokens: Tensor, offsets: Tensor) -> Tensor:
            regions = Regions(*(slot[: len(offsets) - 1] for slot in self._regions))
            return packed(tokens[0], tokens[1], offsets, regions)

        self._graphs = Graphs(score, (_empty_slot(*slot) for slot in reversed(self._slots)))

    def __call__(self, texts: Tokens, regions: Regions) -> Tensor:
        pairs, used = len(texts.lengths), len(texts.ids)
        fitting = next(slot for slot in self._slots if slot[0] >= pairs and slot[1] >= used)
        tokens, offsets = _empty_slot(*fitting)
        tokens[:, :used] = texts.ids, texts.positions
        offsets[:pairs], offsets[pairs:] = texts.starts, used
        with self._filling:
            for slot, given in zip(self._regions, regions, strict=True):
                slot[:pairs] = given
            # The graphs run on a stream of their own, which does not wait for this one.
            torch.cuda.current_stream().synchronize()
            (logits,) = self._graphs.replay([(tokens, offsets)])
        return torch.from_numpy(logits[:pairs])


def _empty_slot(pairs: int, tokens: int) -> tuple[Ints, Ints]:
    """Room for ids and their positions, and for offsets."""
    return np.zeros((2, tokens), np.int32), np.zeros(pairs + 1, np.int32)
