"""Mixed lengths: a model that has seen only whole articles is lost on a headline."""

import random
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from newsieve.features.arrays import Indices, Mask
from newsieve.features.passages import has_body
from newsieve.features.text import Text, split_words

CUT_RANGES = ((6, 20), (20, 45), (45, 120))
LENGTHS_TRIED = (3, 5, 8, 12, 16, 20, 30, 45)
MOST_TEXTS_TRIED = 2000


def opening(text: Text, words: int) -> Text:
    """The start of a text, as if it came with no body."""
    start = " ".join(f"{text.headline} {text.body}".split(maxsplit=words)[:words])
    start_words = split_words(start)
    return Text(start, "", start_words, start_words)


def mix_lengths(texts: Sequence[Text], seed: int) -> tuple[list[Text], Indices]:
    """The texts, then shorter forms of the long ones; and the text that each came from."""
    lengths = random.Random(seed)
    mixed, origins = list(texts), list(range(len(texts)))
    for row, text in enumerate(texts):
        if has_body(text):
            cuts = {len(text.headline_words), *(lengths.randint(*span) for span in CUT_RANGES)}
            for words in sorted(cut for cut in cuts if 0 < cut < len(text.words)):
                mixed.append(opening(text, words))
                origins.append(row)
    return mixed, np.array(origins)


def fewest_words(
    genuine: Sequence[Text], flagged: Callable[[Indices, list[Text]], Mask], most_flagged: float
) -> int:
    """The least length from which on no more than this share of genuine openings is flagged.

    `flagged` judges the openings of the given rows.
    """
    sample = range(0, len(genuine), 1 + len(genuine) // MOST_TEXTS_TRIED)
    fewest = LENGTHS_TRIED[0]
    for words, next_words in pairwise(LENGTHS_TRIED):
        rows = np.array([row for row in sample if len(genuine[row].words) > words], np.intp)
        # A few long posts among headlines say nothing of the others.
        if len(rows) > len(sample) / 2:
            openings = [opening(genuine[row], words) for row in rows]
            if flagged(rows, openings).mean() > most_flagged:
                fewest = next_words
    return fewest
