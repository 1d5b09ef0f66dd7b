"""Fits a batch of any size into the few fixed shapes that CUDA graphs need."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from torch import Tensor

from newsieve.features.arrays import Ints
from newsieve.models.bert.tokenizer import Tokens

# One tile of 128 tokens for each of an H100's 132 multiprocessors.
TOKEN_BUDGET = 132 * 128
# A slot has room for one text per this many tokens. Spare texts cost almost nothing.
TOKENS_PER_TEXT = 8
# Four sizes to each doubling, so that at most a fifth of a large slot is spare.
SLOT_TOKENS = (
    *(32, 64, 128, 192),
    *(quarters << doublings for doublings in range(6, 12) for quarters in (4, 5, 6, 7)),
    TOKEN_BUDGET,
)


class Filled(NamedTuple):
    values: Ints
    texts: int


def empty_slot(size: int) -> Ints:
    """Room for `size` ids and then the offsets, in one array, so that one copy moves both."""
    return np.zeros(size + size // TOKENS_PER_TEXT + 1, np.int32)


def split_slot(values: Tensor) -> tuple[Tensor, Tensor]:
    """The ids, and the offsets."""
    size = len(values) // (TOKENS_PER_TEXT + 1) * TOKENS_PER_TEXT
    return values[:size], values[size:]


def fill_slots(tokens: Tokens) -> Iterator[Filled]:
    """The texts in order: as many as the largest slot takes, in the smallest that takes them."""
    ends = np.cumsum(tokens.lengths)
    first = start = 0
    while first < len(ends):
        offsets = ends[first : first + TOKEN_BUDGET // TOKENS_PER_TEXT] - start
        texts = int(offsets.searchsorted(TOKEN_BUDGET, side="right"))
        used = int(offsets[texts - 1])
        size = SLOT_TOKENS[bisect_left(SLOT_TOKENS, max(used, texts * TOKENS_PER_TEXT))]
        values = empty_slot(size)
        values[:used] = tokens.ids[start : start + used]
        values[size + 1 :] = used
        values[size + 1 : size + 1 + texts] = offsets[:texts]
        yield Filled(values, texts)
        first, start = first + texts, start + used
