"""The last items of a stream, as terms: the recent ones are compared with the earlier ones."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from newsieve.features.arrays import Mask
from newsieve.features.documents import NO_DOCUMENTS, Documents, joined

WINDOW_ITEMS = 20_000
RECENT_ITEMS = 5_000


@dataclass(frozen=True)
class Window:
    documents: Documents = NO_DOCUMENTS
    flagged: Mask = field(default_factory=lambda: np.empty(0, np.bool_))
    seen: int = 0
    """All the items that have passed through."""

    def __len__(self) -> int:
        return len(self.flagged)

    @property
    def recent(self) -> Mask:
        """The newest items: never more than half, or nothing would be left to compare with."""
        return np.arange(len(self)) >= max(len(self) - RECENT_ITEMS, len(self) // 2)

    def extended(self, documents: Documents, flagged: Mask) -> "Window":
        terms, lengths = joined([self.documents, documents])
        lengths = lengths[-WINDOW_ITEMS:]
        return Window(
            Documents(terms[len(terms) - lengths.sum() :], lengths),
            np.concatenate([self.flagged, flagged])[-WINDOW_ITEMS:],
            self.seen + len(flagged),
        )

    def surprise(self, recent: NDArray[np.intp], total: NDArray[np.intp]) -> NDArray[np.float64]:
        """The log-likelihood ratio for "each has become more common" against "it is as before".

        Of `total` items with some property, `recent` are recent. Chance gives 10 or more about
        once in 200,000 times.
        """
        expected = total * self.recent.mean()
        earlier = total - recent
        with np.errstate(divide="ignore", invalid="ignore"):
            gained = recent * np.log(recent / expected)
            lost = earlier * np.log(np.maximum(earlier, 1) / (total - expected))
            return np.where(recent > expected, gained + lost, 0.0)
