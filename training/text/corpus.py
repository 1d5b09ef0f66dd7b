"""A user's labelled rows, checked and made ready for training."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsieve.features.arrays import Indices
from newsieve.features.language import UNKNOWN, detect_languages
from newsieve.features.text import Text, prepare
from newsieve.models.manifest import HEADS, Head
from newsieve.schemas import LabelledItem
from newsieve.schemas.errors import InputError
from newsieve.training.labels import find_tasks
from newsieve.training.text.examples import Examples, balance
from newsieve.training.text.lengths import mix_lengths
from newsieve.training.text.seen import fingerprint
from newsieve.training.text.settings import TrainSettings
from newsieve.training.text.splits import assign_folds

log = logging.getLogger(__name__)

FEWEST_PER_CLASS = 25
LANGUAGE_SAMPLE = 2000


@dataclass(frozen=True)
class Corpus:
    """`examples` holds one text for each of `rows`, then shorter forms of the long ones."""

    language: str
    rows: Sequence[LabelledItem]
    examples: Examples
    folds: Indices


def build_corpus(
    rows: Sequence[LabelledItem], tests: Sequence[LabelledItem], settings: TrainSettings
) -> Corpus:
    texts = [prepare(row.text, row.body) for row in rows]
    targets, weights = _read_labels(rows, settings)
    keys = [_row_key(row, text, settings) for row, text in zip(rows, texts, strict=True)]
    _refuse_overlap(set(keys), tests, settings)

    # A repeat on both sides of a split would flatter the figures.
    usable = [row for row, text in enumerate(texts) if text.words and weights[row].any()]
    kept = np.array(sorted({keys[row]: row for row in reversed(usable)}.values()), np.intp)
    if len(kept) < len(rows):
        log.info(
            "Leaving out %d rows: repeats, or without words or a class.", len(rows) - len(kept)
        )
    rows, texts = [rows[row] for row in kept], [texts[row] for row in kept]
    _refuse_too_few(targets[kept], weights[kept], np.flatnonzero(weights.any(axis=0)))
    targets, weights = targets[kept], weights[kept]

    language = settings.language or _commonest_language(rows, texts)
    folds, split_by = assign_folds(rows, targets.max(axis=1) > 0, settings.split_by, settings.seed)
    held_out = "at random" if split_by == "random" else f"by {split_by}"
    log.info("Training on %d rows in %s, held out %s.", len(rows), language, held_out)
    mixed, origins = mix_lengths(texts, settings.seed)
    examples = Examples(mixed, targets[origins], balance(targets[origins], weights[origins]))
    return Corpus(language, rows, examples, folds[origins])


def _read_labels(
    rows: Sequence[LabelledItem], settings: TrainSettings
) -> tuple[np.ndarray, np.ndarray]:
    targets, weights = np.zeros((2, len(rows), len(HEADS)), np.float32)
    for task in find_tasks([row.label for row in rows], settings.labels):
        if task.head == "tampered":
            raise InputError("train learns satire and false text, not tampered pictures.")
        head: Head = task.head
        targets[task.rows, HEADS.index(head)] = task.positive
        weights[task.rows, HEADS.index(head)] = 1
    return targets, weights


def _row_key(row: LabelledItem, text: Text, settings: TrainSettings) -> tuple[str, str | None]:
    return fingerprint(text), row.image if settings.model == "vilbert" else None


def _refuse_overlap(
    keys: set[tuple[str, str | None]], tests: Sequence[LabelledItem], settings: TrainSettings
) -> None:
    texts = ((row, prepare(row.text, row.body)) for row in tests)
    repeats = [row for row, text in texts if text.words and _row_key(row, text, settings) in keys]
    if repeats:
        raise InputError(
            f"{len(repeats):,} of the {len(tests):,} test rows are also training rows, which would "
            f"flatter the figures. The first is {repeats[0].text[:60]!r} (id {repeats[0].id}). "
            "Take them out of one of the files."
        )


def _refuse_too_few(targets: np.ndarray, weights: np.ndarray, columns: Indices) -> None:
    for column in columns:
        positives = int(targets[:, column].sum())
        genuine = int(weights[:, column].sum()) - positives
        if min(positives, genuine) < FEWEST_PER_CLASS:
            raise InputError(
                f"too few rows: {positives} distinct {HEADS[column]} and {genuine} genuine. "
                f"Each class needs at least {FEWEST_PER_CLASS}, and a few hundred to do well."
            )


def _commonest_language(rows: Sequence[LabelledItem], texts: Sequence[Text]) -> str:
    step = 1 + len(rows) // LANGUAGE_SAMPLE
    found = Counter(detect_languages(texts[::step], [row.language for row in rows[::step]], {}))
    language, count = found.most_common(1)[0]
    if not language or language == UNKNOWN or count < 0.7 * found.total():
        shares = ", ".join(f"{code} {n / found.total():.0%}" for code, n in found.most_common(3))
        raise InputError(
            f"the rows are not clearly in one language ({shares}). Train one language at a time, "
            "adding each with --from, or name theirs with --language."
        )
    return language
