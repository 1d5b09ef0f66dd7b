"""Normalised text into packed token ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import tokenizers

from newsieve.features.arrays import Indices, Ints
from newsieve.features.words import CACHED_WORDS

LONGEST_WORD = 100


@dataclass(frozen=True)
class Tokens:
    """Texts end to end, with no padding."""

    ids: Ints
    lengths: Ints

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.lengths, dtype=np.intp) - self.lengths

    @cached_property
    def positions(self) -> Indices:
        """Each token's place in its own text."""
        return np.arange(len(self.ids)) - np.repeat(self.starts, self.lengths)

    def take(self, rows: Indices) -> "Tokens":
        lengths = self.lengths[rows]
        shifts = self.starts[rows] - (np.cumsum(lengths) - lengths)
        return Tokens(self.ids[np.arange(lengths.sum()) + np.repeat(shifts, lengths)], lengths)


class Tokenizer:
    """Hub tokenizers split at spaces before all else, so each word's pieces can be cached."""

    def __init__(self, file: Path, max_tokens: int) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_file(str(file))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A "<s>" in someone's text is text.
        self._tokenizer.encode_special_tokens = True
        self._opening, self._closing = self._tokenizer.encode("").ids
        self._max_tokens = max_tokens
        self._pieces = lru_cache(CACHED_WORDS)(self._split)

    def _split(self, word: str) -> list[int]:
        pieces: list[int] = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        return pieces

    def encode(self, texts: Iterable[str]) -> Tokens:
        """Each text between its opening and closing token, cut to the encoder's limit."""
        ids: list[int] = []
        lengths = []
        for text in texts:
            start = len(ids)
            ids.append(self._opening)
            for word in text.split(maxsplit=self._max_tokens)[: self._max_tokens]:
                ids += self._pieces(word[:LONGEST_WORD])
            del ids[start + self._max_tokens - 1 :]
            ids.append(self._closing)
            lengths.append(len(ids) - start)
        return Tokens(np.array(ids, np.int32), np.array(lengths, np.int32))
