"""The agent: reads a batch, judges it, publishes what became of each message, and acks."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from time import time
from typing import Any

from faust import Stream
from faust.types import EventT

from newsieve.feeds.picture_download import PictureDownloader
from newsieve.schemas import Item
from newsieve.stream.judge import Answer, Failure, Judge
from newsieve.stream.kafka.batch_consumer import Fetch
from newsieve.stream.kafka.publisher import Publisher
from newsieve.stream.kafka.reader import Record
from newsieve.stream.metrics import WorkerMetrics
from newsieve.stream.parcel import Parcel, read_records
from newsieve.stream.retry import until_available


@dataclass(frozen=True)
class JudgingAgent:
    judge: Judge
    threads: Executor
    downloader: PictureDownloader | None
    publisher: Publisher
    metrics: WorkerMetrics

    async def run(self, stream: Stream[Any]) -> None:
        """Batches are judged side by side, and published in the order in which they came."""
        async with asyncio.TaskGroup() as batches:
            previous = None
            async for event in stream.noack().events():
                previous = batches.create_task(self._handle(event, previous))

    async def _handle(self, event: EventT[Any], previous: asyncio.Task[None] | None) -> None:
        assert isinstance(event.value, Fetch)
        records = event.value.records
        with self.metrics.stage_seconds.labels("parse").time():
            contents = read_records(records)
        outcomes = await self._answer([it for _, it in contents if isinstance(it, Item)])
        event.value.note_judged()
        parcel = Parcel(self.publisher.room)
        parcel.pack(contents, outcomes)
        if previous:
            # The last verdict for an id stands, so a later batch must not overtake an earlier one.
            await previous
        with self.metrics.stage_seconds.labels("publish").time():
            await until_available(lambda: self.publisher.publish_together(parcel.messages))
        # Only now: a crash would lose an item whose offset was committed before its verdict.
        event.ack()
        self._count(records, parcel)

    async def _answer(self, items: Sequence[Item]) -> list[Answer | Failure]:
        if self.downloader is None:
            return await self._answer_in_thread(items)
        outcomes = []
        started = time()
        async for part in self.downloader.attach(items):
            self.metrics.stage_seconds.labels("fetch").observe(time() - started)
            outcomes += await self._answer_in_thread(part)
            started = time()
        return outcomes

    async def _answer_in_thread(self, items: Sequence[Item]) -> list[Answer | Failure]:
        if not items:
            return []
        loop = asyncio.get_running_loop()
        return await until_available(
            lambda: loop.run_in_executor(self.threads, self.judge.answer, items)
        )

    def _count(self, records: Sequence[Record], parcel: Parcel) -> None:
        metrics = self.metrics
        metrics.batch_size.observe(len(records))
        metrics.deletions.inc(parcel.deletions)
        metrics.passed_over.inc(parcel.passed_over)
        for label, count in Counter(parcel.labels).items():
            metrics.items.labels(label).inc(count)
        for fault in parcel.faults:
            metrics.dead_letters.labels(fault).inc()
        now = time()
        for sent_ms in parcel.sent_ms:
            metrics.latency_seconds.observe(max(0.0, now - sent_ms / 1000))
