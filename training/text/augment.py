"""Altered copies of normalised text, which keep a model from learning an outlet by its subjects."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from newsieve.features.text import fold

_LETTERS = re.compile(r"[^\W\d_]+")


def find_names(headlines: Iterable[str]) -> dict[str, int]:
    """Words that headlines in sentence case nearly always give a capital, with their counts."""
    capitalised: Counter[str] = Counter()
    plain: Counter[str] = Counter()
    for headline in headlines:
        words = _LETTERS.findall(headline)[1:]
        capitals = [word for word in words if word[0].isupper()]
        long_and_plain = sum(len(word) > 4 and word.islower() for word in words)
        if headline[:1].isupper() and long_and_plain >= 2:
            capitalised.update(capitals)
            plain.update(word for word in words if word.islower())
    names: Counter[str] = Counter()
    for word, count in capitalised.items():
        names[fold(word)] += count
    return {name: n for name, n in names.items() if len(name) > 1 and n >= 2 + 6 * plain[name]}


class Augmenter:
    def __init__(self, names: Mapping[str, int], seed: int) -> None:
        self._names = names
        self._random = random.Random(seed)
        self._pool = list(names)
        self._cumulative = list(accumulate(count**0.75 for count in names.values()))

    def swap_names(self, text: str, chance: float) -> str:
        """With that chance, every name in the text gives way to one drawn from all outlets."""
        if not self._pool or self._random.random() >= chance:
            return text
        return _LETTERS.sub(self._other_name, text)

    def invent(self, texts: Sequence[str]) -> list[str]:
        """As many new texts, whose labels only a teacher model can give."""
        invented = []
        for text in texts:
            words = self.swap_names(text, 0.5).split()
            other = self._random.choice(texts).split()
            kind = self._random.random()
            if kind < 0.35:
                cut = self._random.uniform(0.25, 0.75)
                words = words[: round(cut * len(words))] + other[round(cut * len(other)) :]
            elif kind < 0.75:
                words = [self._keep_or_take(word, other) for word in words]
            else:
                words = [word for word in words if self._random.random() > 0.12]
            invented.append(" ".join(words) or text)
        return invented

    def _other_name(self, match: re.Match[str]) -> str:
        if match[0] not in self._names:
            return match[0]
        return self._random.choices(self._pool, cum_weights=self._cumulative)[0]

    def _keep_or_take(self, word: str, other: Sequence[str]) -> str:
        return self._random.choice(other) if other and self._random.random() < 0.15 else word
