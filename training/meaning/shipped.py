"""Rebuilds the `meaning` part of the compact bundle."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from newsieve.features.arrays import Floats, Indices
from newsieve.features.text import normalise, prepare
from newsieve.feeds.reader import Reader
from newsieve.models.meaning import closeness
from newsieve.models.meaning.index import MeaningIndex
from newsieve.models.meaning.table import WordTable, save_table
from newsieve.models.meaning.themes import Themes, save_themes
from newsieve.schemas import Item
from newsieve.training.meaning.distil import distil, pretrained_teacher

CORPUS = (
    "satire/train.jsonl",
    "claims/politifact_train.jsonl",
    "claims/covid_train.jsonl",
    "pairs/train.jsonl",
    "fakeddit/train.jsonl",
)
ROOTS = 19_800
WIDTH = 256
THEMES = 384
# Model-labelled, and of other fact checks than those that the benchmark reports on.
PARAPHRASES = Path(__file__).with_name("paraphrases.jsonl")
# The shares of genuine news that pass each threshold against any claim. Only about half
# of the close ones become `suspect`: the rest are near a true claim, or oppose a false one.
RELATED_RATE = 0.17
CLOSE_RATE = 0.0025
NEWS_ROWS = 20_000


def build(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    texts = {normalise(item.text) for item in Reader().items(data / name for name in CORPUS)}
    save_table(out, *distil(sorted(texts - {""}), pretrained_teacher, ROOTS, WIDTH))
    calibrate(data, out)


def calibrate(data: Path, out: Path) -> None:
    """Add the themes and the thresholds to the word table in `out`."""
    table = WordTable(out)
    claims = list(Reader().items([data / "claims/snopes.jsonl"]))
    news = [row.text for row in Reader().labelled([data / CORPUS[0]]) if row.label == "news"]
    save_themes(out, _find_themes(table, news[NEWS_ROWS : 3 * NEWS_ROWS]))
    fitted = _fit_closeness(table, Themes(out), claims, news[:NEWS_ROWS])
    (out / closeness.FILE).write_text(fitted.model_dump_json(indent=1) + "\n", encoding="utf-8")


def _rows(table: WordTable, texts: Sequence[str]) -> list[Indices]:
    return table.rows([prepare(text).words for text in texts])


def _find_themes(table: WordTable, news: Sequence[str]) -> Floats:
    sums = [table.weights[rows] @ table.vectors(rows) for rows in _rows(table, news)]
    clusters = KMeans(THEMES, init="random", n_init=1, max_iter=15, random_state=0)
    centres: Floats = clusters.fit(normalize(np.array(sums))).cluster_centers_
    return centres


def _fit_closeness(
    table: WordTable, themes: Themes, claims: Sequence[Item], news: Sequence[str]
) -> closeness.Closeness:
    """Learn to tell a paraphrase's own claim from its other neighbours, and from those of news."""
    index = MeaningIndex(table, themes)
    for slot, rows in enumerate(_rows(table, [claim.text for claim in claims])):
        index.add(slot, rows)
    slots = {claim.id: slot for slot, claim in enumerate(claims)}
    pairs = [json.loads(line) for line in PARAPHRASES.read_bytes().splitlines()]
    texts = [*(pair["text"] for pair in pairs), *news]
    wanted = [*(slots[pair["fact_check"]] for pair in pairs), *[-1] * len(news)]
    found = [index.nearest(rows) for rows in _rows(table, texts)]

    is_right = np.concatenate([near == slot for (near, _), slot in zip(found, wanted, strict=True)])
    model = LogisticRegression(C=100, solver="newton-cholesky", tol=1e-8)
    model.fit(np.concatenate([measures for _, measures in found]), is_right)
    weights, bias = model.coef_[0], model.intercept_[0]
    best = [(measures @ weights + bias).max(initial=-99) for _, measures in found[len(pairs) :]]
    related, close = np.quantile(best, [1 - RELATED_RATE, 1 - CLOSE_RATE])
    return closeness.Closeness(
        weights=weights.tolist(), bias=bias, claims=len(claims), related=related, close=close
    )
