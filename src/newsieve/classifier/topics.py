"""The topic stage: each item's topic, and whether it is nearer to false claims or to true ones."""

from dataclasses import dataclass

import numpy as np

from newsieve.classifier.backend import Backend
from newsieve.classifier.findings import Batch, Findings
from newsieve.features.documents import Wording, to_documents
from newsieve.models.bundle import Bundle
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.scoring import NO_TOPIC, OPENING_WORDS
from newsieve.models.topics.serving import BUNDLED, SIGNALS, number_of, request
from newsieve.models.topics.snapshot import Snapshot, bundled_snapshot, decode, digest_of, encode
from newsieve.schemas import Topic

_VERDICT_WORDS = 5


@dataclass(frozen=True)
class _InUse:
    name: str
    number: int
    encoded: bytes
    topics: list[Topic]


class TopicStage:
    """Uses the bundle's topic models, if it has any, until it is given a snapshot."""

    def __init__(self, bundle: Bundle, backend: Backend) -> None:
        self._backend = backend
        self._moves_scores = _fuses_topics(bundle)
        self._in_use = None
        if snapshot := bundled_snapshot(bundle):
            name = f"bundle-{bundle.part_digest('topics')[:12]}"
            self._in_use = _InUse(name, BUNDLED, b"", _topics_of(snapshot.model))

    def adopt(self, encoded: bytes, origin: object) -> None:
        """Use this snapshot from the next batch on. If it is unreadable, raise and keep the old."""
        name, model = digest_of(encoded), decode(encoded, origin).model
        if self._moves_scores:
            # The scores were calibrated on the bundle's class models. Without newer ones in the
            # snapshot, the network goes on using those.
            encoded = encode(Snapshot(model))
        self._in_use = _InUse(name, number_of(encoded), encoded, _topics_of(model))

    def examine(self, batch: Batch, findings: Findings) -> None:
        in_use = self._in_use
        if in_use is None or not batch.items:
            return
        openings = (text.words[:OPENING_WORDS] for text in batch.texts)
        documents = to_documents(list(map(Wording, openings, batch.languages)))
        answer = self._backend.run("topics", request(documents, in_use.number))
        if not answer["held"].all():
            answer = self._backend.run("topics", request(documents, in_use.number, in_use.encoded))
        for signal, values in zip(SIGNALS, answer["signals"].T, strict=True):
            findings.report(signal, np.arange(findings.size), values)
        findings.topics = [
            None if topic == NO_TOPIC else in_use.topics[topic]
            for topic in answer["topic"].tolist()
        ]
        findings.topic_snapshot = in_use.name


def _topics_of(model: TopicModel) -> list[Topic]:
    return [
        Topic(id=topic_id, words=list(model.top_words(topic, _VERDICT_WORDS)))
        for topic, topic_id in enumerate(model.ids)
    ]


def _fuses_topics(bundle: Bundle) -> bool:
    return any(
        signal in fusion.weights
        for language in bundle.manifest.languages.values()
        for fusions in language.heads.values()
        for fusion in fusions
        for signal in SIGNALS
    )
