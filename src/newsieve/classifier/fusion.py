"""Signals into calibrated scores."""

from collections.abc import Mapping, Sequence

import numpy as np

from newsieve.classifier.findings import Batch, Findings
from newsieve.features.arrays import Floats, Mask
from newsieve.features.odds import log_odds, probability
from newsieve.features.passages import has_body
from newsieve.models.manifest import HEADS, Fusion, Head, Manifest

HeadScores = Mapping[Head, Floats]


def fusion_input(signal: str, values: Floats) -> Floats:
    """Models report probabilities, but it is their log-odds that add up."""
    return log_odds(values) if signal.startswith(("bert.", "terms.", "vilbert.")) else values


def fuse(fusions: Sequence[Fusion], signals: Mapping[str, Floats], with_body: Mask) -> Floats:
    """For each item, the score of the first fusion that applies to it; NaN if none does."""
    fused = np.full(len(with_body), np.nan, np.float32)
    for fusion in fusions:
        open_rows = np.isnan(fused) & (with_body | (not fusion.needs_body))
        if open_rows.any() and fusion.weights.keys() <= signals.keys():
            # A missing signal is NaN, which leaves the item to the next fusion.
            total = np.full(open_rows.sum(), fusion.bias, np.float32)
            for signal, weight in fusion.weights.items():
                total += weight * fusion_input(signal, signals[signal][open_rows])
            fused[open_rows] = total
    return probability(fused)


def score(manifest: Manifest, batch: Batch, findings: Findings) -> HeadScores:
    scores = {head: np.full(findings.size, np.nan, np.float32) for head in HEADS}
    with_body = np.array([has_body(text) for text in batch.texts], np.bool_)
    for code, language in manifest.languages.items():
        rows = batch.rows_in(code)
        if len(rows):
            signals = {name: column[rows] for name, column in findings.signals.items()}
            for head, fusions in language.heads.items():
                scores[head][rows] = fuse(fusions, signals, with_body[rows])
    return scores
