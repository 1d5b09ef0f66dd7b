"""How an English article's body moves its satire score, learnt from Horne and Adali's articles."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from newsieve.classifier.fusion import fuse
from newsieve.features.odds import log_odds
from newsieve.features.text import Text, prepare
from newsieve.models.manifest import Fusion
from newsieve.training.shipped.english import read_set
from newsieve.training.shipped.judging import SATIRE_BUDGET
from newsieve.training.text.fusion import HeldOut, fit_fusion
from newsieve.training.text.judging import SignalReader
from newsieve.training.text.seen import fingerprint
from newsieve.training.text.thresholds import threshold_at

# Feeds often carry only a summary.
SUMMARY_WORDS = 35
FOLDS = 5


def fit_body_fusion(
    data: Path, known: Collection[str], read: SignalReader, headline: Fusion, threshold: float
) -> Fusion:
    """Adds the body's log-odds to the headline's, which so few articles could not refit.

    `known` are the fingerprints of headlines that are in training or in a test file.
    """
    texts: list[Text] = []
    labels = []
    for row in read_set(data, "articles/horne"):
        # The Beaverton is one of the outlets that must stay unseen.
        if fingerprint(prepare(row.text)) not in known and "Beaverton" not in (row.body or ""):
            summary = " ".join((row.body or "").split()[:SUMMARY_WORDS])
            texts += [prepare(row.text, row.body), prepare(row.text, summary)]
            labels += [row.label] * 2
    signals, classes = read(texts), np.array(labels)
    folds = np.arange(len(texts)) // 2 % FOLDS
    rows = HeldOut(signals, classes == "satire", np.ones(len(texts), np.float32), folds)
    usable = ~np.isnan(signals["bert.body_satire"])
    body = fit_fusion(rows.take(usable), ["bert.body_satire"])
    fusion = Fusion(weights=headline.weights | body.weights, bias=headline.bias + body.bias)

    # Articles share the headlines' threshold, so they must keep to its budget.
    genuine = fuse([fusion], signals, usable)[usable & (classes == "true")]
    excess = max(0.0, float(log_odds(threshold_at(genuine, SATIRE_BUDGET)) - log_odds(threshold)))
    return Fusion(weights=fusion.weights, bias=round(fusion.bias - excess, 4), needs_body=True)
