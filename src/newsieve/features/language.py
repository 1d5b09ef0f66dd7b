"""Which language a text is in.

CLD2 proposes and the bundle's dictionaries check: on a few words alone it takes some English for
Danish or Scots, and some Spanish for English.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pycld2

from newsieve.features.text import Text
from newsieve.features.words import Keys, index_words, look_up

UNKNOWN = "und"
SAMPLE_CHARACTERS = 600
SAMPLE_WORDS = 60
# Shares of a text's words that a dictionary must hold, to confirm CLD2 and to overrule it.
CONFIRMING_SHARE = 0.4
OVERRULING_SHARE = 0.7
# CLD2's codes that are not ISO 639-1's.
_CODES = {"un": UNKNOWN, "iw": "he", "jw": "jv", "zh-Hant": "zh"}


def detect_languages(
    texts: Sequence[Text], declared: Sequence[str | None], dictionaries: Mapping[str, Keys]
) -> list[str | None]:
    """An ISO 639 code for each text; None where there are no words."""
    proposed = [_propose(text, hint) for text, hint in zip(texts, declared, strict=True)]
    found = list(proposed)
    best = np.zeros(len(texts))
    for language, dictionary in dictionaries.items():
        rows = [
            row
            for row, code in enumerate(proposed)
            if code == language or (code and code not in dictionaries)
        ]
        shares = _known_shares([texts[row] for row in rows], language, dictionary)
        for row, share in zip(rows, shares, strict=True):
            if proposed[row] == language:
                found[row] = language if share >= CONFIRMING_SHARE else UNKNOWN
            elif share >= OVERRULING_SHARE and share > best[row]:
                found[row], best[row] = language, share
    return found


def _propose(text: Text, declared: str | None) -> str | None:
    if not text.words:
        return None
    sample = f"{text.headline[:SAMPLE_CHARACTERS]} {text.body[:SAMPLE_CHARACTERS]}"
    # As an HTTP header, a hint may take any form, such as tr-TR, and an unknown one is ignored.
    hint = declared[:16] if declared and declared.isascii() and declared.isprintable() else ""
    guesses = pycld2.detect(
        sample, isPlainText=True, bestEffort=True, hintLanguageHTTPHeaders=hint
    )[2]
    code: str = guesses[0][1]
    return _CODES.get(code, code)


def _known_shares(texts: Sequence[Text], language: str, dictionary: Keys) -> list[float]:
    if not texts:
        return []
    words = index_words([text.words[:SAMPLE_WORDS] for text in texts], language)
    spelt = words.letters > 0
    known = look_up(dictionary, words.raw)[1] & spelt
    shares: list[float] = (words.total(known) / np.maximum(words.total(spelt), 1)).tolist()
    return shares
