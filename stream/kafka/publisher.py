"""Sends messages in batches, and returns only when the broker has stored them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import starmap
from random import randrange
from typing import NamedTuple
from zlib import crc32

from aiokafka import AIOKafkaProducer

from newsieve.schemas.errors import InputError
from newsieve.stream.kafka.connection import client_options, kafka_errors
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.kafka.topics import ensure_topics, message_limits, require_topic

Headers = Sequence[tuple[str, bytes]]

_BATCH_BYTES = 2**18
# Kafka counts its own framing and our headers against a topic's limit.
_FRAMING_BYTES = 4096
_CLOSE_TIMEOUT_S = 1


class Message(NamedTuple):
    """A value of None is a tombstone."""

    key: bytes | None
    value: bytes | None
    headers: Headers = ()

    @property
    def size(self) -> int:
        return len(self.key or b"") + len(self.value or b"")


class Publisher:
    def __init__(
        self,
        settings: KafkaSettings,
        producer: AIOKafkaProducer,
        present: set[str],
        limits: Mapping[KafkaTopic, int],
    ) -> None:
        self._settings = settings
        self._producer = producer
        self._present = present
        self.room = {topic: limit - _FRAMING_BYTES for topic, limit in limits.items()}
        """How many bytes of key and value a message on each topic may have."""

    async def publish(self, topic: KafkaTopic, messages: Iterable[Message]) -> None:
        """Messages with one key keep their order, also if a failed call is made again."""
        await self.publish_together({topic: messages})

    async def publish_together(self, messages: Mapping[KafkaTopic, Iterable[Message]]) -> None:
        """Like `publish`, for several topics in one round trip."""
        with kafka_errors(self._settings):
            shares = []
            for topic, for_topic in messages.items():
                name = self._settings.topic(topic)
                require_topic(name, self._present)
                partitions = len(await self._producer.partitions_for(name))
                by_partition = self._share_out(topic, for_topic, partitions)
                shares += [(name, *share) for share in by_partition.items()]
            # Every send ends before an error leaves, or a straggler could overtake the retry.
            outcomes = await asyncio.gather(*starmap(self._send, shares), return_exceptions=True)
            for outcome in outcomes:
                if outcome is not None:
                    raise outcome

    def _share_out(
        self, topic: KafkaTopic, messages: Iterable[Message], partitions: int
    ) -> dict[int, list[Message]]:
        """Place keys as librdkafka does, by CRC-32. Java's murmur2 is slow in Python."""
        room = self.room[topic]
        keyless = randrange(partitions)
        shares = defaultdict(list)
        for message in messages:
            if message.size > room:
                raise InputError(
                    f"a message has {message.size:,} bytes; "
                    f"{self._settings.topic(topic)} takes {room:,}"
                )
            shares[crc32(message.key) % partitions if message.key else keyless].append(message)
        return shares

    async def _send(self, name: str, partition: int, messages: Sequence[Message]) -> None:
        sent = 0
        while sent < len(messages):
            batch = self._producer.create_batch()
            # An empty batch takes a message of any size.
            for key, value, headers in messages[sent:]:
                if not batch.append(timestamp=None, key=key, value=value, headers=list(headers)):
                    break
            delivery = await self._producer.send_batch(batch, name, partition=partition)
            await delivery
            sent += batch.record_count()


@asynccontextmanager
async def open_publisher(settings: KafkaSettings) -> AsyncIterator[Publisher]:
    present = await ensure_topics(settings)
    limits = await message_limits(settings)
    producer = AIOKafkaProducer(**client_options(settings), acks="all", max_batch_size=_BATCH_BYTES)
    try:
        with kafka_errors(settings):
            await producer.start()
        yield Publisher(settings, producer, present, limits)
    finally:
        # All that is still queued belongs to a publish() that failed or was cancelled.
        with suppress(TimeoutError):
            await asyncio.wait_for(producer.stop(), _CLOSE_TIMEOUT_S)
