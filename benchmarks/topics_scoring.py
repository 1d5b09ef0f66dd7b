"""The topic stage's speed, how well its two scores tell false claims, and whether they add to
`scores.false`.

    python benchmarks/topics_scoring.py DATA
"""

import argparse
import time
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale

from newsieve.classifier import Classifier
from newsieve.classifier.findings import Batch, Findings
from newsieve.features.odds import log_odds
from newsieve.features.text import prepare
from newsieve.feeds.reader import Reader
from newsieve.models.topics.serving import SIGNALS
from newsieve.models.topics.snapshot import FILE_NAME
from newsieve.training.evaluation.ranking import Ranking


def speed(classifier: Classifier, file: Path) -> None:
    items = list(islice(Reader().items([file]), 51_200))
    chunks = [items[start : start + 512] for start in range(0, len(items), 512)]
    batches = [Batch(it, [prepare(item.text) for item in it], ["en"] * len(it)) for it in chunks]
    classifier.topics.examine(batches[0], Findings(512))
    findings = [Findings(512) for _ in batches]
    started = time.process_time()
    for batch, found in zip(batches, findings, strict=True):
        classifier.topics.examine(batch, found)
    seconds = time.process_time() - started
    print(f"{len(items) / seconds:,.0f} distinct headlines per CPU-second, word look-ups included")

    started = time.process_time()
    encoded = (classifier.bundle.parts["topics"] / FILE_NAME).read_bytes()
    classifier.topics.adopt(encoded, "the bundle")
    classifier.topics.examine(batches[0], findings[0])
    print(f"taking up a snapshot: {(time.process_time() - started) * 1000:.0f} ms")


def accuracy(classifier: Classifier, file: Path) -> None:
    items = list(Reader().labelled([file]))
    verdicts = classifier.classify(items)
    table = np.array([[it.scores.false, *map(it.signals.get, SIGNALS)] for it in verdicts], float)
    judged = ~np.isnan(table).any(axis=1)
    table, false = table[judged], np.array([it.label == "false" for it in items])[judged]
    for name, scores in zip(SIGNALS, table.T[1:], strict=True):
        ranking = Ranking.of(false, scores)
        print(f"{file.name}, {name}: AUC {ranking.auc():.1%}, accuracy {ranking.accuracy(0):.1%}")
    table[:, 0] = log_odds(table[:, 0])
    fused = cross_val_predict(LogisticRegression(), scale(table), false, method="predict_proba")
    alone, together = (Ranking.of(false, it).auc() for it in (table[:, 0], fused[:, 1]))
    print(f"{file.name}, scores.false: AUC {alone:.1%}; with both, cross-validated, {together:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    speed(Classifier.load(), data / "satire/train.jsonl")
    accuracy(Classifier.load(), data / "claims/politifact_dev.jsonl")


if __name__ == "__main__":
    main()
