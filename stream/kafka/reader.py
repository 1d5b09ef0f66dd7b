"""Reads topics in batches: their history, what comes live, or one and then the other."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import chain
from typing import Protocol

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import CommitFailedError

from newsieve.schemas.errors import UnavailableError
from newsieve.stream.kafka.connection import REQUEST_TIMEOUT_MS, consumer_options, kafka_errors
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.kafka.topics import ensure_topics, require_topic
from newsieve.stream.lifetime import alongside
from newsieve.stream.retry import until_available

_BATCH_RECORDS = 2000
_CLOSE_TIMEOUT_S = 3


class Record(Protocol):
    """A message as read: the part of aiokafka's ConsumerRecord that newsieve uses."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    """Milliseconds since 1970."""
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes]]


def origin_of(record: Record) -> str:
    return f"{record.topic}:{record.partition}:{record.offset}"


class TopicReader:
    def __init__(self, settings: KafkaSettings, consumer: AIOKafkaConsumer) -> None:
        self._settings = settings
        self._consumer = consumer

    async def history(self) -> AsyncIterator[list[Record]]:
        """Everything up to where the topics end now."""
        with kafka_errors(self._settings):
            ends = await self._consumer.end_offsets(list(self._consumer.assignment()))
            while behind := [at for at, end in ends.items() if await self._position(at) < end]:
                records = []
                for at, run in (await self._fetch(*behind)).items():
                    records += [record for record in run if record.offset < ends[at]]
                    if run[-1].offset >= ends[at]:
                        # Leave what is newer to live(), and out of the next commit.
                        self._consumer.seek(at, ends[at])
                if records:
                    yield records

    async def live(self) -> AsyncIterator[list[Record]]:
        """Whatever comes next, for ever. A quiet second gives an empty list."""
        with kafka_errors(self._settings):
            while True:
                yield list(chain.from_iterable((await self._fetch()).values()))

    async def seek(self, offsets: Mapping[int, int]) -> None:
        """Go on from these offsets, by partition. It is for a reader of one topic."""
        for at in self._consumer.assignment():
            if at.partition in offsets:
                self._consumer.seek(at, offsets[at.partition])

    async def skip_to_newest(self) -> None:
        """Leave only the last message of each partition to be read."""
        with kafka_errors(self._settings):
            ends = await self._consumer.end_offsets(list(self._consumer.assignment()))
            for at, end in ends.items():
                self._consumer.seek(at, max(end - 1, await self._position(at)))

    async def commit(self) -> None:
        """Note for the group that all that was read has been dealt with."""
        # If it fails, the next commit makes up for it, or some messages are read twice.
        with suppress(UnavailableError), kafka_errors(self._settings), suppress(CommitFailedError):
            await self._consumer.commit()

    async def _fetch(self, *partitions: TopicPartition) -> dict[TopicPartition, list[Record]]:
        runs: dict[TopicPartition, list[Record]] = await self._consumer.getmany(
            *partitions, timeout_ms=1000, max_records=_BATCH_RECORDS
        )
        return runs

    async def _position(self, partition: TopicPartition) -> int:
        return int(await self._consumer.position(partition))


@asynccontextmanager
async def open_reader(
    settings: KafkaSettings,
    *topics: KafkaTopic | str,
    from_start: bool = True,
    group: str | None = None,
) -> AsyncIterator[TopicReader]:
    """A plain string is a topic's whole name. A group goes on from its last commit, if any."""
    names = [settings.topic(it) if isinstance(it, KafkaTopic) else it for it in topics]
    present = await ensure_topics(settings)
    for name in names:
        require_topic(name, present)
    consumer = AIOKafkaConsumer(
        *names,
        **consumer_options(settings),
        group_id=settings.group(group) if group else None,
        auto_offset_reset="earliest" if from_start else "latest",
    )
    try:
        with kafka_errors(settings):
            await consumer.start()
            await _find_places(consumer, names)
        yield TopicReader(settings, consumer)
    finally:
        # Leaving a group politely takes a broker that answers.
        with suppress(TimeoutError):
            await asyncio.wait_for(consumer.stop(), _CLOSE_TIMEOUT_S)


async def _find_places(consumer: AIOKafkaConsumer, names: Sequence[str]) -> None:
    """Settle where reading starts, so that nothing published from now on is missed."""
    async with asyncio.timeout(REQUEST_TIMEOUT_MS / 1000):
        # A topic that was created a moment ago may not be in the first metadata.
        while not all(consumer.partitions_for_topic(name) for name in names):
            await asyncio.sleep(0.05)
            await consumer._client.force_metadata_update()
        for partition in consumer.assignment():
            await consumer.position(partition)


@asynccontextmanager
async def following(
    settings: KafkaSettings,
    topic: KafkaTopic,
    apply: Callable[[list[Record]], None],
    newest_only: bool = False,
) -> AsyncIterator[None]:
    """Give `apply`, in a thread, all of a topic before the block and its news during it."""
    async with open_reader(settings, topic) as reader:

        async def feed(batches: AsyncIterator[list[Record]]) -> None:
            async for records in batches:
                if records:
                    await asyncio.to_thread(apply, records)

        if newest_only:
            await until_available(reader.skip_to_newest)
        await until_available(lambda: feed(reader.history()))
        async with alongside(until_available(lambda: feed(reader.live()))):
            yield
