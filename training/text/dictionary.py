"""The words that count as rightly spelt in a language."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import wordfreq

from newsieve.features.text import Text, fold
from newsieve.features.words import Keys, keys_of

LISTED_WORDS = 60_000
# A word list from the web holds other languages' commonest words too.
NEIGHBOURS = ("en", "de", "es", "fr", "it", "nl", "pt", "sv", "id", "pl", "ro", "tr")
FOREIGN_RATIO = 30
FOREIGN_WORDS = 5_000
MIN_TEXTS = 2


def build_dictionary(language: str, texts: Sequence[Text]) -> Keys:
    """wordfreq's list for the language or, if it has none, the words that the texts repeat."""
    if language in wordfreq.available_languages():
        return _listed(language)
    counts = Counter(word for text in texts for word in set(text.words))
    return keys_of(word for word, count in counts.items() if count >= MIN_TEXTS)


@cache
def _listed(language: str) -> Keys:
    words = wordfreq.top_n_list(language, LISTED_WORDS)
    own = wordfreq.get_frequency_dict(language)
    foreign = set()
    for neighbour in NEIGHBOURS:
        theirs = wordfreq.get_frequency_dict(neighbour, "small")
        for word in wordfreq.top_n_list(neighbour, FOREIGN_WORDS, "small"):
            if len(word) > 1 and theirs[word] > FOREIGN_RATIO * own.get(word, 0):
                foreign.add(word)
    return keys_of(fold(word) for word in words if word not in foreign)
