"""The model card's figures for one bundle.

    python benchmarks/accuracy.py DATA [--bundle full]

Each test file's figures are those of `newsieve evaluate`. The rest need rows that the shipped
training holds out, or altered copies of rows.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from newsieve.classifier import Classifier, ClassifierSettings
from newsieve.schemas import Item, Label
from newsieve.training.shipped.english import (
    CLAIM_SETS,
    CLICKBAIT,
    HELD_OUT_OUTLETS,
    ODD_NEWS,
    POST_SETS,
    load_english,
    read_set,
)

FILES = (
    *("satire/dev", "misra/test", "satire/unseen_outlets"),
    *("claims/politifact_dev", "claims/politifact_test", "claims/covid_test", "turkish/test"),
)
DISGUISES: dict[str, Callable[[str], str]] = {
    "upper case": str.upper,
    "quote marks": "“{}”".format,
    "a wire prefix": "LONDON (Reuters) - {}".format,
    "a link, a handle and an emoji": "@desk {} https://short.example/x7 😂".format,
}


def evaluate(name: str, rows: bytes, bundle: str) -> None:
    command = [sys.executable, "-m", "newsieve", "evaluate", "-", "--bundle", bundle]
    output = subprocess.run(command, input=rows, stdout=subprocess.PIPE, check=True).stdout
    print(name)
    for figure in map(json.loads, output.splitlines()):
        if figure["predictor"] == "model" and (not figure["outlet"] or "unseen" in name):
            value, low, high = (100 * figure[part] for part in ("value", "low", "high"))
            about = f"{figure['measure']} {figure['outlet'] or ''}"
            print(f"  {about:<34}{value:5.1f} ({low:.1f} to {high:.1f})")


def turkish_openings(data: Path, words: int) -> bytes:
    rows = (
        {"text": " ".join((row.body or "").split()[:words]), "label": row.label}
        for row in read_set(data, "turkish/test")
    )
    return "\n".join(map(json.dumps, rows)).encode()


def report_flags(classifier: Classifier, name: str, texts: Sequence[str]) -> None:
    labels = np.array([verdict.label for verdict in classifier.classify(texts)])
    shares = (f"{label} {(labels == label).mean():.1%}" for label in Label if label in labels)
    print(f"{name} ({len(texts):,}): {', '.join(shares)}")


def held_out_rows(classifier: Classifier, data: Path) -> None:
    english = load_english(data)
    texts = np.array([text.headline for text in english.held_out.texts], object)
    is_true = english.held_out.targets[:, 2] < 0.5
    groups = {name: english.origins == name for name in (*HELD_OUT_OUTLETS, ODD_NEWS, CLICKBAIT)}
    groups["posts"] = np.isin(english.origins, POST_SETS)
    groups["true claims"] = np.isin(english.origins, CLAIM_SETS) & is_true
    for name, rows in groups.items():
        report_flags(classifier, f"held out: {name}", texts[rows].tolist())
    for name in ("pairs/test", "fakeddit/test"):
        report_flags(classifier, name, sorted({row.text for row in read_set(data, name)}))
    for name in ("claims/politifact_dev", "claims/politifact_test", "claims/covid_test"):
        true_claims = [row.text for row in read_set(data, name) if row.label == "true"]
        report_flags(classifier, f"{name}, true", true_claims)


def steadiness(classifier: Classifier, data: Path) -> None:
    texts = [row.text for row in read_set(data, "satire/dev")][:1000]

    def scores(batches: Sequence[Sequence[str]]) -> np.ndarray:
        verdicts = [
            it for batch in batches for it in classifier.classify(Item(text=t) for t in batch)
        ]
        return np.array([(it.scores.satire, it.scores.false) for it in verdicts], float)

    plain = scores([texts])
    altered = {"alone": [[text] for text in texts]}
    altered |= {name: [list(map(disguise, texts))] for name, disguise in DISGUISES.items()}
    for name, batches in altered.items():
        print(f"largest move of a score, {name}: {np.nanmax(abs(scores(batches) - plain)):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--bundle", default="compact")
    arguments = parser.parse_args()
    data, bundle = arguments.data, arguments.bundle
    for name in FILES:
        evaluate(name, (data / f"{name}.jsonl").read_bytes(), bundle)
    evaluate("turkish/test, the first 30 words", turkish_openings(data, 30), bundle)
    classifier = Classifier(ClassifierSettings(bundle, outlet_list=False))
    held_out_rows(classifier, data)
    steadiness(classifier, data)


if __name__ == "__main__":
    main()
