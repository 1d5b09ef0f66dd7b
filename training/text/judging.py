"""From models that never saw some rows to how a language is judged: fusions and thresholds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from newsieve.classifier.fusion import fuse
from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.features.passages import has_body
from newsieve.features.text import Text
from newsieve.models.manifest import HEADS, Fusion, Head
from newsieve.training.text.examples import Examples
from newsieve.training.text.fusion import HeldOut, fit_fusion, inline_signals
from newsieve.training.text.lengths import fewest_words
from newsieve.training.text.thresholds import threshold_at

SignalReader = Callable[[Sequence[Text]], Mapping[str, Floats]]

FEWEST_PER_CLASS = 10
FUSION_FOLDS = 5
# How far over the budget short text may run before it is called too short.
BUDGET_SLACK = 2


@dataclass(frozen=True)
class HeadJudging:
    fusions: list[Fusion]
    threshold: float
    min_words: int
    scores: Floats
    """Of each held-out example."""


@dataclass(frozen=True)
class Validation:
    """Held-out examples, and for each of their folds the models that were trained without it."""

    examples: Examples
    folds: Indices
    readers: Mapping[int, SignalReader]

    def read(self, texts: Sequence[Text], folds: Indices) -> dict[str, Floats]:
        signals: dict[str, Floats] = {}
        for fold, reader in self.readers.items():
            rows = np.flatnonzero(folds == fold)
            for name, values in reader([texts[row] for row in rows.tolist()]).items():
                signals.setdefault(name, np.full(len(texts), np.nan, np.float32))[rows] = values
        return signals


def judge_head(
    head: Head, validation: Validation, signals: Mapping[str, Floats], flag_rate: float
) -> HeadJudging:
    examples, column = validation.examples, HEADS.index(head)
    positive, labelled = examples.targets[:, column] > 0.5, examples.weights[:, column] > 0
    with_body = _with_body(examples.texts)
    folds = np.arange(len(examples)) % FUSION_FOLDS
    rows = HeldOut(signals, positive, examples.weights[:, column], folds)

    text_signals = [name for name in [f"bert.{head}", *inline_signals(head)] if name in signals]
    body_signals = [name for name in [f"bert.body_{head}"] if name in signals]
    fusions = []
    if (picture := f"vilbert.{head}") in signals:
        with_picture = labelled & ~np.isnan(signals[picture])
        if _enough(positive[with_picture]):
            fusions.append(fit_fusion(rows.take(with_picture), [*text_signals, picture]))
    if _enough(positive[labelled & with_body]):
        fusion = fit_fusion(rows.take(labelled & with_body), text_signals + body_signals)
        fusions.append(fusion.model_copy(update={"needs_body": True}))
    short = labelled & ~with_body if _enough(positive[labelled & ~with_body]) else labelled
    fusions.append(fit_fusion(rows.take(short), text_signals))

    scores = fuse(fusions, signals, with_body)
    genuine = labelled & ~positive
    # The budget must hold for a feed of headlines and for a feed of articles alike.
    kinds = [genuine & kind for kind in (with_body, ~with_body)]
    kinds = [kind for kind in kinds if kind.sum() >= genuine.sum() / 10]
    threshold = max(threshold_at(scores[kind], flag_rate) for kind in kinds)

    genuine_rows = np.flatnonzero(genuine)

    def flagged(rows: Indices, openings: list[Text]) -> Mask:
        read = validation.read(openings, validation.folds[genuine_rows[rows]])
        return fuse(fusions, read, _with_body(openings)) > threshold

    genuine_texts = [examples.texts[row] for row in genuine_rows.tolist()]
    min_words = fewest_words(genuine_texts, flagged, BUDGET_SLACK * flag_rate)
    return HeadJudging(fusions, threshold, min_words, scores)


def _with_body(texts: Sequence[Text]) -> Mask:
    return np.array([has_body(text) for text in texts], np.bool_)


def _enough(positive: Mask) -> bool:
    return bool(min(positive.sum(), (~positive).sum()) >= FEWEST_PER_CLASS)
