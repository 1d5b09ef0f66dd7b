"""From outcomes to figures: for each head the model, its baselines, outlets and worst mistakes."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from newsieve.features.arrays import Mask
from newsieve.schemas import Label
from newsieve.schemas.errors import InputError
from newsieve.training.evaluation.baselines import Predictor, length_alone, majority_class
from newsieve.training.evaluation.intervals import Estimate, estimate, share
from newsieve.training.evaluation.outcomes import Outcome
from newsieve.training.evaluation.ranking import FLAG_BUDGET, Ranking, precision_at
from newsieve.training.labels import LabelSettings, Target, find_tasks

log = logging.getLogger(__name__)

PREVALENCE = 0.01
MISTAKES_KEPT = 12
UNSCORED_TOLERATED = 0.05
# Drawing from fewer groups than this gives too few different samples for an interval.
FEWEST_GROUPS = 5


@dataclass(frozen=True)
class EvaluationSettings:
    labels: LabelSettings
    base_rate: float
    """The share of positives that the bundle's scores assume."""
    flag_budget: float = FLAG_BUDGET


@dataclass(frozen=True)
class OutletFigures:
    """The rows of one class from one source."""

    name: str
    positive: bool
    rows: int
    flagged: Estimate


@dataclass(frozen=True)
class HeadFigures:
    head: Target
    positives: Counter[Label]
    """The verdicts that the positive rows got."""
    negatives: Counter[Label]
    unscored: int
    trained_on: int
    groups: int | None
    """How many groups the intervals drew from, or None if they drew single rows."""
    figures: dict[str, dict[str, Estimate]]
    """By predictor (model, majority, length), then by measure."""
    rankings: dict[str, Ranking]
    outlets: list[OutletFigures]
    accused: list[Outcome]
    missed: list[Outcome]


def evaluate(outcomes: Sequence[Outcome], settings: EvaluationSettings) -> list[HeadFigures]:
    """Figures for each head that the labels are about and that the bundle could score."""
    default_head: Target = "satire" if any(row.text_length for row in outcomes) else "tampered"
    if trained_on := sum(row.trained_on for row in outcomes):
        log.warning(
            "%d of %d rows were in this bundle's training data, so the figures flatter it.",
            *(trained_on, len(outcomes)),
        )
    results, left_out = [], []
    for task in find_tasks([row.label for row in outcomes], settings.labels, default_head):
        rows = [outcomes[row] for row in task.rows]
        unscored = Counter(row.reasons for row in rows if row.score(task.head) is None)
        if unscored.total() == len(rows):
            left_out.append(f"no row got a `{task.head}` score{_commonest_reason(unscored)}")
            continue
        if unscored.total() > UNSCORED_TOLERATED * len(rows):
            log.warning(
                "%d of %d rows got no `%s` score%s. They count as not flagged.",
                *(unscored.total(), len(rows), task.head, _commonest_reason(unscored)),
            )
        results.append(_evaluate_head(task.head, rows, task.positive, settings))
    if not results:
        raise InputError(f"{'; '.join(left_out)}. Try another --bundle or --head.")
    for fault in left_out:
        log.warning("Left out: %s.", fault)
    return results


def _commonest_reason(unscored: Counter[str]) -> str:
    [(reason, _)] = unscored.most_common(1)
    return f" ({reason})" if reason else ""


def _evaluate_head(
    head: Target, rows: Sequence[Outcome], positive: Mask, settings: EvaluationSettings
) -> HeadFigures:
    scores = np.array([row.score(head) for row in rows], np.float64)
    lengths = [row.picture_length if head == "tampered" else row.text_length for row in rows]
    predictors = {
        # A score above the base rate means that the evidence speaks for the positive class.
        "model": Predictor(scores, settings.base_rate),
        "majority": majority_class(positive),
        "length": length_alone(positive, lengths),
    }
    groups = _groups(rows)
    figures = {
        name: _compare(positive, predictor, settings.flag_budget, groups)
        for name, predictor in predictors.items()
    }
    calibration = {"calibration_error": lambda drawn: drawn.calibration_error(settings.base_rate)}
    figures["model"] |= estimate(positive, scores, calibration, groups)
    verdicts = [row.verdict for row in rows]
    flagged = np.array([verdict.is_flag for verdict in verdicts])
    figures["model"] |= _as_flagged(positive, flagged, groups)
    rising = np.argsort(scores, kind="stable")
    accused = rising[(~positive & (scores > settings.base_rate))[rising]][::-1]
    missed = rising[(positive & (scores <= settings.base_rate))[rising]]
    return HeadFigures(
        head=head,
        positives=Counter(compress(verdicts, positive)),
        negatives=Counter(compress(verdicts, ~positive)),
        unscored=int(np.isnan(scores).sum()),
        trained_on=sum(row.trained_on for row in rows),
        groups=len(set(groups)) if groups else None,
        figures=figures,
        rankings={name: Ranking.of(positive, by.scores) for name, by in predictors.items()},
        outlets=_by_outlet(rows, positive),
        accused=[rows[row] for row in accused[:MISTAKES_KEPT]],
        missed=[rows[row] for row in missed[:MISTAKES_KEPT]],
    )


def _groups(rows: Sequence[Outcome]) -> list[str] | None:
    if len({row.group for row in rows if row.group}) < FEWEST_GROUPS:
        return None
    return [row.group or f"row {place}" for place, row in enumerate(rows)]


def _compare(
    positive: Mask, predictor: Predictor, flag_budget: float, groups: Sequence[str] | None
) -> dict[str, Estimate]:
    """The measures that the model and the baselines have in common."""
    scores, threshold = predictor
    return estimate(
        positive,
        scores,
        {
            "accuracy": lambda drawn: drawn.accuracy(threshold),
            "f1": lambda drawn: drawn.f1(threshold),
            "auc": Ranking.auc,
            "recall_at_budget": lambda drawn: drawn.recall_at(flag_budget),
        },
        groups,
    )


def _as_flagged(positive: Mask, flagged: Mask, groups: Sequence[str] | None) -> dict[str, Estimate]:
    """What a user would see: the verdicts' own labels, at the bundle's thresholds."""
    recall = share(int(flagged[positive].sum()), int(positive.sum()))
    flag_rate = share(int(flagged[~positive].sum()), int((~positive).sum()))
    if groups:
        measures = {"recall": lambda by: by.recall(0.5), "flag_rate": lambda by: by.flag_rate(0.5)}
        drawn = estimate(positive, flagged, measures, groups)
        recall, flag_rate = recall.widened(drawn["recall"]), flag_rate.widened(drawn["flag_rate"])
    precision = Estimate(
        precision_at(PREVALENCE, recall.value, flag_rate.value),
        precision_at(PREVALENCE, recall.low, flag_rate.high),
        precision_at(PREVALENCE, recall.high, flag_rate.low),
    )
    return {"recall": recall, "flag_rate": flag_rate, "precision_at_1_percent": precision}


def _by_outlet(rows: Sequence[Outcome], positive: Mask) -> list[OutletFigures]:
    """Largest first."""
    flags: defaultdict[tuple[str, bool], list[bool]] = defaultdict(list)
    for row, is_positive in zip(rows, positive.tolist(), strict=True):
        if row.source:
            flags[row.source, is_positive].append(row.verdict.is_flag)
    outlets = [
        OutletFigures(name, is_positive, len(flagged), share(sum(flagged), len(flagged)))
        for (name, is_positive), flagged in flags.items()
    ]
    return sorted(outlets, key=lambda outlet: (-outlet.rows, outlet.name, outlet.positive))
