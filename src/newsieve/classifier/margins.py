"""How far each item's scores are above the thresholds that apply to it."""

from dataclasses import dataclass

import numpy as np

from newsieve.classifier.findings import Batch
from newsieve.classifier.fusion import HeadScores
from newsieve.features.arrays import Floats
from newsieve.features.odds import log_odds
from newsieve.models.manifest import Manifest, Thresholds
from newsieve.schemas import Item


@dataclass(frozen=True)
class Margins:
    """In log-odds. An item is flagged above zero, and cannot be at minus infinity."""

    satire: Floats
    false: Floats


def source_key(item: Item) -> str:
    return (item.source or "").strip().lower().removeprefix("www.")


def measure_margins(manifest: Manifest, batch: Batch, scores: HeadScores) -> Margins:
    satire, false, claim = np.array(
        [
            (thresholds.satire, thresholds.false, thresholds.claim)
            for thresholds in _thresholds(manifest, batch)
        ]
    ).T
    # Without a claim head, all text counts as a claim.
    is_claim = ~(scores["claim"] <= claim)
    return Margins(
        satire=_margin(scores["satire"], satire),
        false=np.where(is_claim, _margin(scores["false"], false), -np.inf).astype(np.float32),
    )


def _thresholds(manifest: Manifest, batch: Batch) -> list[Thresholds]:
    never = Thresholds()
    chosen = []
    for item, text, code in zip(batch.items, batch.texts, batch.languages, strict=True):
        language = manifest.languages.get(code or "")
        if language is None or len(text.words) < language.min_words:
            chosen.append(never)
        elif language.source_thresholds:
            chosen.append(language.source_thresholds.get(source_key(item), language.thresholds))
        else:
            chosen.append(language.thresholds)
    return chosen


def _margin(scores: Floats, thresholds: Floats) -> Floats:
    margin = log_odds(scores) - log_odds(thresholds)
    return np.where((thresholds < 1) & ~np.isnan(scores), margin, -np.inf).astype(np.float32)
