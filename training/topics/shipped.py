"""The `topics` part of the shipped bundles."""

from dataclasses import replace
from pathlib import Path

from newsieve.feeds.reader import Reader
from newsieve.models.topics.settings import TopicSettings
from newsieve.models.topics.snapshot import write_snapshot
from newsieve.training.labels import LabelSettings
from newsieve.training.topics.corpus import Corpus
from newsieve.training.topics.fitting import fit_corpus

CLAIM_FILES = ("claims/politifact_train.jsonl", "claims/covid_train.jsonl")


def build(data: Path, out: Path) -> None:
    corpus = Corpus.of(Reader().labelled(data / name for name in CLAIM_FILES))
    snapshot = fit_corpus(corpus, TopicSettings(), LabelSettings()).snapshot
    # Summaries quote the training texts, which are their publishers'.
    write_snapshot(out, replace(snapshot, summaries=()))
