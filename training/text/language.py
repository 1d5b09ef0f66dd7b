"""Trains all that a bundle needs for one language, and measures it on held-out rows."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from newsieve.classifier.fusion import fuse
from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.features.odds import probability
from newsieve.models.bundle import Bundle
from newsieve.models.manifest import HEADS, Head, Language, Thresholds
from newsieve.schemas.errors import needs_extra
from newsieve.training.text.corpus import Corpus
from newsieve.training.text.judging import HeadJudging, Validation, judge_head
from newsieve.training.text.models import TextModels, TextTrainer
from newsieve.training.text.settings import TrainSettings

log = logging.getLogger(__name__)

# Up to this size an adapted encoder is trained once for each fold: one fold of so few rows would
# be too little to set a threshold on.
FEW_EXAMPLES = 1000
CLAIMS_LET_THROUGH = 0.9


@dataclass(frozen=True)
class HeldOutScores:
    rows: Indices
    """Places in `Corpus.rows`."""
    positive: Mask
    scores: Floats
    threshold: float


@dataclass(frozen=True)
class TrainedLanguage:
    language: Language
    models: TextModels
    held_out: dict[Head, HeldOutScores]


def train_language(
    corpus: Corpus, base: Bundle | None, settings: TrainSettings, work: Path
) -> TrainedLanguage:
    """With `--model vilbert`, that network is written to `work/vilbert`."""
    trainer = TextTrainer(corpus.language, base, settings)
    examples = corpus.examples
    adapts_few = base is not None and len(examples) <= FEW_EXAMPLES
    slow = settings.model == "vilbert" or (trainer.tunes_encoder and not adapts_few)
    folds = [0] if slow else list(range(corpus.folds.max() + 1))

    by_fold = {}
    for fold in folds:
        log.info("Training without fold %d of %d.", fold + 1, len(folds))
        rest = examples.take(np.flatnonzero(corpus.folds != fold))
        models = by_fold[fold] = trainer.fit(rest, work / f"fold{fold}")
        if models.tuned and slow:
            models.tuned.set_exits(examples.take(np.flatnonzero(corpus.folds == fold)))
    held = np.flatnonzero(np.isin(corpus.folds, folds))
    readers = {fold: models.read for fold, models in by_fold.items()}
    validation = Validation(examples.take(held), corpus.folds[held], readers)
    signals = validation.read(validation.examples.texts, validation.folds)
    if settings.model == "vilbert":
        signals |= _picture_signals(corpus, held, settings, work / "vilbert")

    log.info("Setting the thresholds, and training the final model.")
    budget = settings.flag_rate / len(examples.heads)
    judged = {head: judge_head(head, validation, signals, budget) for head in examples.heads}
    language = _language(
        judged, trainer, base.manifest.languages.get(corpus.language) if base else None
    )
    if "false" in judged and "claim" in language.heads:
        language = _let_claims_through(language, validation, signals)
    if slow:
        final = replace(by_fold[0], lexicon=trainer.fit_lexicon(examples))
    else:
        final = trainer.fit(examples, work / "final")

    held_out = {}
    for head, judging in judged.items():
        column = HEADS.index(head)
        whole = (held < len(corpus.rows)) & (validation.examples.weights[:, column] > 0)
        positive = validation.examples.targets[whole, column] > 0.5
        held_out[head] = HeldOutScores(
            held[whole], positive, judging.scores[whole], judging.threshold
        )
    return TrainedLanguage(language, final, held_out)


def _language(
    judged: dict[Head, HeadJudging], trainer: TextTrainer, before: Language | None
) -> Language:
    heads = dict(before.heads) if before else {}
    for head, judging in judged.items():
        fusions = judging.fusions
        # Rows without bodies teach nothing of bodies, so the old way of reading one stays.
        if not any(fusion.needs_body for fusion in fusions):
            old = [fusion for fusion in heads.get(head, []) if fusion.needs_body]
            fusions = [*fusions[:-1], *old, fusions[-1]]
        heads[head] = fusions
    thresholds = before.thresholds if before else Thresholds()
    return Language(
        heads=heads,
        encoder=trainer.has_encoder,
        thresholds=thresholds.model_copy(
            update={head: by.threshold for head, by in judged.items()}
        ),
        min_words=max(before.min_words if before else 0, *(by.min_words for by in judged.values())),
    )


def _let_claims_through(
    language: Language, validation: Validation, signals: dict[str, Floats]
) -> Language:
    """What a user has labelled false is a claim to them, even if it reads like a headline."""
    is_false = validation.examples.targets[:, HEADS.index("false")] > 0.5
    claim = fuse(language.heads["claim"], signals, np.zeros(len(is_false), np.bool_))[is_false]
    lowest = min(language.thresholds.claim, float(np.quantile(claim, 1 - CLAIMS_LET_THROUGH)))
    thresholds = language.thresholds.model_copy(update={"claim": round(lowest, 5)})
    return language.model_copy(update={"thresholds": thresholds})


def _picture_signals(
    corpus: Corpus, held: Indices, settings: TrainSettings, out: Path
) -> dict[str, Floats]:
    with needs_extra("torch"):
        from newsieve.training.pictures.settings import PairSettings
        from newsieve.training.pictures.vilbert_part import train_vilbert
        from newsieve.training.text.loop import best_device

    pair_settings = PairSettings(
        epochs=settings.epochs or PairSettings.epochs,
        device="cuda" if best_device().type == "cuda" else "cpu",
        seed=settings.seed,
    )
    whole = held < len(corpus.rows)
    signals = {}
    for head in corpus.examples.heads:
        assert head != "claim"
        column = HEADS.index(head)
        trains = (corpus.folds != 0) & (corpus.examples.weights[:, column] > 0)
        rows = np.flatnonzero(trains[: len(corpus.rows)])
        logits = np.full(len(held), np.nan, np.float32)
        logits[whole] = train_vilbert(
            [corpus.rows[row] for row in rows.tolist()],
            corpus.examples.targets[rows, column] > 0.5,
            [corpus.rows[row] for row in held[whole]],
            head,
            out,
            pair_settings,
        )
        signals[f"vilbert.{head}"] = probability(logits)
    return signals
