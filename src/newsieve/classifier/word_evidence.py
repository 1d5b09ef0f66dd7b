"""The words that weighed most in the term model, in the direction of each item's label."""

import numpy as np

from newsieve.classifier.findings import Batch, Findings
from newsieve.classifier.margins import Margins
from newsieve.features import turkish
from newsieve.features.arrays import Floats, Indices
from newsieve.features.words import Words
from newsieve.models.lexicon.model import Reading
from newsieve.schemas import Evidence

SHOWN_WORDS = 3


def add_word_evidence(batch: Batch, findings: Findings, margins: Margins) -> None:
    for rows, reading in findings.readings:
        weights, kinds = _towards_label(reading, margins.satire[rows] > 0, margins.false[rows] > 0)
        heaviest = _heaviest(reading.words, weights)
        for row, kind, places in zip(rows.tolist(), kinds, heaviest, strict=True):
            words = batch.texts[row].words
            shown = list(dict.fromkeys([words[place] for place in places if place >= 0]))
            if batch.languages[row] == "tr":
                item = batch.items[row]
                shown = turkish.respell(shown, f"{item.text} {item.body or ''}")
            if shown:
                summary = f"typical of {kind}: {', '.join(shown)}"
                findings.evidence[row].insert(0, Evidence(kind="words", summary=summary))


def _towards_label(
    reading: Reading, is_satire: np.ndarray, is_false: np.ndarray
) -> tuple[Floats, list[str]]:
    """Each word's weight for what its text was taken for, and the name of that for each text."""
    by_head, owners = reading.word_weights, reading.words.owners
    satire = by_head.get("satire", np.zeros(len(owners), np.float32))
    false = by_head.get("false", np.zeros(len(owners), np.float32))
    genuine, genuine_kind = (-satire, "news") if "satire" in by_head else (-false, "true claims")
    weights = np.select([is_satire[owners], is_false[owners]], [satire, false], genuine)
    kinds = np.select([is_satire, is_false], ["satire", "false claims"], genuine_kind)
    return weights.astype(np.float32), kinds.tolist()


def _heaviest(words: Words, weights: Floats) -> list[list[int]]:
    """For each text, the places of its words of highest positive weight, padded with -1."""
    starts: Indices = np.cumsum(words.counts) - words.counts
    order = np.lexsort((-weights, words.owners))
    ranks = np.arange(SHOWN_WORDS)
    chosen = order[np.minimum(starts[:, None] + ranks, len(order) - 1)]
    valid = (ranks < words.counts[:, None]) & (weights[chosen] > 0)
    places: list[list[int]] = np.where(valid, chosen - starts[:, None], -1).tolist()
    return places
