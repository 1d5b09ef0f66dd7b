"""The compacted knowledge topic: entries into messages, and messages into a classifier."""

import logging
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from newsieve.classifier import Classifier
from newsieve.schemas.errors import InputError
from newsieve.schemas.knowledge import Entry, parse_entry
from newsieve.stream.kafka.publisher import Message, open_publisher
from newsieve.stream.kafka.reader import Record, open_reader
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic

log = logging.getLogger(__name__)

_BATCH_ENTRIES = 2_000


def entry_message(entry: Entry) -> Message:
    return Message(entry.key.encode(), entry.model_dump_json(exclude_none=True).encode())


def read_entries(records: Iterable[Record]) -> dict[str, Entry | None]:
    """The last entry under each key; None for one that was withdrawn."""
    entries: dict[str, Entry | None] = {}
    for record in records:
        if record.value is None:
            entries[(record.key or b"").decode(errors="replace")] = None
            continue
        try:
            entry = parse_entry(record.value)
        except InputError as error:
            # It stays in the topic. Stopping for it would stop every worker at once, for good.
            log.error("%s: cannot use offset %d: %r", record.topic, record.offset, str(error))
        else:
            entries[entry.key] = entry
    return entries


def apply_knowledge(classifier: Classifier, records: list[Record]) -> None:
    entries = read_entries(records)
    classifier.knowledge.withdraw(key for key, entry in entries.items() if entry is None)
    classifier.knowledge.add(entry for entry in entries.values() if entry is not None)


async def current_entries(settings: KafkaSettings) -> list[Entry]:
    entries: dict[str, Entry | None] = {}
    async with open_reader(settings, KafkaTopic.KNOWLEDGE) as reader:
        async for records in reader.history():
            entries |= read_entries(records)
    return [entry for entry in entries.values() if entry is not None]


async def publish_entries(settings: KafkaSettings, entries: Iterable[Entry]) -> Counter[str]:
    """Returns how many of each kind the broker has stored."""
    kinds: Counter[str] = Counter()
    remaining = iter(entries)
    async with open_publisher(settings) as publisher:
        while batch := list(islice(remaining, _BATCH_ENTRIES)):
            await publisher.publish(KafkaTopic.KNOWLEDGE, map(entry_message, batch))
            kinds.update(entry.kind for entry in batch)
    return kinds


async def withdraw_entries(settings: KafkaSettings, entries: Iterable[Entry]) -> None:
    async with open_publisher(settings) as publisher:
        tombstones = [Message(entry.key.encode(), None) for entry in entries]
        await publisher.publish(KafkaTopic.KNOWLEDGE, tombstones)
