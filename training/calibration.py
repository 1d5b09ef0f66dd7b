"""Moves a bundle's thresholds until a chosen share of someone's own traffic is flagged."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from newsieve.classifier import Classifier
from newsieve.classifier.margins import measure_margins, source_key
from newsieve.classifier.parallel import map_in_order
from newsieve.features.odds import log_odds, probability
from newsieve.models.manifest import Language, Manifest, Thresholds
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError

log = logging.getLogger(__name__)

# A rate is not set from fewer items than would hold this many flags.
FEWEST_FLAGS = 3

# Each item's margin over the nearer of its thresholds, by language and then by source.
Traffic = dict[str, dict[str, list[float]]]


@dataclass(frozen=True)
class Adjustment:
    """For one language, or one source in it. The rates are shares of its items."""

    language: str
    source: str | None
    items: int
    rate_before: float
    rate_after: float
    thresholds: Thresholds


def observe(classifier: Classifier, batches: Iterable[Sequence[Item]]) -> Traffic:
    """Margins are from each language's own thresholds, whatever was set for a source before."""
    manifest = _without_sources(classifier.bundle.manifest)
    traffic: Traffic = defaultdict(lambda: defaultdict(list))
    for assessed in map_in_order(classifier.assess, filter(None, batches)):
        batch = assessed.batch
        margins = measure_margins(manifest, batch, assessed.scores)
        nearer = np.maximum(margins.satire, margins.false)
        nearer[assessed.findings.tampered > manifest.tampered_threshold] = np.inf
        for item, language, margin in zip(
            batch.items, batch.languages, nearer.tolist(), strict=True
        ):
            if language in manifest.languages:
                traffic[language][source_key(item)].append(margin)
    return traffic


def adjust_overall(manifest: Manifest, traffic: Traffic, flag_rate: float) -> list[Adjustment]:
    """One adjustment for each language that has enough items."""
    fewest = _fewest_items(flag_rate)
    adjustments = []
    for language, sources in traffic.items():
        margins = [margin for source in sources.values() for margin in source]
        if len(margins) >= fewest:
            adjustments.append(_adjust(manifest, language, None, margins, flag_rate))
    if not adjustments:
        raise InputError(
            f"too few items: a flag rate of {flag_rate:g} needs at least {fewest:,} in one of the "
            f"bundle's languages ({', '.join(manifest.languages)})."
        )
    return adjustments


def adjust_sources(manifest: Manifest, traffic: Traffic, flag_rate: float) -> list[Adjustment]:
    """One adjustment for each source that has enough items. The others keep the overall one."""
    fewest = _fewest_items(flag_rate)
    adjustments = [
        _adjust(manifest, language, source, margins, flag_rate)
        for language, sources in traffic.items()
        for source, margins in sorted(sources.items())
        if source and len(margins) >= fewest
    ]
    if not adjustments:
        log.warning("No source has the %d items that it takes to get its own thresholds.", fewest)
    return adjustments


def apply_adjustments(manifest: Manifest, adjustments: Sequence[Adjustment]) -> Manifest:
    languages = dict(manifest.languages)
    for code in {adjustment.language for adjustment in adjustments}:
        by_source = {each.source: each.thresholds for each in adjustments if each.language == code}
        update = {"thresholds": by_source.pop(None), "source_thresholds": by_source}
        languages[code] = languages[code].model_copy(update=update)
    return manifest.model_copy(update={"languages": languages})


def _adjust(
    manifest: Manifest, language: str, source: str | None, listed: list[float], flag_rate: float
) -> Adjustment:
    """Both thresholds move by the same log-odds, which keeps the balance between the heads."""
    margins = np.sort(listed)[::-1]
    movable = margins[np.isfinite(margins)]
    wanted = round(flag_rate * len(margins)) - np.count_nonzero(margins == np.inf)
    shift = 0.0
    if len(movable):
        # Half way between the last item to flag and the first not to.
        edges = np.concatenate([[movable[0] + 1], movable, [movable[-1] - 1]])
        last = int(np.clip(wanted, 0, len(movable)))
        shift = float(edges[last] + edges[last + 1]) / 2
    old = manifest.languages[language].thresholds
    moved = {
        head: float(probability(log_odds(threshold) + shift))
        for head, threshold in (("satire", old.satire), ("false", old.false))
        if threshold < 1
    }
    before, after = float((margins > 0).mean()), float((margins > shift).mean())
    return Adjustment(language, source, len(margins), before, after, old.model_copy(update=moved))


def _without_sources(manifest: Manifest) -> Manifest:
    languages: dict[str, Language] = {
        code: language.model_copy(update={"source_thresholds": {}})
        for code, language in manifest.languages.items()
    }
    return manifest.model_copy(update={"languages": languages})


def _fewest_items(flag_rate: float) -> int:
    return round(FEWEST_FLAGS / flag_rate)
