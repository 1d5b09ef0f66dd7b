"""Puts verdicts from many partitions back in the order of time.

Kafka hands over a backlog in long runs of one partition. Read like that, a story that began an
hour ago would seem to come and go with each partition.
"""

import logging
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from newsieve.features.documents import Wording
from newsieve.features.text import prepare
from newsieve.models.topics.scoring import OPENING_WORDS
from newsieve.schemas import Label
from newsieve.schemas.errors import describe
from newsieve.stream.kafka.reader import Record

log = logging.getLogger(__name__)


class Sighting(NamedTuple):
    timestamp: int
    partition: int
    offset: int
    wording: Wording
    flagged: bool


class _Judged(BaseModel):
    """The part of a verdict that the learner reads."""

    text: str
    label: Label
    language: str | None = None
    revision: int = 0


class Backlog:
    def __init__(self, sample_every: int) -> None:
        self._sample_every = sample_every
        self._waiting: list[Sighting] = []
        self._clocks: dict[int, int] = {}

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            # A revision is a reviewer's word on an item that was counted when it came.
            if (verdict := self._read(record)) and verdict.text and not verdict.revision:
                # A partition must keep its own order, or a restart would skip some of it.
                clock = max(record.timestamp, self._clocks.get(record.partition, 0))
                self._clocks[record.partition] = clock
                wording = Wording(prepare(verdict.text).words[:OPENING_WORDS], verdict.language)
                self._waiting.append(
                    Sighting(clock, record.partition, record.offset, wording, verdict.label.is_flag)
                )

    def take(self, leaving: int) -> list[Sighting]:
        """All but the newest `leaving`, oldest first."""
        self._waiting.sort(key=attrgetter("timestamp"))
        cut = max(len(self._waiting) - leaving, 0)
        taken, self._waiting = self._waiting[:cut], self._waiting[cut:]
        return taken

    def _read(self, record: Record) -> _Judged | None:
        if record.value is None or record.offset % self._sample_every:
            return None
        try:
            return _Judged.model_validate_json(record.value)
        except ValidationError as error:
            log.error(
                "%s: offset %d is no verdict: %s", record.topic, record.offset, describe(error)
            )
            return None
