"""Faust's Kafka consumer, changed to give an agent each fetch as one event.

Faust's own spends some 80 microseconds on every message, can commit past one that is unfinished,
and crashes when a commit fails. This one keeps its group membership, its thread and its timers.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError, KafkaError
from faust.transport.drivers.aiokafka import AIOKafkaConsumerThread, Consumer
from faust.types import TP, ConsumerMessage, Message
from mode import ServiceT

from newsieve.schemas.errors import UnavailableError
from newsieve.stream.kafka.connection import consumer_options, kafka_errors
from newsieve.stream.kafka.ledger import Entry, Ledger
from newsieve.stream.kafka.reader import Record
from newsieve.stream.kafka.settings import KafkaSettings
from newsieve.stream.retry import until_available

# Faust names a service's log after its module, which would make its chatter ours.
FAUST_LOGGER = logging.getLogger("faust")

T = TypeVar("T")
Runs = Mapping[TopicPartition, Sequence[Record]]

BATCH_RECORDS = 512
# After a batch that was not full, the next has this long to gather.
_GATHER_S = 0.008
# Small batches wait behind a large one to be published, and their threads must go on meanwhile.
_OPEN_PER_THREAD = 4
_LEAVE_TIMEOUT_S = 2


@dataclass(frozen=True)
class Fetch:
    """The value of an event. The records of each partition are in their order."""

    records: Sequence[Record]
    entry: Entry
    note_judged: Callable[[], None]
    """Call it once, when only publishing is left."""


class _ClientThread(AIOKafkaConsumerThread):
    """Has the client to itself, so that heartbeats go on whatever the agent is doing."""

    consumer: "BatchConsumer"
    logger = FAUST_LOGGER

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            **consumer_options(self.consumer.settings),
            group_id=self.app.conf.id,
            auto_offset_reset="earliest",
            # A worker that waits for Triton does not poll, and must not be taken for dead.
            max_poll_interval_ms=2**31 - 1,
        )

    async def on_thread_stop(self) -> None:
        with suppress(TimeoutError, KafkaError):
            await asyncio.wait_for(super().on_thread_stop(), _LEAVE_TIMEOUT_S)


class BatchConsumer(Consumer):
    logger = FAUST_LOGGER

    def __init__(self, settings: KafkaSettings, threads: int, **wiring: Any) -> None:
        self.settings = settings
        self._threads = threads
        self._judging = 0
        self._ledger = Ledger()
        self._committed: Mapping[TopicPartition, int] = {}
        self._commit_lock = asyncio.Lock()
        self._progressed = asyncio.Event()
        self._assigned = asyncio.Event()
        self._must_rewind = True
        self._retired = False
        super().__init__(**wiring)

    def ack(self, message: Message) -> bool:
        assert isinstance(message.value, Fetch)
        self._ledger.finish(message.value.entry)
        self._progressed.set()
        if len(message.value.records) == BATCH_RECORDS:
            # In a backlog, a crash before the timer's next commit would repeat many batches.
            self.add_future(self.commit())
        return True

    async def commit(self, topics: object = None, start_new_transaction: bool = True) -> bool:
        async with self._commit_lock:
            offsets = dict(self._ledger.committable)
            if not offsets or offsets == self._committed:
                return True
            try:
                await self._on_thread(self._client.commit(offsets))
            except KafkaError as error:
                rebalanced = isinstance(error, CommitFailedError | IllegalStateError)
                if not (error.retriable or rebalanced):
                    raise
                # The next commit makes up for it. At worst some items are judged twice.
                return False
            self._committed = offsets
            return True

    async def retire(self) -> None:
        """Take no more, finish what was taken, and commit it."""
        self._retired = True
        await self._settle()

    async def lag(self) -> dict[TopicPartition, int]:
        """How many messages wait in each of our partitions. It asks the broker."""
        if not self._assigned.is_set():
            # If the group refuses us, aiokafka says so only in a fetch, and none would start.
            if coordinator := self._thread._consumer and self._client._coordinator:
                coordinator.check_errors()
            raise UnavailableError("joining the consumer group")
        unread = await self._on_thread(_unread(self._client))
        return {at: count + self._ledger.unsettled(at) for at, count in unread.items()}

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        # Before Faust, which would drop the batches that are still queued for the agent.
        self._assigned.clear()
        self._must_rewind = True
        await self._settle()
        self._ledger.committable.clear()
        await super().on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        await super().on_partitions_assigned(assigned, generation_id)
        self._assigned.set()

    async def perform_seek(self) -> None:
        """Faust calls this after a rebalance. We seek between two fetches, where none can race."""

    async def verify_all_partitions_active(self) -> None:
        """Faust's watchdog goes by per-message statistics. The lag metric does its job."""

    async def _drain_messages(self, fetcher: ServiceT) -> None:
        runs: Runs = {}
        while not self._retired:
            await self._until(partial(self._has_room, backlog=_is_full(runs)))
            runs = await until_available(self._fetch)
            # What was fetched across a rebalance is dropped here, and read again after the rewind.
            if runs and not (self._must_rewind or self._retired):
                await self.callback(self._as_message(runs))
                if not _is_full(runs):
                    await asyncio.sleep(_GATHER_S)

    def _has_room(self, backlog: bool) -> bool:
        # Short of a backlog, a batch that waited for a thread would only keep later items out.
        wanted = self._threads + 1 if backlog else self._threads
        return self._judging < wanted and len(self._ledger) < _OPEN_PER_THREAD * self._threads

    def _note_judged(self) -> None:
        self._judging -= 1
        self._progressed.set()

    async def _fetch(self) -> Runs:
        while not self._assigned.is_set():
            await self._assigned.wait()
        rewinding, self._must_rewind = self._must_rewind, False
        try:
            with kafka_errors(self.settings):
                return await self._on_thread(_next_runs(self._client, rewinding))
        except BaseException:
            # It may have taken records that now reach nobody.
            self._must_rewind = True
            raise

    def _as_message(self, runs: Runs) -> Message:
        spans = {at: range(run[0].offset, run[-1].offset + 1) for at, run in runs.items()}
        records = list(chain.from_iterable(runs.values()))
        fetch: Any = Fetch(records, self._ledger.enter(spans), self._note_judged)
        self._judging += 1
        first = records[0]
        return ConsumerMessage(
            first.topic,
            first.partition,
            first.offset,
            timestamp=first.timestamp / 1000,
            timestamp_type=0,
            headers=None,
            key=None,
            value=fetch,
            checksum=None,
            generation_id=self.app.consumer_generation_id,
        )

    async def _settle(self) -> None:
        await self._until(lambda: not self._ledger)
        await self.commit()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._progressed.clear()
            await self._progressed.wait()

    def _new_consumer_thread(self) -> _ClientThread:
        return _ClientThread(self, loop=self.loop, beacon=self.beacon)

    @property
    def _client(self) -> AIOKafkaConsumer:
        return self._thread._ensure_consumer()

    async def _on_thread(self, call: Coroutine[Any, Any, T]) -> T:
        # Faust's call_thread() runs two calls at a time, so a commit could wait behind a fetch
        # that waits for the rebalance that waits for the commit.
        future = asyncio.run_coroutine_threadsafe(call, self._thread.thread_loop)
        return await asyncio.wrap_future(future)


async def _next_runs(client: AIOKafkaConsumer, from_commits: bool) -> Runs:
    # A partition is taken away only by a rebalance, and another rewind follows that.
    with suppress(IllegalStateError):
        for partition in client.assignment() if from_commits else ():
            offset = await client.committed(partition)
            if offset is None:
                await client.seek_to_beginning(partition)
            else:
                client.seek(partition, offset)
    client.resume(*client.paused())
    runs = dict(await client.getmany(timeout_ms=1000, max_records=BATCH_RECORDS))
    if runs and not _is_full(runs):
        # A prefetch now would bring only the next message or two, and the rest a batch later.
        client.pause(*client.assignment())
    return runs


def _is_full(runs: Runs) -> bool:
    return sum(map(len, runs.values())) == BATCH_RECORDS


async def _unread(client: AIOKafkaConsumer) -> dict[TopicPartition, int]:
    ends = await client.end_offsets(list(client.assignment()))
    try:
        return {at: max(0, end - await client.position(at)) for at, end in ends.items()}
    except IllegalStateError:  # a rebalance took the partition away
        return {}
