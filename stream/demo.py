"""Streams history through a running worker, and collects what comes out."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterable, Callable, Sequence
from importlib.resources import files
from time import monotonic

from newsieve.schemas import Label, Verdict
from newsieve.schemas.dead_letter import DeadLetter
from newsieve.stream.kafka.embedded import KEPT_BYTES
from newsieve.stream.kafka.publisher import Message, open_publisher
from newsieve.stream.kafka.reader import Record, open_reader
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.lifetime import alongside
from newsieve.stream.subscription import read_verdicts

SAMPLE_FEED = str(files("newsieve.stream") / "sample_feed.jsonl")

# The embedded broker drops old messages unasked, so only so much may be under way.
_WINDOW_BYTES = KEPT_BYTES // 4
# What a verdict adds to its item, at most.
_VERDICT_BYTES = 1500


class DemoRun:
    """It ends only when as many answers have come out as messages went in."""

    def __init__(self, kafka: KafkaSettings, show: Callable[[Sequence[Verdict]], None]) -> None:
        self._kafka = kafka
        self._show = show
        self._under_way: defaultdict[bytes | None, deque[tuple[float, int]]] = defaultdict(deque)
        self._bytes_under_way = 0
        self._answered = asyncio.Event()
        self.labels: Counter[Label] = Counter()
        self.dead_letters: list[DeadLetter] = []
        self.latencies_s: list[float] = []
        self.seconds = 0.0

    async def stream(self, batches: AsyncIterable[list[Message]]) -> None:
        outputs = (KafkaTopic.VERDICTS, KafkaTopic.DEAD_LETTERS)
        async with (
            open_publisher(self._kafka) as publisher,
            open_reader(self._kafka, *outputs, from_start=False) as reader,
            alongside(self._collect(reader.live())),
        ):
            started = monotonic()
            async for messages in batches:
                while messages:
                    await self._until_at_most(_WINDOW_BYTES // 2)
                    admitted = self._admit(messages)
                    await publisher.publish(KafkaTopic.NEWS, messages[:admitted])
                    messages = messages[admitted:]
            await self._until_at_most(0)
            self.seconds = monotonic() - started

    def _admit(self, messages: Sequence[Message]) -> int:
        """Note as many as fit the window as under way, and one at the least."""
        now = monotonic()
        for count, message in enumerate(messages):
            weight = message.size + _VERDICT_BYTES
            if count and self._bytes_under_way + weight > _WINDOW_BYTES:
                return count
            self._under_way[message.key].append((now, weight))
            self._bytes_under_way += weight
        return len(messages)

    async def _until_at_most(self, bytes_under_way: int) -> None:
        while self._bytes_under_way > bytes_under_way:
            self._answered.clear()
            await self._answered.wait()

    async def _collect(self, batches: AsyncIterable[list[Record]]) -> None:
        async for records in batches:
            judged = []
            for record in filter(self._settle, records):
                if record.topic == self._kafka.topic(KafkaTopic.VERDICTS):
                    judged.append(record)
                else:
                    self.dead_letters.append(DeadLetter.from_headers(record.headers))
            verdicts = [it for it in read_verdicts(judged) if isinstance(it, Verdict)]
            self.labels.update(verdict.label for verdict in verdicts)
            self._show(verdicts)
            self._answered.set()

    def _settle(self, record: Record) -> bool:
        """False for an answer to something that this run did not send."""
        if record.key not in self._under_way:
            return False
        sent_at, weight = self._under_way[record.key].popleft()
        if not self._under_way[record.key]:
            del self._under_way[record.key]
        self._bytes_under_way -= weight
        self.latencies_s.append(monotonic() - sent_at)
        return True
