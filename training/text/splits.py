"""Which rows are held out together, so that the figures tell of text that is really new."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from newsieve.features.arrays import Indices, Mask
from newsieve.feeds.events import site_name
from newsieve.schemas import LabelledItem
from newsieve.schemas.errors import InputError
from newsieve.training.text.settings import SplitBy

MOST_FOLDS = 5
# Rows in this fold are trained on, and never held out.
NEVER_HELD_OUT = -1
_NEEDS = {
    "outlet": "a source or url, and at least two outlets for each class",
    "event": "a group, and at least two groups for each class",
    "time": "a date, and both classes in the latest fifth and before it",
}


def assign_folds(
    rows: Sequence[LabelledItem], positive: Mask, split_by: SplitBy | None, seed: int
) -> tuple[Indices, SplitBy]:
    """Each row's fold. Unless told, by event if it can be, then by outlet, else at random."""
    choices: list[SplitBy] = [split_by] if split_by else ["event", "outlet", "random"]
    for choice in choices:
        folds = _by_time(rows) if choice == "time" else _by_key(rows, positive, choice, seed)
        if folds is not None and _has_both_classes(folds, positive):
            return folds, choice
    raise InputError(
        f"cannot split by {split_by}: that needs rows with {_NEEDS[split_by or 'outlet']}. "
        "Choose another --split."
    )


def _by_time(rows: Sequence[LabelledItem]) -> Indices | None:
    moments = np.array([row.published.timestamp() if row.published else np.nan for row in rows])
    if np.isnan(moments).mean() > 0.5:
        return None
    return np.where(moments > np.nanquantile(moments, 0.8), 0, NEVER_HELD_OUT)


def _by_key(rows: Sequence[LabelledItem], positive: Mask, by: SplitBy, seed: int) -> Indices | None:
    named = [_key(row, by, place) for place, row in enumerate(rows)]
    if sum(map(bool, named)) < len(rows) / 2:
        return None
    groups = np.unique(
        [key or f"\t{place}" for place, key in enumerate(named)], return_inverse=True
    )[1]
    count = min(MOST_FOLDS, len(set(groups[positive])), len(set(groups[~positive])))
    if count < 2:
        return None
    # The splitter's time grows with the number of groups, and a thousand are plenty.
    groups = np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % 1000
    folds = np.zeros(len(rows), np.intp)
    for fold, (_, held) in enumerate(StratifiedGroupKFold(count).split(groups, positive, groups)):
        folds[held] = fold
    return folds


def _key(row: LabelledItem, by: SplitBy, place: int) -> str:
    if by == "outlet":
        return (row.source or site_name(row.url or "")).lower()
    if by == "event":
        return row.group or ""
    # Posts that share a picture would give each other's label away.
    return f"picture {crc32(row.image.encode())}" if row.image else str(place)


def _has_both_classes(folds: Indices, positive: Mask) -> bool:
    """Whether every fold leaves both classes to train on, and the first has both to measure."""
    sides = [folds == 0, *(folds != fold for fold in range(max(folds.max(), 0) + 1))]
    return all(len(np.unique(positive[side])) == 2 for side in sides)
