"""English exits, fusions and thresholds, set on rows and outlets that no model trained on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from newsieve.classifier.fusion import fuse
from newsieve.features.arrays import Floats, Mask
from newsieve.models.bert.config import EncoderConfig, Exit
from newsieve.models.manifest import HEADS, Fusion, Head, Thresholds
from newsieve.training.evaluation.ranking import Ranking
from newsieve.training.shipped.english import (
    CLAIM_SETS,
    CLICKBAIT,
    HELD_OUT_OUTLETS,
    ODD_NEWS,
    POST_SETS,
    English,
)
from newsieve.training.text.fusion import STYLE_SIGNALS, HeldOut, fit_fusion, inline_signals
from newsieve.training.text.thresholds import exit_bound, threshold_at

# The 3% budget for genuine news.
SATIRE_BUDGET = 0.027
SUSPECT_BUDGET = 0.003
# Where a model that had seen no clickbait kept to the budget on left-out outlets, clickbait among
# them, it flagged this much odd news. So this stands in for a sensational outlet never seen.
ODD_NEWS_BUDGET = 0.032
# A little under the promised 3% and 10%, since other rows will differ from these.
POST_BUDGET = 0.02
TRUE_CLAIM_BUDGET = 0.06
# The share of unseen satire, and of claims, that each exit may settle. The second exit ranks
# nearly as well as the last layer, and its share is of satire that would get no flag anyway.
SATIRE_LOST_AT_EXITS = (0.015, 0.25)
CLAIMS_LOST_AT_EXIT = 0.06
JUDGED_OUTLETS = (*HELD_OUT_OUTLETS, CLICKBAIT)
# Each has one satirical outlet and two of news.
FOLDS = 2


@dataclass(frozen=True)
class Judging:
    heads: dict[Head, list[Fusion]]
    thresholds: Thresholds
    figures: dict[str, float]


def set_exits(config: EncoderConfig, english: English, stage_logits: Floats) -> EncoderConfig:
    is_satire, is_claim, _ = (english.held_out.targets > 0.5).T
    exits = tuple(
        Exit(
            after_layer=exit.after_layer,
            bounds={
                "satire": exit_bound(logits[is_satire, 0], satire_lost),
                "claim": exit_bound(logits[is_claim, 1], CLAIMS_LOST_AT_EXIT),
            },
        )
        for exit, logits, satire_lost in zip(
            config.exits, stage_logits, SATIRE_LOST_AT_EXITS, strict=False
        )
    )
    return config.model_copy(update={"exits": exits})


def judge_english(english: English, signals: Mapping[str, Floats]) -> Judging:
    """From the signals of each held-out row."""
    examples, outlets = english.held_out, np.isin(english.origins, JUDGED_OUTLETS)
    by_outlet = np.where(outlets, _outlet_weights(english), 0).astype(np.float32)
    folds = np.arange(len(examples)) % FOLDS
    folds[outlets] = [JUDGED_OUTLETS.index(name) % FOLDS for name in english.origins[outlets]]
    heads, scores = {}, {}
    # Else a signal that only knows the regions of training's outlets would seem to help.
    name_blind = by_outlet * english.name_surprise
    for column, head in enumerate(HEADS):
        weights = name_blind if head == "satire" else examples.weights[:, column]
        rows = HeldOut(signals, examples.targets[:, column] > 0.5, weights, folds).take(weights > 0)
        # The inline signals take in the body, and here they were fitted on short texts alone.
        with_body = fit_fusion(rows, [f"bert.{head}"]).model_copy(update={"needs_body": True})
        # Headline length is house style, and so few outlets would pass theirs off as satire's.
        inline = [name for name in inline_signals(head) if name not in STYLE_SIGNALS]
        heads[head] = [with_body, fit_fusion(rows, [f"bert.{head}", *inline])]
        scores[head] = fuse(heads[head], signals, np.zeros(len(examples), np.bool_))

    is_satire = examples.targets[:, 0] > 0.5
    thresholds = _thresholds(english, scores, outlets & ~is_satire, by_outlet)
    ranking = Ranking.of(is_satire[outlets], scores["satire"][outlets])
    figures = {
        "left_out_outlets.auc": ranking.auc(),
        "left_out_outlets.satire_flagged": ranking.recall(thresholds.satire),
        "left_out_outlets.news_flagged": ranking.flag_rate(thresholds.satire),
    }
    return Judging(heads, thresholds, {name: round(value, 4) for name, value in figures.items()})


def _outlet_weights(english: English) -> Floats:
    """Each outlet is one vote on how a new outlet will look; a very small one is less."""
    _, outlet, sizes = np.unique(english.origins, return_inverse=True, return_counts=True)
    return np.asarray(1 / np.maximum(sizes[outlet], 500), np.float32)


def _thresholds(
    english: English, scores: Mapping[Head, Floats], news: Mask, weights: Floats
) -> Thresholds:
    origins, is_false = english.origins, english.held_out.targets[:, 2] > 0.5
    satire = max(
        threshold_at(scores["satire"][news], SATIRE_BUDGET, weights[news]),
        threshold_at(scores["satire"][origins == ODD_NEWS], ODD_NEWS_BUDGET),
        threshold_at(scores["satire"][np.isin(origins, POST_SETS)], POST_BUDGET),
    )
    true_claims = np.isin(origins, CLAIM_SETS) & ~is_false
    by_set = english.held_out.weights[true_claims, 2]
    false = threshold_at(scores["false"][true_claims], TRUE_CLAIM_BUDGET, by_set)
    at_risk = np.where(scores["false"] > false, scores["claim"], 0)
    claim = threshold_at(at_risk[news], SUSPECT_BUDGET, weights[news])
    return Thresholds(satire=satire, false=false, claim=claim)
