"""The root of a folded word, by the Snowball stemmer of its language."""

from collections.abc import Callable
from functools import cache

import Stemmer

from newsieve.features import turkish


@cache
def root_finder(language: str) -> Callable[[str], str]:
    """In a language that has no stemmer, a word is its own root."""
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord
    except KeyError:
        stem = str

    def root(word: str) -> str:
        # An apostrophe parts a word from its suffix (Ankara'da) or its article (l'homme).
        first, _, rest = word.partition("'")
        word = first if len(first) >= 2 or len(rest) <= 2 else rest
        if language == "tr":
            return stem(turkish.harmonise(word)).replace("ı", "i") or word
        return stem(word)

    return root
