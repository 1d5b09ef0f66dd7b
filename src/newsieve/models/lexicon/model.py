"""One language's tables, and the inline signals that they give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from newsieve.features.arrays import Floats
from newsieve.features.lexicon import Lexicon
from newsieve.features.odds import probability
from newsieve.features.style import complexity, count_sentences, spelling
from newsieve.features.terms import weigh_terms
from newsieve.features.text import Text
from newsieve.features.words import Keys, Words, index_words
from newsieve.models.manifest import HEADS, Head

# The paper's two scores keep their plain names for satire. Whether text is a claim needs none.
LEXICON_SUFFIXES: dict[Head, str] = {"satire": "", "false": "_false"}


@dataclass(frozen=True)
class HeadTables:
    term_weights: Floats
    bias: float
    raw: Lexicon
    root: Lexicon


@dataclass(frozen=True)
class Reading:
    signals: dict[str, Floats]
    words: Words
    word_weights: dict[Head, Floats]
    """What each word added to the log-odds of `terms.<head>`."""


@dataclass(frozen=True)
class LexiconModel:
    language: str
    dictionary: Keys
    terms: Keys
    idf: Floats
    heads: Mapping[Head, HeadTables]

    def read(self, texts: Sequence[Text]) -> Reading:
        words = index_words([text.words for text in texts], self.language)
        sentences = count_sentences(texts)
        terms = weigh_terms(words, self.terms, self.idf)
        signals, word_weights = {}, {}
        for head, tables in self.heads.items():
            added = terms.values * tables.term_weights[terms.columns]
            word_weights[head] = np.bincount(terms.words, added, len(words.raw)).astype(np.float32)
            signals[f"terms.{head}"] = probability(words.total(word_weights[head]) + tables.bias)
            if (suffix := LEXICON_SUFFIXES.get(head)) is not None:
                signals[f"lexicon.raw{suffix}"] = tables.raw.score(words.raw, words)
                signals[f"lexicon.root{suffix}"] = tables.root.score(words.root, words)
        signals["spelling"] = spelling(words, sentences, self.dictionary)
        signals["complexity"] = complexity(words, sentences)
        return Reading(signals, words, word_weights)

    def save(self, folder: Path) -> None:
        arrays: dict[str, Any] = {"idf": self.idf.astype(np.float16)}
        keys = {"dictionary": self.dictionary, "terms": self.terms}
        for head, tables in self.heads.items():
            arrays[f"{head}.bias"] = tables.bias
            arrays[f"{head}.terms"] = _shorten(tables.term_weights)
            for form, lexicon in (("raw", tables.raw), ("root", tables.root)):
                keys[f"{head}.{form}.keys"] = lexicon.keys
                arrays[f"{head}.{form}"] = _shorten(lexicon.log_odds)
        # The gaps between sorted keys are small, and so compress.
        arrays |= {name: np.diff(table, prepend=np.uint32(0)) for name, table in keys.items()}
        np.savez_compressed(folder / f"{self.language}.npz", **arrays)

    @classmethod
    def load(cls, folder: Path, language: str) -> "LexiconModel":
        with np.load(folder / f"{language}.npz") as stored:

            def keys(name: str) -> Keys:
                return np.cumsum(stored[name], dtype=np.uint32)

            def floats(name: str) -> Floats:
                return np.asarray(stored[name], np.float32)

            heads = {
                head: HeadTables(
                    floats(f"{head}.terms"),
                    float(stored[f"{head}.bias"]),
                    Lexicon(keys(f"{head}.raw.keys"), floats(f"{head}.raw")),
                    Lexicon(keys(f"{head}.root.keys"), floats(f"{head}.root")),
                )
                for head in HEADS
                if f"{head}.bias" in stored
            }
            return cls(language, keys("dictionary"), keys("terms"), floats("idf"), heads)


def _shorten(weights: Floats) -> np.ndarray:
    """Half precision with five bits of mantissa: within 2%, and half the size once compressed."""
    bits = weights.astype(np.float16).view(np.uint16)
    return ((bits + np.uint16(0x10)) & np.uint16(0xFFE0)).view(np.float16)
