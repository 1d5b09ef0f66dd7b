"""Writes, lists and retries the messages that got no verdict."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass

from pydantic import ValidationError

from newsieve.schemas.dead_letter import DeadLetter, Fault
from newsieve.schemas.errors import InputError, describe
from newsieve.stream.kafka.publisher import Message, open_publisher
from newsieve.stream.kafka.reader import Record, open_reader, origin_of
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.kafka.topics import group_offsets
from newsieve.stream.retry import until_available

# The commits of this group mark how far `retry` has come.
_RETRY_GROUP = "dead-letters"
_REASON_CHARACTERS = 500


@dataclass(frozen=True)
class StoredLetter:
    letter: DeadLetter
    message: Message
    stored_ms: int

    @property
    def is_cut(self) -> bool:
        return self.message.size < self.letter.original_bytes


def dead_letter_message(record: Record, fault: Fault, reason: str, room: int) -> Message:
    key, value = record.key, record.value
    letter = DeadLetter(
        origin=origin_of(record),
        fault=fault,
        reason=reason[:_REASON_CHARACTERS].encode(errors="replace").decode(),
        original_bytes=Message(key, value).size,
    )
    key = key and key[:room]
    return Message(key, value and value[: room - len(key or b"")], letter.to_headers())


async def list_letters(
    settings: KafkaSettings, retried_too: bool = False
) -> AsyncIterator[list[StoredLetter]]:
    async with open_reader(settings, KafkaTopic.DEAD_LETTERS) as reader:
        if not retried_too:
            await reader.seek(await until_available(lambda: group_offsets(settings, _RETRY_GROUP)))
        async for records in reader.history():
            yield _opened(records)


async def retry_letters(settings: KafkaSettings) -> AsyncIterator[list[StoredLetter]]:
    """Send each letter that is whole back to its topic, once. Yields all that it has dealt with."""
    async with (
        open_publisher(settings) as publisher,
        open_reader(settings, KafkaTopic.DEAD_LETTERS, group=_RETRY_GROUP) as reader,
    ):
        async for records in reader.history():
            letters = _opened(records)
            again = defaultdict(list)
            for stored in letters:
                if not stored.is_cut:
                    is_social = stored.letter.topic == settings.topic(KafkaTopic.SOCIAL)
                    topic = KafkaTopic.SOCIAL if is_social else KafkaTopic.NEWS
                    again[topic].append(stored.message)
            await publisher.publish_together(again)
            await reader.commit()
            yield letters


def _opened(records: Iterable[Record]) -> list[StoredLetter]:
    letters = []
    for record in records:
        try:
            letter = DeadLetter.from_headers(record.headers)
        except ValidationError as error:
            raise InputError(
                f"{origin_of(record)} is not a dead letter that this version of newsieve can "
                f"read ({describe(error)})."
            ) from error
        letters.append(StoredLetter(letter, Message(record.key, record.value), record.timestamp))
    return letters
