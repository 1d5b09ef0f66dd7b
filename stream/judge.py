"""Items into the messages that answer them. A fault in one item costs that item alone."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

from newsieve.classifier import Classifier
from newsieve.schemas import Item, Label, Verdict
from newsieve.schemas.dead_letter import Fault
from newsieve.schemas.errors import InputError, NewsieveError
from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.messages import flagged_message, verdict_message
from newsieve.stream.metrics import WorkerMetrics

_SAMPLED_SHARE = 0.01
_PLAIN_ITEM = Item(text="The council votes on the new library budget tomorrow")


class Answer(NamedTuple):
    label: Label
    verdict: Message
    flagged: Message | None


class Failure(NamedTuple):
    fault: Fault
    reason: str


def is_sampled(key: bytes) -> bool:
    """Drawn by the id, so that a redelivery or another worker draws the same."""
    return crc32(key) < _SAMPLED_SHARE * 2**32


class Judge:
    """Synchronous, and safe to call from several threads."""

    def __init__(
        self, classifier: Classifier, room: Mapping[KafkaTopic, int], metrics: WorkerMetrics
    ) -> None:
        self._classifier = classifier
        self._room = room
        self._metrics = metrics

    def try_models(self) -> None:
        """Raise if the models fail on an ordinary headline."""
        self._classifier.classify([_PLAIN_ITEM])

    def answer(self, items: Sequence[Item]) -> list[Answer | Failure]:
        """One outcome for each item, in order. Raises what is no item's fault."""
        try:
            return self._answer_together(items)
        except Exception as error:
            if isinstance(error, NewsieveError) and not isinstance(error, InputError):
                raise
            if len(items) == 1:
                # Broken models would otherwise turn the whole stream into dead letters.
                self.try_models()
                return [Failure(Fault.MODEL_ERROR, f"{type(error).__name__}: {error}")]
        half = len(items) // 2
        return self.answer(items[:half]) + self.answer(items[half:])

    def _answer_together(self, items: Sequence[Item]) -> list[Answer | Failure]:
        verdicts, seconds = self._classifier.classify_timed(items)
        for stage, spent in seconds.items():
            self._metrics.stage_seconds.labels(stage).observe(spent)
        return [self._encode(verdict, item) for verdict, item in zip(verdicts, items, strict=True)]

    def _encode(self, verdict: Verdict, item: Item) -> Answer | Failure:
        message = verdict_message(verdict)
        if message.size > self._room[KafkaTopic.VERDICTS]:
            return _too_large(message, KafkaTopic.VERDICTS)
        sampled = verdict.label is Label.UNFLAGGED and is_sampled(message.key or b"")
        if not (sampled or verdict.label.is_flag or verdict.revision):
            return Answer(verdict.label, message, None)
        flagged = flagged_message(verdict, item, sampled)
        if flagged.size > self._room[KafkaTopic.FLAGGED]:
            flagged = flagged_message(verdict, _slimmed(item), sampled)
        if flagged.size > self._room[KafkaTopic.FLAGGED]:
            return _too_large(flagged, KafkaTopic.FLAGGED)
        return Answer(verdict.label, message, flagged)


def _slimmed(item: Item) -> Item:
    """Without its picture, and without `meta`, which the verdict holds as well."""
    skipped = "too large for the flagged topic" if item.image else item.image_skipped
    return item.model_copy(update={"image": None, "image_skipped": skipped, "meta": None})


def _too_large(message: Message, topic: KafkaTopic) -> Failure:
    return Failure(
        Fault.TOO_LARGE, f"its verdict has {message.size:,} bytes, too many for the {topic} topic"
    )
