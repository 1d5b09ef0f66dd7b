"""Finds new narratives: words that have suddenly become common, in the same items.

EM alone would fold a small new story into a large old topic, where nobody would see it rise.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from newsieve.features.arrays import Mask
from newsieve.features.documents import Documents
from newsieve.features.words import Keys
from newsieve.models.topics.window import Window

# The surprise (see `Window.surprise`) that a word needs to start a search, that it needs to join
# a narrative, and that a narrative's words need together.
_LEAD_SURPRISE = 5.0
_WORD_SURPRISE = 1.0
_NARRATIVE_SURPRISE = 25.0
_MOST_LEADS = 30
_FEWEST_ITEMS = 8


class Narrative(NamedTuple):
    terms: Keys
    """The ones that mark it."""
    items: Documents


def find_narratives(window: Window) -> Iterator[Narrative]:
    """The most surprising first."""
    uses = _RecentUses(window)
    untried = uses.surprise.copy()
    for _ in range(_MOST_LEADS):
        if untried.max(initial=0) < _LEAD_SURPRISE:
            return
        lead = untried.argmax()
        untried[lead] = 0
        items = uses.items_with(np.arange(len(untried)) == lead, at_least=1)
        # The lead's items show some of the words, and the items with those show the rest.
        for _ in range(2):
            words = uses.companions(items)
            items = uses.items_with(words, at_least=2 if words.sum() < 6 else 3)
        if uses.surprise[words].sum() >= _NARRATIVE_SURPRISE and items.sum() >= _FEWEST_ITEMS:
            untried[words] = 0
            yield Narrative(uses.vocabulary[words], window.documents.select(items))


class _RecentUses:
    """Which recent items have which of the words that are on the increase."""

    def __init__(self, window: Window) -> None:
        # A term counts once per item, or one item that repeats a word would look like a burst.
        documents, _ = window.documents.distinct()
        self.vocabulary, words = np.unique(documents.terms, return_inverse=True)
        items = documents.owners
        self._is_recent = window.recent
        recent = self._is_recent[items]
        totals = np.bincount(words)
        self._totals = np.bincount(words[recent], minlength=len(totals))
        self.surprise = window.surprise(self._totals, totals)
        kept = recent & (self.surprise > _WORD_SURPRISE)[words]
        self._words, self._items = words[kept], items[kept]

    def items_with(self, words: Mask, at_least: int) -> Mask:
        found = np.bincount(self._items[words[self._words]], minlength=len(self._is_recent))
        return found >= at_least

    def companions(self, items: Mask) -> Mask:
        """The words that many of these items have, and far more often than other items."""
        together = np.bincount(self._words[items[self._items]], minlength=len(self._totals))
        by_chance = self._totals * items.sum() / self._is_recent.sum()
        companions: Mask = (together >= max(3, items.sum() / 10)) & (together > 3 * by_chance)
        return companions
