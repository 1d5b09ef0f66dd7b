"""The English training text of the shipped bundles, and its division into folds.

A fold holds whole outlets and whole events, so a model that leaves a fold out meets it as it
would meet an outlet that it has never seen.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsieve.features.arrays import Indices, Mask
from newsieve.features.text import Text, prepare
from newsieve.schemas import LabelledItem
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

ODD_NEWS = "reddit/nottheonion"
# Each fold has British and American satire, and sober and lighter news. ODD_NEWS mixes outlets,
# so its rows are spread over the folds.
OUTLET_FOLDS = (
    (
        *("thedailymash.co.uk", "chaser.com.au", "reductress.com", "newyorker.com"),
        *("walkingeaglenews.com", "dailybonnet.com", "citynews.ca", "theguardian.com"),
        *("economist.com", "stop-clickbait/clickbait", "stop-clickbait/non-clickbait"),
    ),
    (
        *("betootaadvocate.com", "rochdaleherald.co.uk", "thehardtimes.net"),
        *("burrardstreetjournal.com", "nytimes.com", "euronews.com", "thetimes.co.uk"),
        *("huffpost.com",),
    ),
    (
        *("theonion.com", "reddit/TheOnion", "clickhole.com", "weeklyworldnews.com"),
        *("thecivilian.co.nz", "canindia.com", "time.com", "wsj.com"),
    ),
)
FOLDS = len(OUTLET_FOLDS)
_FOLD_OF = {outlet: fold for fold, outlets in enumerate(OUTLET_FOLDS) for outlet in outlets}


@dataclass(frozen=True)
class English:
    examples: Examples
    origins: NDArray[np.str_]
    """The outlet of a headline; the data set of a claim or post."""
    folds: Indices
    names: dict[str, int]

    @property
    def is_headline(self) -> Mask:
        return ~np.isin(self.origins, CLAIM_SETS + POST_SETS)

    def without(self, fold: int | None) -> Examples:
        rest = self.examples.take(np.flatnonzero(self.folds != fold))
        return Examples(rest.texts, rest.targets, balance(rest.targets, rest.weights))


def read_set(data: Path, name: str) -> Iterator[LabelledItem]:
    with (data / f"{name}.jsonl").open(encoding="utf-8") as file:
        for line in file:
            yield LabelledItem.model_validate(json.loads(line))


def kept_out(data: Path) -> set[str]:
    return {fingerprint(prepare(row.text)) for name in KEPT_OUT for row in read_set(data, name)}


def load_english(data: Path) -> English:
    seen = kept_out(data)
    texts, origins, folds, labels, headlines = [], [], [], [], []
    for name in ("satire/train", *CLAIM_SETS, *POST_SETS):
        for row in read_set(data, name):
            text = prepare(row.text)
            key = fingerprint(text)
            if key in seen or len(text.words) < 2:
                continue
            seen.add(key)
            is_headline = name == "satire/train"
            origin = row.source if is_headline and row.source else name
            event = row.group if name in CLAIM_SETS and row.group else key
            texts.append(text)
            origins.append(origin)
            folds.append(_FOLD_OF.get(origin, crc32(event.encode()) % FOLDS))
            labels.append(row.label)
            if is_headline:
                headlines.append(row.text)
    examples = _examples(texts, np.array(origins), np.array(labels))
    return English(examples, np.array(origins), np.array(folds), find_names(headlines))


def _examples(texts: list[Text], origins: NDArray[np.str_], labels: NDArray[np.str_]) -> Examples:
    is_claim = np.isin(origins, CLAIM_SETS)
    targets = np.stack([labels == "satire", is_claim, is_claim & (labels == "false")], axis=1)

    # Small outlets count for more than their size, so that no few house styles define satire.
    sizes = Counter(origins.tolist())
    satire = np.array([max(sizes[origin], 1000) ** -0.5 for origin in origins.tolist()])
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
