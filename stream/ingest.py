"""Polls feeds, each at its own pace, and publishes every entry once."""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from urllib.parse import urlsplit

from newsieve.feeds.documents import read_document
from newsieve.feeds.events import Deletion, as_event
from newsieve.feeds.polling import Download, FeedClient, PollError, Validators
from newsieve.schemas.errors import InputError
from newsieve.stream.ingest_metrics import IngestMetrics
from newsieve.stream.ingest_state import FeedRecord, IngestState, open_state
from newsieve.stream.kafka.publisher import Message, Publisher, open_publisher
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.lifetime import first_cause, in_daemon_thread
from newsieve.stream.messages import item_message
from newsieve.stream.retry import until_available

logger = logging.getLogger(__name__)

_STAGGER_S = 0.02
_LONGEST_BACK_OFF_S = 3600.0


@dataclass(frozen=True)
class IngestSettings:
    kafka: KafkaSettings
    state_file: Path
    interval_s: float = 300.0
    timeout_s: float = 30.0


@dataclass
class _Feed:
    url: str
    name: str
    record: FeedRecord
    failures: int = 0


class Ingester:
    def __init__(
        self, settings: IngestSettings, state: IngestState, client: FeedClient, publisher: Publisher
    ) -> None:
        self._interval_s = settings.interval_s
        self._state = state
        self._client = client
        self._publisher = publisher
        # Held from asking what is new until it is recorded: two feeds may list one entry.
        self._publishing = asyncio.Lock()
        self.metrics = IngestMetrics()
        self.failing: set[str] = set()

    async def run(self, urls: Iterable[str], rounds: float) -> None:
        """Poll each feed `rounds` times, which may be infinite."""
        try:
            async with asyncio.TaskGroup() as group:
                for number, url in enumerate(urls):
                    group.create_task(self._follow(self._load(url), number * _STAGGER_S, rounds))
        except ExceptionGroup as failures:
            raise first_cause(failures) from None

    def _load(self, url: str) -> _Feed:
        name = feed_name(url)
        record = self._state.load(name) or FeedRecord(last_entry_at=time.time())
        self._state.save(name, record)
        self.metrics.last_success.labels(name).set_to_current_time()
        self.metrics.last_entry.labels(name).set(record.last_entry_at)
        self.metrics.entries.labels(name)
        return _Feed(url, name, record)

    async def _follow(self, feed: _Feed, pause_s: float, rounds: float) -> None:
        while rounds > 0:
            await asyncio.sleep(pause_s)
            rounds -= 1
            if (asked_s := feed.record.not_before - time.time()) > 0:
                logger.info("%s: its server asked for %.0f s more of rest", feed.name, asked_s)
                pause_s = asked_s
            else:
                await self._poll(feed)
                pause_s = pause_after(feed.failures, self._interval_s)

    async def _poll(self, feed: _Feed) -> None:
        try:
            validators = Validators(feed.record.etag, feed.record.last_modified)
            download = await self._client.poll(feed.url, validators)
            published = await self._take(feed, download) if download else 0
        except InputError as error:
            outcome = "failed"
            feed.failures += 1
            self.failing.add(feed.name)
            if isinstance(error, PollError) and error.retry_after_s > 0:
                feed.record = feed.record._replace(not_before=time.time() + error.retry_after_s)
                self._state.save(feed.name, feed.record)
            logger.warning("%s: %s", feed.name, error)
        else:
            outcome = "new" if published else "unchanged"
            feed.failures = 0
            self.failing.discard(feed.name)
            self.metrics.last_success.labels(feed.name).set_to_current_time()
        self.metrics.polls.labels(feed.name, outcome).inc()

    async def _take(self, feed: _Feed, download: Download) -> int:
        listed, fault = await in_daemon_thread(lambda: _read(download, feed.name))
        # A document that was not read to its end has to be sent again in full.
        validators = download.validators if fault is None else Validators()
        publishing = asyncio.create_task(self._publish(feed, listed, validators))
        try:
            published = await asyncio.shield(publishing)
        except asyncio.CancelledError:
            # Entries that are sent but not yet recorded would be sent again after a restart.
            await publishing
            raise
        if fault is not None:
            raise fault
        return published

    async def _publish(
        self, feed: _Feed, listed: dict[str, Message], validators: Validators
    ) -> int:
        async with self._publishing:
            # Feeds list the newest first.
            new = [listed[key] for key in reversed(listed) if not self._state.has_entry(key)]
            if new:
                await until_available(lambda: self._publisher.publish(KafkaTopic.NEWS, new))
                feed.record = feed.record._replace(last_entry_at=time.time())
                self.metrics.entries.labels(feed.name).inc(len(new))
                self.metrics.last_entry.labels(feed.name).set(feed.record.last_entry_at)
                logger.info("%s: %d new", feed.name, len(new))
            # Only now: an entry or an ETag recorded before the broker has it is lost in a crash.
            self._state.note_entries(feed.name, listed, time.time())
            etag, last_modified = validators
            feed.record = feed.record._replace(etag=etag, last_modified=last_modified)
            self._state.save(feed.name, feed.record)
        return len(new)


@asynccontextmanager
async def open_ingester(settings: IngestSettings) -> AsyncIterator[Ingester]:
    with open_state(settings.state_file) as state:
        async with (
            open_publisher(settings.kafka) as publisher,
            FeedClient(settings.timeout_s) as client,
        ):
            yield Ingester(settings, state, client, publisher)


def feed_name(url: str) -> str:
    """The URL for logs, metrics and the state file. A digest stands for what may be secret."""
    parts = urlsplit(url)
    name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    digest = blake2b(url.encode(errors="replace"), digest_size=4).hexdigest()
    return f"{name}#{digest}" if parts.query or parts.username else name


def pause_after(failures: int, interval_s: float) -> float:
    """Each failure in a row doubles the pause. Jitter keeps feeds from falling into step."""
    pause_s = min(interval_s * 2.0 ** min(failures, 30), max(interval_s, _LONGEST_BACK_OFF_S))
    return pause_s * random.uniform(1.0, 1.1)


def _read(download: Download, name: str) -> tuple[dict[str, Message], InputError | None]:
    """The document's entries by id, and the fault, if any, that ended the reading early."""
    listed: dict[str, Message] = {}
    try:
        for happening in read_document(download.data, download.url, download.content_type):
            try:
                item = as_event(happening)
                if item is not None and not isinstance(item, Deletion):
                    listed.setdefault(item.id, item_message(item))
            except InputError as error:
                logger.warning("%s: an entry is refused: %s", name, error)
    except InputError as error:
        return listed, error
    return listed, None
