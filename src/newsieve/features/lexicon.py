"""The raw-word and root-word lexicon scores of Mertoğlu and Genç (2020).

Their paper gives no formula. Ours is the mean, over a text's words, of each word's smoothed
log-odds between the two classes; a word that the lexicon lacks counts as zero.
"""

from dataclasses import dataclass

import numpy as np

from newsieve.features.arrays import Floats, Mask
from newsieve.features.words import Keys, Words, look_up

SMOOTHING = 1.0


@dataclass(frozen=True)
class Lexicon:
    keys: Keys
    log_odds: Floats

    @classmethod
    def fit(cls, keys: Keys, positive: Mask, min_count: int = 3) -> "Lexicon":
        """From the key of every word in a corpus, and whether its text is of the positive class."""
        distinct, rows, counts = np.unique(keys, return_inverse=True, return_counts=True)
        kept = counts >= min_count
        in_positive = np.bincount(rows[positive], minlength=len(distinct))[kept] + SMOOTHING
        in_negative = np.bincount(rows[~positive], minlength=len(distinct))[kept] + SMOOTHING
        odds = (in_positive / in_positive.sum()) / (in_negative / in_negative.sum())
        return cls(distinct[kept], np.log(odds).astype(np.float32))

    def score(self, keys: Keys, words: Words) -> Floats:
        """`keys` is `words.raw` or `words.root`, whichever this lexicon was fitted on."""
        rows, found = look_up(self.keys, keys)
        log_odds = np.zeros(len(keys), np.float32)
        log_odds[found] = self.log_odds[rows[found]]
        return (words.total(log_odds) / np.maximum(words.counts, 1)).astype(np.float32)
