"""A Faust app that runs inside our process, and whose failure ends the block that runs it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import faust
from faust.app import BootStrategy
from faust.types import Message, TopicT

from newsieve.schemas.errors import UnavailableError
from newsieve.stream.kafka.batch_consumer import FAUST_LOGGER, BatchConsumer
from newsieve.stream.kafka.connection import kafka_errors
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.lifetime import alongside

COMMIT_INTERVAL_S = 0.5
_STOP_TIMEOUT_S = 4


class _Undecoded(faust.Schema[None, Any]):
    """A value that Faust failed to decode would kill the agent."""

    def loads_value(self, app: object, message: Message, **_: object) -> Any:
        return message.value


class _ConsumerOnly(BootStrategy):
    enable_kafka_producer = False
    enable_web = False


class BatchApp(faust.App):
    """Its agents get a `Fetch` as each event's value, as fast as `threads` can judge them."""

    BootStrategy = _ConsumerOnly
    logger = FAUST_LOGGER

    def __init__(self, settings: KafkaSettings, threads: int) -> None:
        self._kafka = settings
        self._threads = threads
        self._failure: asyncio.Future[BaseException] = asyncio.Future()
        super().__init__(
            settings.group("workers"),
            broker_commit_interval=COMMIT_INTERVAL_S,
            stream_recovery_delay=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            loop=asyncio.get_running_loop(),
        )

    @property
    def batches(self) -> BatchConsumer:
        assert isinstance(self.consumer, BatchConsumer)
        return self.consumer

    def reading(self, *topics: KafkaTopic) -> TopicT:
        # With acks on, Faust would keep a second, per-message account beside the ledger.
        return self.topic(*map(self._kafka.topic, topics), schema=_Undecoded(), acks=False)

    def fail(self, error: BaseException) -> None:
        if not self._failure.done():
            self._failure.set_result(error)

    @asynccontextmanager
    async def running(self, drain_timeout_s: float) -> AsyncIterator[None]:
        """Entered as the app starts. On the way out it finishes the batches that it has taken."""
        try:
            async with alongside(self._run()):
                try:
                    yield
                finally:
                    await self._drain(drain_timeout_s)
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stop(), _STOP_TIMEOUT_S)

    async def _run(self) -> None:
        with kafka_errors(self._kafka):
            async with alongside(self.start()):
                raise await asyncio.shield(self._failure)

    async def _drain(self, timeout_s: float) -> None:
        if self._failure.done():
            return
        try:
            await asyncio.wait_for(self.batches.retire(), timeout_s)
        except TimeoutError:
            raise UnavailableError(
                f"Stopped after {timeout_s:g} s with work unfinished. "
                "Nothing is lost: the next worker takes it up."
            ) from None

    def _crash(self, reason: BaseException) -> None:
        """Any of Faust's services may call this, also from the client's thread."""
        self.loop.call_soon_threadsafe(self.fail, reason)

    def _create_directories(self) -> None:
        """Faust would make a folder for tables. We have none."""

    def _new_consumer(self) -> BatchConsumer:
        return BatchConsumer(
            self._kafka,
            self._threads,
            transport=self.transport,
            callback=self.topics.on_message,
            on_partitions_revoked=self._on_partitions_revoked,
            on_partitions_assigned=self._on_partitions_assigned,
            beacon=self.beacon,
            loop=self.loop,
        )
