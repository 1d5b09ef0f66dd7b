"""Plots speed against accuracy on outlets never seen in training.

    python benchmarks/worker.py DATA --json rates.json
    python benchmarks/tradeoff.py DATA rates.json docs/speed.svg

The two BERT-base baselines are timed untrained. They are drawn at the accuracy of the encoder in
`full`, which has their size. TF-IDF is trained and timed here.
"""

import argparse
import json
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from newsieve.classifier import Classifier
from newsieve.training.evaluation.ranking import Ranking
from newsieve.training.shipped.english import read_set

OURS, THEIRS = "#0b6bcb", "#6b7280"


class Point(NamedTuple):
    name: str
    per_cpu_second: float
    auc: float
    colour: str
    above: bool = True


def measure(data: Path, rates: dict[str, float]) -> list[Point]:
    train, test = (list(read_set(data, f"satire/{it}")) for it in ("train", "unseen_outlets"))
    texts = [row.text for row in test]

    def auc(scores: object) -> float:
        is_satire = np.array([row.label == "satire" for row in test])
        return 100 * Ranking.of(is_satire, np.array(scores, np.float32)).auc()

    tfidf = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2), LogisticRegression(C=10, solver="liblinear")
    ).fit([row.text for row in train], [row.label == "satire" for row in train])
    started = time.process_time()
    by_terms = tfidf.decision_function(texts)
    tfidf_rate = len(texts) / (time.process_time() - started)

    compact, full = (Classifier.load(name).classify(texts) for name in ("compact", "full"))
    of_compact, of_full = (auc([it.scores.satire for it in each]) for each in (compact, full))
    of_base = auc([it.signals["bert.satire"] for it in full])
    return [
        Point(
            "newsieve compact,\nKafka to Kafka", rates["worker_per_cpu_second"], of_compact, OURS
        ),
        Point(
            "newsieve full", rates["worker_with_full_per_cpu_second"], of_full, OURS, above=False
        ),
        Point("the usual build", rates["usual_build_per_cpu_second"], of_base, THEIRS),
        Point("BERT-base alone,\nONNX int8", rates["onnx_int8_per_cpu_second"], of_base, THEIRS),
        Point("TF-IDF alone", tfidf_rate, auc(by_terms), THEIRS),
    ]


def draw(points: list[Point], file: Path) -> None:
    figure = Figure((7, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, rate, auc, colour, above in points:
        axes.scatter(rate, auc, 60, colour, zorder=2)
        place = {"xytext": (0, 8), "va": "bottom"} if above else {"xytext": (0, -8), "va": "top"}
        axes.annotate(
            name, (rate, auc), textcoords="offset points", ha="center", color=colour, **place
        )
    axes.set(xscale="log", xlabel="headlines per CPU-second", ylabel="AUC on unseen outlets")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.12, 0.3)
    axes.grid(color="#e5e7eb")
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "newsieve"}):
        figure.savefig(file, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "rates", "plot"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    points = measure(arguments.data, json.loads(arguments.rates.read_bytes()))
    for point in points:
        print(f"{' '.join(point.name.split()):<36}{point.per_cpu_second:8,.0f}{point.auc:6.1f}")
    draw(points, arguments.plot)


if __name__ == "__main__":
    main()
