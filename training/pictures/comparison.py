"""The published comparison: each modality alone, two simple fusions, ELA and ViLBERT."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit
from sklearn.model_selection import StratifiedGroupKFold
from torch import nn

from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.models.bert.pretrained import load_pretrained
from newsieve.schemas import LabelledItem
from newsieve.schemas.errors import InputError
from newsieve.training.evaluation.intervals import RESAMPLES, Estimate, estimate
from newsieve.training.evaluation.ranking import Ranking
from newsieve.training.pictures.contenders import contenders
from newsieve.training.pictures.fitting import fit, predict
from newsieve.training.pictures.pairs import Pairs, prepare_pairs
from newsieve.training.pictures.settings import PairSettings

logger = logging.getLogger(__name__)

FOLDS = 5
_MEASURES: Mapping[str, Callable[[Ranking], float]] = {
    "accuracy": Ranking.accuracy,
    "f1": Ranking.f1,
    "auc": Ranking.auc,
}


class Split(NamedTuple):
    train: Indices
    test: Indices


class Table(NamedTuple):
    cases: int
    figures: dict[str, dict[str, Estimate]]
    """For each model: accuracy, F1, AUC, and its gain in accuracy on the better single modality."""


def compare(
    items: Sequence[LabelledItem], positive: Mask, is_test: Mask, settings: PairSettings
) -> Table:
    """Figures on the test rows; or, if there are none, on every row by cross-validation."""
    pretrained = load_pretrained(settings.shape.text_model)
    pairs, usable = prepare_pairs(items, pretrained.config, settings)
    positive = positive[usable]
    if is_test.any():
        splits = [Split(np.flatnonzero(~is_test[usable]), np.flatnonzero(is_test[usable]))]
    else:
        groups = [item.group for item, kept in zip(items, usable, strict=True) if kept]
        splits = cross_validation(pairs.pictures, groups, positive)
    tested = np.concatenate([split.test for split in splits])
    if any(len(set(positive[rows])) < 2 for rows in (tested, *(split.train for split in splits))):
        raise InputError("too few rows with a picture: training and testing each need both classes")
    logits = {}
    for name, make in contenders(pretrained, pairs, settings).items():
        logger.info("training %s", name)
        logits[name] = np.concatenate(
            [held_out_logits(make, pairs, positive, split, settings) for split in splits]
        )
    return tabulate(logits, pairs.pictures[tested], positive[tested])


def cross_validation(
    pictures: Indices, groups: Sequence[str | None], positive: Mask
) -> list[Split]:
    """Rows that share a picture or a group, directly or through others, stay in one fold."""
    names = [group or f"picture {picture}" for group, picture in zip(groups, pictures, strict=True)]
    group_nodes = np.unique(names, return_inverse=True)[1] + pictures.max() + 1
    nodes = group_nodes.max() + 1
    links = coo_array((np.ones(len(pictures)), (pictures, group_nodes)), (nodes, nodes))
    units = connected_components(links, directed=False)[1][pictures]
    if len(set(units)) < FOLDS or min(positive.sum(), (~positive).sum()) < FOLDS:
        raise InputError(
            f"cross-validation needs {FOLDS} groups or pictures, and {FOLDS} rows of each class. "
            "Add rows, or name test rows with --test."
        )
    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0)
    return [Split(*rows) for rows in folds.split(pictures, positive, units) if len(rows[1])]


def held_out_logits(
    make: Callable[[], nn.Module],
    pairs: Pairs,
    positive: Mask,
    split: Split,
    settings: PairSettings,
) -> Floats:
    torch.manual_seed(settings.seed)
    model = make()
    fit(model, pairs.take(split.train), positive[split.train], settings)
    return predict(model, pairs.take(split.test))


def tabulate(logits: Mapping[str, Floats], pictures: Indices, positive: Mask) -> Table:
    """Rows with one picture and one label count as one case, scored by their mean logit."""
    cases, case_of_row = np.unique(2 * pictures + positive, return_inverse=True)
    truth = cases % 2 == 1
    scores = {"all genuine": np.zeros(len(cases))} | {
        name: expit(np.bincount(case_of_row, values) / np.bincount(case_of_row))
        for name, values in logits.items()
    }
    right = {name: ((values > 0.5) == truth).astype(np.float64) for name, values in scores.items()}
    better_single = max(right["text only"], right["picture only"], key=np.sum)
    figures = {
        name: estimate(truth, values, _MEASURES) | {"gain": _mean(right[name] - better_single)}
        for name, values in scores.items()
    }
    return Table(len(cases), figures)


def _mean(differences: np.ndarray) -> Estimate:
    """Resampled in pairs, which is far tighter than comparing two separate intervals."""
    random = np.random.default_rng(0)
    means = [random.choice(differences, len(differences)).mean() for _ in range(RESAMPLES)]
    return Estimate(float(differences.mean()), *np.percentile(means, [2.5, 97.5]).tolist())
