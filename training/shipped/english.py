"""The English text of the shipped bundles: what they train on, and what is held out to set them."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsieve.features.arrays import Floats
from newsieve.features.text import Text, prepare
from newsieve.schemas import LabelledItem
from newsieve.training.shipped.names import NameModel
from newsieve.training.text.augment import find_names
from newsieve.training.text.examples import Examples, balance
from newsieve.training.text.seen import fingerprint

CLAIM_SETS = ("claims/politifact_train", "claims/snopes", "claims/covid_train", "claims/mide22_en")
POST_SETS = ("pairs/train", "fakeddit/train")
TRAINING_SETS = (
    *("satire/train", *CLAIM_SETS, *POST_SETS, "articles/horne"),
    *("turkish/train", "claims/mide22_tr", "casia1/train"),
)
# Read only to drop training rows that repeat one of theirs.
KEPT_OUT = (
    "satire/dev",
    "satire/unseen_outlets",
    "misra/dev",
    "misra/test",
    "claims/politifact_dev",
    "claims/politifact_test",
    "claims/covid_dev",
    "claims/covid_test",
    "pairs/test",
    "fakeddit/test",
)

# Sensational but genuine. Each mixes unnamed outlets, so it is split by row, as posts are.
ODD_NEWS = "reddit/nottheonion"
CLICKBAIT = "stop-clickbait/clickbait"
HELD_OUT_ONE_IN = 10
# No shipped model trains on these, so they show how one meets an outlet that it has never seen.
HELD_OUT_OUTLETS = (
    *("chaser.com.au", "thecivilian.co.nz"),
    *("euronews.com", "thetimes.co.uk", "wsj.com"),
)
ROWS_PER_HELD_OUT_OUTLET = 1500


@dataclass(frozen=True)
class English:
    training: Examples
    held_out: Examples
    origins: NDArray[np.str_]
    """For each held-out row: a headline's outlet, or the data set of a claim or post."""
    name_surprise: Floats
    """For each held-out row."""
    names: dict[str, int]


def read_set(data: Path, name: str) -> Iterator[LabelledItem]:
    with (data / f"{name}.jsonl").open(encoding="utf-8") as file:
        for line in file:
            yield LabelledItem.model_validate(json.loads(line))


def kept_out(data: Path) -> set[str]:
    return {fingerprint(prepare(row.text)) for name in KEPT_OUT for row in read_set(data, name)}


def load_english(data: Path) -> English:
    seen = kept_out(data)
    texts, origins, is_held_out, labels, headlines = [], [], [], [], []
    outlet_rows: Counter[str] = Counter()
    for name in ("satire/train", *CLAIM_SETS, *POST_SETS):
        for row in read_set(data, name):
            text = prepare(row.text)
            key = fingerprint(text)
            origin = row.source if name == "satire/train" and row.source else name
            outlet_rows[origin] += 1
            surplus = origin in HELD_OUT_OUTLETS and outlet_rows[origin] > ROWS_PER_HELD_OUT_OUTLET
            if key in seen or len(text.words) < 2 or surplus:
                continue
            seen.add(key)
            event = row.group if name in CLAIM_SETS and row.group else key
            by_row = origin in (name, ODD_NEWS, CLICKBAIT)
            drawn = by_row and crc32(event.encode()) % HELD_OUT_ONE_IN == 0
            texts.append(text)
            origins.append(origin)
            labels.append(row.label)
            is_held_out.append(drawn or origin in HELD_OUT_OUTLETS)
            if name == "satire/train" and not is_held_out[-1]:
                headlines.append(row.text)
    examples, held = _examples(texts, np.array(origins), np.array(labels)), np.array(is_held_out)
    training, names = examples.take(np.flatnonzero(~held)), find_names(headlines)
    held_out, name_model = examples.take(np.flatnonzero(held)), NameModel(training, names)
    # Only half way, since satire does favour the famous.
    training.weights[:, 0] *= np.sqrt(name_model.training_surprise)
    return English(
        Examples(training.texts, training.targets, balance(training.targets, training.weights)),
        held_out,
        np.array(origins)[held],
        name_model.surprise(held_out),
        names,
    )


def _examples(texts: list[Text], origins: NDArray[np.str_], labels: NDArray[np.str_]) -> Examples:
    is_claim = np.isin(origins, CLAIM_SETS)
    targets = np.stack([labels == "satire", is_claim, is_claim & (labels == "false")], axis=1)

    # Small outlets count for more than their size, so that no few house styles define satire.
    sizes = Counter(origins.tolist())
    satire = np.array([max(sizes[origin], 1000) ** -0.25 for origin in origins.tolist()])
    satire[is_claim] /= 2
    # Disaster posts are neither clearly claims nor clearly not.
    claim = origins != "pairs/train"
    # Even classes inside each set, so that a set's house style says nothing of truth.
    false = np.zeros((len(texts), 1), np.float32)
    for name in CLAIM_SETS:
        rows = origins == name
        false[rows] = balance(targets[rows, 2:].astype(np.float32), np.ones_like(false[rows]))
    weights = np.column_stack([satire, claim, false]).astype(np.float32)
    return Examples(texts, targets.astype(np.float32), weights)
