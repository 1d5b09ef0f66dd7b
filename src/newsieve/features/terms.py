"""TF-IDF over each word's forms and over pairs of neighbouring roots."""

from dataclasses import dataclass

import numpy as np

from newsieve.features.arrays import Floats, Indices
from newsieve.features.words import Keys, Words, look_up

_ODD_MULTIPLIER = np.uint32(0x9E3779B1)


def term_keys(words: Words) -> Keys:
    """[kinds, words] keys: as written, root, opening, ending, and the root with the one before."""
    opens_text = np.diff(words.owners, prepend=-1) > 0
    before = np.where(opens_text, np.uint32(0), np.roll(words.root, 1))
    pairs = before * _ODD_MULTIPLIER + words.root
    kinds = np.stack([words.raw, words.root, words.opening, words.ending, pairs])
    # An offset for each kind keeps a word apart from a root with the same letters.
    keys: Keys = kinds + np.arange(len(kinds), dtype=np.uint32)[:, None]
    return keys


@dataclass(frozen=True)
class WeightedTerms:
    """The known terms of a batch, each once per text, as a sparse matrix with unit-length rows."""

    texts: Indices
    columns: Indices
    values: Floats
    words: Indices
    """The first word in which the text has the term."""


def weigh_terms(words: Words, vocabulary: Keys, idf: Floats) -> WeightedTerms:
    keys = term_keys(words).ravel()
    owners = np.tile(words.owners, len(keys) // max(len(words.owners), 1))
    # Sorting by key first also makes the look-up walk the vocabulary in order.
    entries, firsts = np.unique(keys.astype(np.int64) << 31 | owners, return_index=True)
    columns, known = look_up(vocabulary, (entries >> 31).astype(np.uint32))
    columns, firsts = columns[known], firsts[known]
    texts, values = owners[firsts], idf[columns]
    lengths = np.sqrt(np.bincount(texts, values * values, len(words.counts)))
    values = (values / lengths[texts]).astype(np.float32)
    return WeightedTerms(texts, columns, values, firsts % max(len(words.owners), 1))
