"""Samples that spend a large model's time on the rows that a small one finds hard."""

import numpy as np

from newsieve.features.arrays import Floats
from newsieve.features.odds import probability
from newsieve.schemas.errors import InputError
from newsieve.training.text.examples import Examples

# However sure the small model is, a row's error counts as this much.
LEAST_ERROR = 0.002
# A claim always has something to teach, since wording says so little of truth.
CLAIM_ERROR = 0.1


def draw(examples: Examples, logits: Floats, rows: int, seed: int) -> Examples:
    """A row that is drawn less often weighs more, so the loss is that of all rows, on average."""
    if rows > len(examples):
        raise InputError(f"the recipe draws {rows:,} rows, and the data has {len(examples):,}.")
    errors = np.abs(probability(logits[:, 0]) - examples.targets[:, 0]).clip(min=LEAST_ERROR)
    errors[examples.weights[:, 2] > 0] = CLAIM_ERROR
    chances = _chances(np.sqrt(errors) * examples.weights[:, 0], rows)
    # Even steps along the chances, laid end to end, give each row exactly its chance.
    random = np.random.default_rng(seed)
    order = random.permutation(len(examples))
    chosen = order[np.searchsorted(chances[order].cumsum(), np.arange(rows) + random.random())]
    sample = examples.take(chosen)
    weights = sample.weights / chances[chosen, None] * rows / len(examples)
    return Examples(sample.texts, sample.targets, weights.astype(np.float32))


def _chances(worth: Floats, rows: int) -> np.ndarray:
    """In proportion to worth, but never over 1, and `rows` in all."""
    chances = worth.astype(np.float64)
    while abs(chances.sum() - rows) > 1e-6 or chances.max() > 1:
        chances = np.minimum(chances * rows / chances.sum(), 1)
    return chances
