"""The spelling-error and complexity scores of Mertoğlu and Genç (2020)."""

import re
from collections.abc import Sequence

import numpy as np

from newsieve.features.arrays import Floats, Mask
from newsieve.features.text import Text
from newsieve.features.words import Keys, Words, look_up

LONG_WORD_LETTERS = 9
# A stop after a single letter or a title is an abbreviation's.
SENTENCE_END = re.compile(r"[.!?](?<!\b\w\.)(?<!\b(?:mr|ms|dr|st|vs)\.)(?<!\bmrs\.) ")


def count_sentences(texts: Sequence[Text]) -> Floats:
    counts = [
        sum(1 + len(SENTENCE_END.findall(part)) for part in (text.headline, text.body) if part)
        for text in texts
    ]
    return np.maximum(np.array(counts, np.float32), 1)


def misspelt(words: Words, dictionary: Keys) -> Mask:
    """Words of letters alone that the dictionary has neither as written nor by their root."""
    known = look_up(dictionary, words.raw)[1] | look_up(dictionary, words.root)[1]
    return (words.letters > 0) & ~known


def spelling(words: Words, sentences: Floats, dictionary: Keys) -> Floats:
    """Spelling errors per sentence."""
    return words.total(misspelt(words, dictionary)) / sentences


def complexity(words: Words, sentences: Floats) -> Floats:
    """Mean sentence length plus the percentage of words over nine letters, divided by ten."""
    long_share = words.total(words.letters > LONG_WORD_LETTERS) / np.maximum(words.counts, 1)
    return ((words.counts / sentences + 100 * long_share) / 10).astype(np.float32)
