"""The paper's seven classifiers on its three feature sets, with SMOTE, by cross-validation."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.parallel import Parallel, delayed

from newsieve.features.arrays import Indices, Mask
from newsieve.features.language import detect_languages
from newsieve.features.text import Text, prepare
from newsieve.schemas import LabelledItem
from newsieve.schemas.errors import InputError
from newsieve.training.evaluation.intervals import Estimate, share
from newsieve.training.labels import Task
from newsieve.training.study.corpus import FEATURE_SETS, Corpus
from newsieve.training.study.settings import StudySettings

log = logging.getLogger(__name__)

SMOTE_NEIGHBOURS = 5


class Variant(NamedTuple):
    with_source: bool
    classifier: str
    feature_set: str


class Result(NamedTuple):
    """Over every row's prediction from the fold that held it out. Pairs are (genuine, positive)."""

    variant: Variant
    precision: Sequence[float]
    recall: Sequence[float]
    accuracy: Estimate
    f1: float


def classifiers(seed: int) -> dict[str, Any]:
    """The paper does not give its tuned parameters, so these are scikit-learn's own."""
    return {
        "Gaussian naive Bayes": GaussianNB(),
        "k-nearest neighbours": KNeighborsClassifier(),
        "extra trees": ExtraTreesClassifier(random_state=seed),
        "support vector machine": LinearSVC(dual=False),
        "logistic regression": LogisticRegression(max_iter=1000),
        "random forest": RandomForestClassifier(random_state=seed),
        "decision tree": DecisionTreeClassifier(random_state=seed),
    }


def run_study(items: Sequence[LabelledItem], task: Task, settings: StudySettings) -> list[Result]:
    # Shuffled, so that neither the sample nor the lexicons' own folds follow the file's order.
    drawn = np.random.default_rng(settings.seed).permutation(len(task.rows))[: settings.max_rows]
    if len(drawn) < len(task.rows):
        log.info("Drawing %d of the %d rows. --max-rows changes that.", len(drawn), len(task.rows))
    items, positive = [items[row] for row in task.rows[drawn]], task.positive[drawn]
    texts = [prepare(item.text, item.body) for item in items]
    if not any(text.words for text in texts):
        raise InputError("the study reads words, and no row has any.")
    folds = _split(items, texts, positive, settings)
    corpus = Corpus(items, texts, positive, settings.language or _commonest_language(items, texts))

    predicted: dict[Variant, Mask] = {}
    runs = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(
        delayed(_run_fold)(corpus, training, held, settings) for training, held in folds
    )
    for number, ((_, held), run) in enumerate(zip(folds, runs, strict=True), start=1):
        for variant, answers in run.items():
            predicted.setdefault(variant, np.zeros_like(positive))[held] = answers
        log.info("Fold %d of %d done.", number, len(folds))
    order = list(classifiers(settings.seed))
    variants = sorted(predicted, key=lambda one: (one.with_source, order.index(one.classifier)))
    return [_result(variant, positive, predicted[variant]) for variant in variants]


def _split(
    items: Sequence[LabelledItem], texts: Sequence[Text], positive: Mask, settings: StudySettings
) -> list[tuple[Indices, Indices]]:
    """The rows of one group, and copies of one text, stay in one fold."""
    keys = [
        item.group or hash((text.headline, text.body))
        for item, text in zip(items, texts, strict=True)
    ]
    numbers: dict[str | int, int] = {}
    groups = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    fewest = min(len(set(groups[positive])), len(set(groups[~positive])))
    needed = max(settings.folds, 2 * (SMOTE_NEIGHBOURS + 1))
    if fewest < needed:
        raise InputError(
            f"too few rows: {settings.folds} folds need {needed} different texts (or groups, where "
            f"rows name one) in each class, and one class has {fewest}."
        )
    splitter = StratifiedGroupKFold(settings.folds, shuffle=True, random_state=settings.seed)
    return list(splitter.split(groups, positive, groups))


def _commonest_language(items: Sequence[LabelledItem], texts: Sequence[Text]) -> str:
    found = detect_languages(texts, [item.language for item in items], {})
    [(language, _)] = Counter(filter(None, found)).most_common(1)
    log.info("Reading the rows as language %s. --language changes that.", language)
    return language


def _run_fold(
    corpus: Corpus, training: Indices, held: Indices, settings: StudySettings
) -> dict[Variant, Mask]:
    shared = {False: [corpus.main_features(training)]}
    if settings.source_features:
        shared[True] = [*shared[False], corpus.source_features(training)]
    smaller_class = np.bincount(corpus.positive[training]).min()
    smote = SMOTE(k_neighbors=min(SMOTE_NEIGHBOURS, smaller_class - 1), random_state=settings.seed)
    predicted = {}
    for feature_set in FEATURE_SETS:
        ngrams = corpus.ngram_features(training, feature_set, settings.terms)
        for with_source, columns in shared.items():
            features = np.hstack([ngrams, *columns], dtype=np.float32)
            balanced = smote.fit_resample(features[training], corpus.positive[training])
            for name, classifier in classifiers(settings.seed).items():
                answers = classifier.fit(*balanced).predict(features[held])
                predicted[Variant(with_source, name, feature_set)] = answers
    return predicted


def _result(variant: Variant, positive: Mask, predicted: Mask) -> Result:
    precision, recall, f1, _ = precision_recall_fscore_support(positive, predicted, zero_division=0)
    accuracy = share(int((positive == predicted).sum()), len(positive))
    return Result(variant, precision.tolist(), recall.tolist(), accuracy, float(f1[1]))
