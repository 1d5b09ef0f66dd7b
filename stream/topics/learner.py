"""The one process that learns from the stream. All its state is in the snapshots it publishes."""

import asyncio
import logging
from contextlib import AsyncExitStack
from dataclasses import dataclass
from time import monotonic

from newsieve.models.topics.live import LiveTopics
from newsieve.models.topics.snapshot import Progress, Snapshot, decode, encode
from newsieve.models.topics.trends import summarise_trends
from newsieve.schemas.errors import BundleError, SettingsError
from newsieve.stream.kafka.publisher import Message, Publisher, open_publisher
from newsieve.stream.kafka.reader import Record, TopicReader, open_reader
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.retry import until_available
from newsieve.stream.topics.backlog import Backlog
from newsieve.stream.topics.decisions import TaughtClasses
from newsieve.stream.topics.metrics import TopicMetrics
from newsieve.stream.topics.settings import LearnerSettings
from newsieve.stream.topics.snapshots import KEY, read_newest

log = logging.getLogger(__name__)

# More than one round of fetches from every partition.
_HELD_FOR_ORDERING = 40_000


@dataclass(frozen=True)
class _Clients:
    verdicts: TopicReader
    knowledge: TopicReader
    snapshots: TopicReader
    publisher: Publisher


async def learn(settings: LearnerSettings, fitted: Snapshot | None, metrics: TopicMetrics) -> None:
    """Run until cancelled. `fitted` has the class models, and topics to use for the first items."""
    async with AsyncExitStack() as stack:

        async def reader(topic: KafkaTopic) -> TopicReader:
            return await until_available(
                lambda: stack.enter_async_context(open_reader(settings.kafka, topic))
            )

        clients = _Clients(
            await reader(KafkaTopic.VERDICTS),
            await reader(KafkaTopic.KNOWLEDGE),
            await reader(KafkaTopic.TOPIC_MODEL),
            await until_available(
                lambda: stack.enter_async_context(open_publisher(settings.kafka))
            ),
        )
        learner = _Learner(settings, fitted, metrics, clients)
        await until_available(learner.resume)
        while True:
            await until_available(learner.catch_up)
            await asyncio.sleep(settings.interval_s)


class _Learner:
    def __init__(
        self,
        settings: LearnerSettings,
        fitted: Snapshot | None,
        metrics: TopicMetrics,
        clients: _Clients,
    ) -> None:
        self._settings = settings
        self._fitted = fitted
        self._metrics = metrics
        self._clients = clients
        self._backlog = Backlog(settings.sample_every)
        self._live = LiveTopics(settings.topics)
        self._classes = TaughtClasses(fitted.classes if fitted else {})
        self._offsets: dict[int, int] = {}
        self._published = b""
        self._has_news = True

    async def resume(self) -> None:
        if newest := await read_newest(self._clients.snapshots):
            self._published = newest[0]
            if not self._settings.fresh:
                self._restore(*newest)
        await self._clients.verdicts.seek(self._offsets)
        log.info("Learning topics, with %s items behind them.", f"{self._live.window.seen:,}")

    async def catch_up(self) -> None:
        """Learn from all that has come, and publish the result."""
        async for records in self._clients.knowledge.history():
            self._has_news |= self._classes.apply(records)
        due = monotonic() + self._settings.interval_s
        async for records in self._clients.verdicts.history():
            await asyncio.to_thread(self._learn, records, _HELD_FOR_ORDERING)
            if monotonic() > due:
                await until_available(self._publish)
                due = monotonic() + self._settings.interval_s
        await asyncio.to_thread(self._learn, [], 0)
        await until_available(self._publish)

    def _restore(self, encoded: bytes, origin: str) -> None:
        try:
            snapshot = decode(encoded, origin)
        except BundleError as error:
            raise BundleError(f"{error} To replace them, start with --fresh.") from error
        if snapshot.progress:
            self._live = LiveTopics(self._settings.topics, snapshot.model, snapshot.progress.window)
            self._offsets = dict(snapshot.progress.offsets)
            if (rank := len(snapshot.model.ids)) != self._settings.topics.rank:
                log.warning("Going on with the snapshot's %d topics. --fresh starts anew.", rank)

    def _learn(self, records: list[Record], held: int) -> None:
        self._backlog.add(records)
        if sightings := self._backlog.take(leaving=held):
            self._live.learn([it.wording for it in sightings], [it.flagged for it in sightings])
            self._offsets |= {it.partition: it.offset + 1 for it in sightings}
            self._metrics.items.inc(len(sightings))
            self._has_news = True

    async def _publish(self) -> None:
        if self._has_news and (snapshot := await asyncio.to_thread(self._snapshot)):
            encoded = await asyncio.to_thread(encode, snapshot)
            await self._check_alone(encoded)
            if encoded != self._published:
                message = Message(KEY, encoded)
                await self._clients.publisher.publish(KafkaTopic.TOPIC_MODEL, [message])
            self._published = encoded
            self._metrics.show(snapshot.summaries)
        self._has_news = False
        self._metrics.published.set_to_current_time()

    def _snapshot(self) -> Snapshot | None:
        model, window = self._live.model, self._live.window
        if model is None:
            return Snapshot(self._fitted.model, self._classes.models) if self._fitted else None
        progress = Progress(window, self._offsets)
        return Snapshot(model, self._classes.models, summarise_trends(model, window), progress)

    async def _check_alone(self, upcoming: bytes) -> None:
        """Two learners would make workers flip between two sets of topics."""
        newest = await read_newest(self._clients.snapshots)
        # An attempt that seemed to fail may have stored `upcoming` after all.
        if newest and newest[0] not in (self._published, upcoming):
            raise SettingsError(f"{newest[1]}: another learner is publishing. Run just one.")
