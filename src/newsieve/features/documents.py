"""Texts as topic models read them: without stop words, stemmed, and hashed to terms.

A hash means the same to every model, so a text becomes terms without a vocabulary.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np
import Stemmer

from newsieve.features import stop_words
from newsieve.features.arrays import Indices, Ints, Mask
from newsieve.features.words import CACHED_WORDS, Keys

_NO_TERM = 0
_LONGEST_WORD = 30


class Wording(NamedTuple):
    """Normalised words. Any language but Turkish gets the English stop words and stemmer."""

    words: Sequence[str]
    language: str | None


class Documents(NamedTuple):
    """The terms of several texts, end to end, and how many each has."""

    terms: Keys
    lengths: Ints

    @property
    def owners(self) -> Indices:
        """The document of each term."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def tally(self, chosen_terms: Mask) -> Ints:
        """How many of each document's terms are chosen."""
        return np.bincount(self.owners[chosen_terms], minlength=len(self.lengths)).astype(np.int32)

    def select(self, chosen: Mask) -> "Documents":
        return Documents(self.terms[np.repeat(chosen, self.lengths)], self.lengths[chosen])

    def with_triples(self) -> "Documents":
        """The ones that are long enough to learn from."""
        return self.select(self.lengths >= 3)

    def distinct(self) -> tuple["Documents", Indices]:
        """The documents with each of their terms once, and how often it was there."""
        pairs, repeats = np.unique(self.owners << 32 | self.terms, return_counts=True)
        lengths = np.bincount(pairs >> 32, minlength=len(self.lengths))
        return Documents(pairs.astype(np.uint32), lengths.astype(np.int32)), repeats

    def batches(self, size: int) -> Iterator["Documents"]:
        cuts = np.arange(size, len(self.lengths), size)
        terms = np.split(self.terms, np.cumsum(self.lengths)[cuts - 1])
        return map(Documents, terms, np.split(self.lengths, cuts))

    def triples(self, rows: Indices) -> Ints:
        """Every three consecutive terms of a document, given each term's row in a vocabulary."""
        owners = self.owners
        starts = np.flatnonzero(owners[:-2] == owners[2:])
        short_rows = rows.astype(np.int32)
        return np.stack([short_rows[starts + place] for place in range(3)], axis=1)


NO_DOCUMENTS = Documents(np.empty(0, np.uint32), np.empty(0, np.int32))


class _TermTable(dict[str, int]):
    """The term of each word of one language, worked out when the word is first met."""

    def __init__(self, algorithm: str, stopped: frozenset[str]) -> None:
        self._stemmer = Stemmer.Stemmer(algorithm, 0)
        self._stopped = stopped

    def __missing__(self, word: str) -> int:
        if len(word) > _LONGEST_WORD:
            return _NO_TERM
        if len(self) >= CACHED_WORDS:
            self.clear()
        root = self._without_ending(word)
        if root in self._stopped or (len(root) == 1 and root.isalpha()):
            term = _NO_TERM
        else:
            term = crc32(self._stemmer.stemWord(root).encode())
        self[word] = term
        return term

    def _without_ending(self, word: str) -> str:
        return word.removesuffix("'s")


class _TurkishTermTable(_TermTable):
    def _without_ending(self, word: str) -> str:
        return word.partition("'")[0]


_ENGLISH = _TermTable("porter", stop_words.ENGLISH)
_TURKISH = _TurkishTermTable("turkish", stop_words.TURKISH)


def joined(parts: Sequence[Documents]) -> Documents:
    terms, lengths = zip(NO_DOCUMENTS, *parts, strict=True)
    return Documents(np.concatenate(terms), np.concatenate(lengths))


def to_documents(wordings: Sequence[Wording]) -> Documents:
    sizes = np.array([len(wording.words) for wording in wordings], np.int32)
    looked_up = (map(_table(language).__getitem__, words) for words, language in wordings)
    terms = np.fromiter(chain.from_iterable(looked_up), np.uint32, sizes.sum())
    kept = terms != _NO_TERM
    return Documents(terms[kept], Documents(terms, sizes).tally(kept))


def spellings(wordings: Iterable[Wording]) -> dict[int, str]:
    """The commonest word for each term, since people read "immigrants" more easily than a stem."""
    texts_in = defaultdict(list)
    for words, language in wordings:
        texts_in[language].append(words)
    uses = sorted(
        (count, -len(word), word, _table(language)[word])
        for language, texts in texts_in.items()
        for word, count in Counter(chain.from_iterable(texts)).items()
    )
    return {term: word for *_, word, term in uses}


def _table(language: str | None) -> _TermTable:
    return _TURKISH if language == "tr" else _ENGLISH
