"""Fits a fusion on held-out rows. A signal joins only if it helps on rows it was not fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from newsieve.classifier.fusion import fusion_input
from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.models.lexicon.model import LEXICON_SUFFIXES
from newsieve.models.manifest import Fusion, Head
from newsieve.training.text.examples import balance

# The share of the loss that a signal must remove.
LEAST_GAIN = 0.005
# These have no direction of their own. A model's opinion may never count against itself.
STYLE_SIGNALS = ("spelling", "complexity")


@dataclass(frozen=True)
class HeldOut:
    """Signals of rows that the models behind them were not trained on."""

    signals: Mapping[str, Floats]
    positive: Mask
    weights: Floats
    folds: Indices

    def take(self, rows: Mask) -> "HeldOut":
        signals = {name: values[rows] for name, values in self.signals.items()}
        return HeldOut(signals, self.positive[rows], self.weights[rows], self.folds[rows])


def inline_signals(head: Head) -> list[str]:
    suffix = LEXICON_SUFFIXES.get(head)
    lexicons = [] if suffix is None else [f"lexicon.raw{suffix}", f"lexicon.root{suffix}"]
    return [f"terms.{head}", *lexicons, *STYLE_SIGNALS]


def fit_fusion(rows: HeldOut, candidates: Sequence[str]) -> Fusion:
    """Adds the most helpful signal until none helps. Scores assume equal classes."""
    inputs = {name: fusion_input(name, rows.signals[name]) for name in candidates}
    weights = balance(rows.positive[:, None].astype(np.float32), rows.weights[:, None])[:, 0]
    # With no signal that helps, the first candidate is kept, at whatever small weight it earns.
    best = _fit({candidates[0]: inputs[candidates[0]]}, rows.positive, weights)
    best_loss = np.log(2)
    chosen: dict[str, Floats] = {}
    while True:
        trials = []
        for name in inputs.keys() - chosen.keys():
            trial = chosen | {name: inputs[name]}
            fusion = _fit(trial, rows.positive, weights)
            if all(weight > 0 for by, weight in fusion.weights.items() if by not in STYLE_SIGNALS):
                trials.append((_cross_validate(trial, rows, weights), name, fusion))
        if not trials or min(trials)[0] > best_loss * (1 - LEAST_GAIN):
            return best
        best_loss, name, best = min(trials)
        chosen[name] = inputs[name]


def _fit(inputs: Mapping[str, Floats], positive: Mask, weights: Floats) -> Fusion:
    table = np.column_stack(list(inputs.values())).astype(np.float64)
    spread = np.maximum(table.std(axis=0), 1e-6)
    model = LogisticRegression(solver="newton-cholesky").fit(table / spread, positive, weights)
    fitted = (model.coef_[0] / spread).round(4).tolist()
    bias = round(float(model.intercept_[0]), 4)
    return Fusion(weights=dict(zip(inputs, fitted, strict=True)), bias=bias)


def _cross_validate(inputs: Mapping[str, Floats], rows: HeldOut, weights: Floats) -> float:
    logits = np.zeros(len(weights))
    for fold in np.unique(rows.folds):
        left_out = rows.folds == fold
        if len(np.unique(rows.positive[~left_out])) < 2:
            continue
        rest = {name: values[~left_out] for name, values in inputs.items()}
        fusion = _fit(rest, rows.positive[~left_out], weights[~left_out])
        logits[left_out] = fusion.bias + sum(
            weight * inputs[name][left_out] for name, weight in fusion.weights.items()
        )
    losses = np.logaddexp(0, np.where(rows.positive, -logits, logits))
    return float(np.average(losses, weights=weights))
