"""The topic scorer as a network.

Each item names its snapshot by a digest of the content. If the scorer does not hold that one, it
says so and the caller sends the snapshot along. So a server needs no Kafka and no reload, and can
never answer from a snapshot other than the one that the verdict names.

In:  terms uint32 [terms], lengths int32 [items], snapshot int64 [items],
     upload uint8 [bytes], upload_lengths int32 [items]
Out: signals float32 [items, 2], topic int32 [items], held bool [items]
"""

from dataclasses import dataclass
from threading import Lock

import numpy as np

from newsieve.features.documents import Documents, Wording, to_documents
from newsieve.models.bundle import Bundle
from newsieve.models.network import Device, Tensors
from newsieve.models.topics.devices import NUMPY, Arrays
from newsieve.models.topics.scoring import NO_TOPIC, ClassScorer, TopicFinder
from newsieve.models.topics.snapshot import Snapshot, bundled_snapshot, decode, digest_of
from newsieve.schemas.errors import needs_extra

SIGNALS = ("topics.likelihood_ratio", "topics.cosine")
BUNDLED = 0
# Workers change snapshots a moment apart, so the last few are all in use.
_KEPT_SNAPSHOTS = 3


def request(documents: Documents, snapshot: int, upload: bytes = b"") -> Tensors:
    """`snapshot` is BUNDLED or a `number_of` some bytes, which `upload` may carry."""
    upload_lengths = np.zeros_like(documents.lengths)
    upload_lengths[0] = len(upload)
    return {
        "terms": documents.terms,
        "lengths": documents.lengths,
        "snapshot": np.full(len(documents.lengths), snapshot, np.int64),
        "upload": np.frombuffer(upload, np.uint8),
        "upload_lengths": upload_lengths,
    }


def number_of(encoded: bytes) -> int:
    return int(digest_of(encoded), 16)


@dataclass(frozen=True)
class _Scorers:
    topics: TopicFinder | None = None
    classes: ClassScorer | None = None


class TopicNetwork:
    def __init__(self, bundle: Bundle, arrays: Arrays) -> None:
        self._arrays = arrays
        self._bundled = _Scorers()
        if snapshot := bundled_snapshot(bundle):
            self._bundled = _Scorers(TopicFinder(snapshot.model, arrays), self._classes(snapshot))
        self._live: dict[int, _Scorers] = {}
        self._lock = Lock()

    def __call__(self, inputs: Tensors) -> Tensors:
        documents = Documents(inputs["terms"], inputs["lengths"])
        available = self._take_uploads(inputs)
        size = len(documents.lengths)
        signals = np.full((size, len(SIGNALS)), np.nan, np.float32)
        topics = np.full(size, NO_TOPIC, np.int32)
        held = np.zeros(size, np.bool_)
        for number in available.keys() & set(inputs["snapshot"].tolist()):
            scorers, rows = available[number], inputs["snapshot"] == number
            chosen = documents.select(rows)
            held[rows] = True
            if scorers.topics:
                topics[rows] = scorers.topics(chosen)
            if scorers.classes:
                signals[rows] = scorers.classes(chosen).margins()
        return {"signals": signals, "topic": topics, "held": held}

    def sample(self) -> Tensors:
        texts = ["health care insurance plan", "raise income taxes by billions of dollars"]
        return request(to_documents([Wording(text.split(), "en") for text in texts]), BUNDLED)

    def _take_uploads(self, inputs: Tensors) -> dict[int, _Scorers]:
        """All that this call can score with, even if another thread evicts it meanwhile."""
        sizes = inputs["upload_lengths"][inputs["upload_lengths"] > 0]
        with self._lock:
            for end, size in zip(np.cumsum(sizes), sizes, strict=True):
                encoded = inputs["upload"][end - size : end].tobytes()
                if (number := number_of(encoded)) not in self._live:
                    self._live[number] = self._live_scorers(decode(encoded, "the request"))
            available = {BUNDLED: self._bundled, **self._live}
            self._live = dict(list(self._live.items())[-_KEPT_SNAPSHOTS:])
        return available

    def _live_scorers(self, snapshot: Snapshot) -> _Scorers:
        classes = self._classes(snapshot) or self._bundled.classes
        return _Scorers(TopicFinder(snapshot.model, self._arrays), classes)

    def _classes(self, snapshot: Snapshot) -> ClassScorer | None:
        if not {"false", "true"} <= snapshot.classes.keys():
            return None
        return ClassScorer([snapshot.classes["false"], snapshot.classes["true"]], self._arrays)


def load(bundle: Bundle, device: Device = "cpu") -> TopicNetwork:
    if device == "cpu":
        return TopicNetwork(bundle, NUMPY)
    with needs_extra("torch"):
        from newsieve.models.topics.torch_arrays import TorchArrays, gpu
    return TopicNetwork(bundle, TorchArrays(gpu()))
