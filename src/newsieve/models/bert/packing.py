"""Texts laid end to end in rows of one length, so that training spends little on padding."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from newsieve.models.bert.tokenizer import Tokens


class PackedRows:
    """A `Layout` over [rows, row_length] tokens. A mask keeps attention inside each text."""

    def __init__(self, tokens: Tokens, row_length: int, device: torch.device | str = "cpu") -> None:
        lengths = tokens.lengths
        starts = _place(lengths.tolist(), row_length)
        rows = int(starts.max()) // row_length + 1
        slots = np.repeat(starts, lengths) + tokens.positions
        grid = np.zeros((3, rows * row_length), np.int64)
        grid[2] = len(lengths)  # Spare slots form one more text, which is never read.
        grid[:, slots] = tokens.ids, tokens.positions, np.repeat(np.arange(len(lengths)), lengths)

        on_device = torch.from_numpy(grid).to(device, non_blocking=True).view(3, rows, row_length)
        self.ids, self.positions, self._owners = on_device
        self._starts = torch.from_numpy(starts).to(device, non_blocking=True)
        self._lengths = torch.from_numpy(lengths).to(device, non_blocking=True)
        self._same_text = self._owners[:, None, :, None] == self._owners[:, None, None, :]

    @cached_property
    def _barrier(self) -> Tensor:
        return torch.where(self._same_text, 0.0, -torch.inf)

    def attend(self, qkv: Tensor, heads: int, bias: Tensor | None) -> Tensor:
        added = (self._barrier if bias is None else self._barrier + bias).to(qkv.dtype)
        queries, keys, values = qkv.unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        if qkv.is_cuda:
            attended = functional.scaled_dot_product_attention(queries, keys, values, added)
        else:
            # Written out, it trains four times as fast as the CPU's fused kernel does in bf16.
            scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT
            attended = (scores + added).softmax(dim=-1) @ values
        return attended.transpose(1, 2).flatten(2)

    def padded(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """A row for each text, and the mask of its real tokens."""
        places = torch.arange(int(self._lengths.max()), device=ids.device)
        mask = places < self._lengths[:, None]
        return ids.flatten()[(self._starts[:, None] + places) * mask], mask

    def first(self, tokens: Tensor) -> Tensor:
        return tokens.flatten(0, 1).index_select(0, self._starts)

    def mean(self, tokens: Tensor) -> Tensor:
        sums = tokens.new_zeros(len(self._lengths) + 1, tokens.shape[-1])
        sums = sums.index_add(0, self._owners.flatten(), tokens.flatten(0, 1))
        return sums[:-1] / self._lengths[:, None]


def _place(lengths: list[int], row_length: int) -> np.ndarray:
    """Each text's first slot. A row takes the longest texts left, then the shortest."""
    waiting = sorted(range(len(lengths)), key=lengths.__getitem__)
    starts = [0] * len(lengths)
    shortest, row_start, used = 0, 0, 0
    while shortest < len(waiting):
        if used + lengths[waiting[-1]] <= row_length:
            text = waiting.pop()
        elif used + lengths[waiting[shortest]] <= row_length:
            text = waiting[shortest]
            shortest += 1
        else:
            row_start, used = row_start + row_length, 0
            continue
        starts[text] = row_start + used
        used += lengths[text]
    return np.array(starts, np.int64)
