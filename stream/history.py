"""What a replay sends: the events of files or of a topic, as messages with their dates."""

from collections.abc import AsyncIterator, Iterator, Sequence
from math import inf
from typing import NamedTuple

from newsieve.feeds.batching import in_batches
from newsieve.feeds.events import Deletion
from newsieve.feeds.picture_files import without_picture
from newsieve.feeds.reader import Paths, Reader
from newsieve.feeds.rows import Place
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError
from newsieve.stream.judge import Failure
from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.reader import Record, open_reader, origin_of
from newsieve.stream.kafka.settings import KafkaSettings
from newsieve.stream.lifetime import in_daemon_thread
from newsieve.stream.messages import deletion_message, item_message
from newsieve.stream.parcel import read_records
from newsieve.stream.settings import ReplaySettings

BATCH_MESSAGES = 2048


class Dated(NamedTuple):
    published_s: float | None
    message: Message


class History:
    """Keeps to the settings' period. The reader counts and reports the rows that are refused."""

    def __init__(self, settings: ReplaySettings, reader: Reader) -> None:
        self._reader = reader
        self._has_period = bool(settings.since or settings.until)
        self._since_s = settings.since.timestamp() if settings.since else -inf
        self._until_s = settings.until.timestamp() if settings.until else inf
        self.outside_period = 0
        self.undated = 0
        """Items left out because a period was asked for and they have no date."""

    async def of_files(self, paths: Paths) -> AsyncIterator[list[Dated]]:
        reader = self._reader
        chosen = (
            dated for event in reader.events(paths) if (dated := self._choose(event, reader.place))
        )
        batches = in_batches(chosen, BATCH_MESSAGES, lambda dated: dated.message.size)
        while batch := await in_daemon_thread(lambda: next(batches, None)):
            yield batch

    async def of_topics(
        self, kafka: KafkaSettings, names: Sequence[str]
    ) -> AsyncIterator[list[Dated]]:
        """Up to where they end now. An item without a date has that of its message."""
        async with open_reader(kafka, *names) as topics:
            async for records in topics.history():
                yield list(self._of_records(records))

    def _of_records(self, records: Sequence[Record]) -> Iterator[Dated]:
        for record, content in read_records(records):
            place = Place(origin_of(record), None)
            if content is None:
                self._reader.passed_over += 1
            elif isinstance(content, Failure):
                self._reader.reject(place, content.reason)
            else:
                self._reader.accepted += 1
                if dated := self._choose(content, place, record.timestamp / 1000):
                    yield dated

    def _choose(
        self, event: Item | Deletion, place: Place, sent_s: float | None = None
    ) -> Dated | None:
        if isinstance(event, Deletion):
            # Whatever the period: a post that was taken down must not come back.
            return Dated(None, deletion_message(event.id))
        published_s = event.published.timestamp() if event.published else sent_s
        if self._has_period:
            if published_s is None:
                self.undated += 1
                return None
            if not self._since_s <= published_s < self._until_s:
                self.outside_period += 1
                return None
        message = self._encode(event, place)
        return Dated(published_s, message) if message else None

    def _encode(self, item: Item, place: Place) -> Message | None:
        try:
            return item_message(item)
        except InputError as error:
            if item.image:
                message = self._encode(without_picture(item, "too large for a message"), place)
                if message:
                    self._reader.reject(place, f"{error}. It was sent without its picture.")
                return message
            self._reader.accepted -= 1
            self._reader.reject(place, str(error))
            return None
