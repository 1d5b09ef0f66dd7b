"""The encoder's signals: `bert.<head>` for a headline, `bert.body_<head>` for a body."""

from collections.abc import Callable, Collection, Sequence
from itertools import chain

import numpy as np

from newsieve.features import passages
from newsieve.features.arrays import Floats
from newsieve.features.odds import probability
from newsieve.features.text import Text
from newsieve.models.bert.tokenizer import Tokenizer, Tokens
from newsieve.models.manifest import HEADS, Head


def encoder_signals(
    texts: Sequence[Text],
    heads: Collection[Head],
    tokenizer: Tokenizer,
    encode: Callable[[Tokens], Floats],
) -> dict[str, Floats]:
    """A body's log-odds are the mean of its passages'; NaN for a text without one."""
    long = [row for row, text in enumerate(texts) if passages.has_body(text)]
    pieces = [passages.passages(texts[row]) for row in long]
    logits = np.zeros((0, len(HEADS)), np.float32)
    if texts:
        logits = encode(tokenizer.encode(chain(map(passages.lead, texts), *pieces)))
    bodies = np.full((len(texts), len(HEADS)), np.nan, np.float32)
    if long:
        counts = np.array([len(piece) for piece in pieces])
        sums = np.add.reduceat(logits[len(texts) :], np.cumsum(counts) - counts)
        bodies[long] = sums / counts[:, None]
    signals = {}
    for column, head in enumerate(HEADS):
        if head in heads:
            signals[f"bert.{head}"] = probability(logits[: len(texts), column])
            if head != "claim":
                signals[f"bert.body_{head}"] = probability(bodies[:, column])
    return signals
