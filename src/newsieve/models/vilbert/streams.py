"""A batch of token sequences on its way through the layers."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from newsieve.models.bert.encoder import Embeddings, Layer
from newsieve.models.bert.tokenizer import Tokens


class Stream(Protocol):
    """Hides how the tokens are laid out, so that one ViLBERT serves training and the GPU."""

    @property
    def tokens(self) -> Tensor: ...

    def attend(self, layer: Layer, qkv: Tensor, source: Self, source_qkv: Tensor) -> Self:
        """The stream after `layer`, where its queries met the keys and values of `source`."""

    def first(self) -> Tensor:
        """Each sequence's first token."""


@dataclass(frozen=True)
class Padded:
    """[sequences, longest, width] tokens."""

    tokens: Tensor
    present: Tensor | None = None
    """Which tokens are not padding; None if all are."""

    @classmethod
    def of_text(cls, texts: Tokens, embeddings: Embeddings) -> Self:
        present = np.arange(texts.lengths.max()) < texts.lengths[:, None]
        grid = np.zeros(present.shape, np.int64)
        grid[present] = texts.ids
        device = embeddings.words.weight.device
        ids = torch.from_numpy(grid).to(device)
        positions = torch.arange(ids.shape[1], device=device)
        return cls(embeddings(ids, positions), torch.from_numpy(present).to(device))

    def attend(self, layer: Layer, qkv: Tensor, source: Self, source_qkv: Tensor) -> Self:
        queries, _, _ = _by_head(qkv, layer.heads)
        _, keys, values = _by_head(source_qkv, layer.heads)
        mask = None if source.present is None else source.present[:, None, None]
        attended = functional.scaled_dot_product_attention(queries, keys, values, mask)
        return replace(self, tokens=layer.absorb(self.tokens, attended.transpose(1, 2).flatten(2)))

    def first(self) -> Tensor:
        return self.tokens[:, 0]


def _by_head(qkv: Tensor, heads: int) -> Tensor:
    return torch.unflatten(qkv, -1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
