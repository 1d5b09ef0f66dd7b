"""One model of a whole corpus, and one for each of its classes."""

import logging
from typing import NamedTuple

import numpy as np

from newsieve.features.arrays import Mask
from newsieve.models.topics.learning import fit, highest_rank
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.scoring import TopicFinder
from newsieve.models.topics.settings import TopicSettings
from newsieve.models.topics.snapshot import Snapshot
from newsieve.models.topics.summary import SHOWN_WORDS, TopicSummary
from newsieve.schemas.errors import InputError
from newsieve.training.labels import LabelSettings
from newsieve.training.topics.corpus import BATCH_ITEMS, Corpus

log = logging.getLogger(__name__)

# Scores compare the first class that a corpus has with the others.
CLASSES = ("false", "satire", "tampered", "true", "news")
_EXAMPLES = 3


class Fitted(NamedTuple):
    snapshot: Snapshot
    log_likelihoods: list[float]
    """Of the whole corpus's model, step by step."""


def fit_corpus(corpus: Corpus, settings: TopicSettings, labels: LabelSettings) -> Fitted:
    model, log_likelihoods = fit(corpus.documents, corpus.spellings, settings)
    summaries = _summarise(model, corpus, np.ones(len(corpus.ids), np.bool_))
    try:
        members = _class_members(corpus, settings.rank, labels)
    except InputError as error:
        log.warning("No class models: %s", error)
        members = {}
    classes = {}
    for name, rows in members.items():
        documents = corpus.documents.select(rows)
        classes[name], _ = fit(documents, corpus.spellings, settings, prefix=f"{name}-")
        summaries += _summarise(classes[name], corpus, rows)
    return Fitted(Snapshot(model, classes, summaries), log_likelihoods)


def _class_members(corpus: Corpus, rank: int, labels: LabelSettings) -> dict[str, Mask]:
    classes = np.array(corpus.classes(labels, default_head="false"), object)
    members = {name: classes == name for name in CLASSES if name in classes}
    if len(members) == 1:
        raise InputError(f"they take two classes, and every label means {', '.join(members)}.")
    for name, rows in members.items():
        if (highest := highest_rank(corpus.documents.select(rows))) < rank:
            raise InputError(f"the {name} items have text for {highest} topics, not {rank}.")
    return members


def _summarise(model: TopicModel, corpus: Corpus, rows: Mask) -> list[TopicSummary]:
    documents = corpus.documents.select(rows)
    topics = np.concatenate(list(map(TopicFinder(model), documents.batches(BATCH_ITEMS))))
    documents, _ = documents.distinct()
    owners = documents.owners
    weights = model.directions[model.rows(documents.terms), topics[owners]]
    # About the cosine with its topic, less a little for a text too short to show much.
    typical = np.bincount(owners, weights, len(topics)) / np.sqrt(documents.lengths + 5)
    order = np.argsort(-typical, kind="stable")
    places, topics = np.flatnonzero(rows)[order], topics[order]
    summaries = []
    for topic, topic_id in enumerate(model.ids):
        members = places[topics == topic].tolist()
        examples = dict.fromkeys(corpus.excerpts[place] for place in members)
        summaries.append(
            TopicSummary(
                id=topic_id,
                words=list(model.top_words(topic, SHOWN_WORDS)),
                items=len(members),
                share=len(members) / len(topics),
                examples=list(examples)[:_EXAMPLES],
            )
        )
    return summaries
