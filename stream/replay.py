"""Sends history into the stream: flat out, at a rate, or at a multiple of its own pace."""

import logging
import sqlite3
from asyncio import sleep
from bisect import bisect_right
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from contextlib import closing
from datetime import timedelta
from functools import partial
from math import inf
from time import monotonic

from newsieve.schemas.errors import InputError
from newsieve.stream.history import BATCH_MESSAGES, Dated
from newsieve.stream.kafka.publisher import Message, Publisher
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.messages import DELETED
from newsieve.stream.retry import until_available
from newsieve.stream.settings import ReplaySettings

logger = logging.getLogger(__name__)

_BATCH_BYTES = 8_000_000

Timetable = AsyncIterator[tuple[Sequence[float], list[Message]]]
"""Batches of messages, with the second from the start at which each is due."""


async def replay(
    history: AsyncIterable[list[Dated]], settings: ReplaySettings, publisher: Publisher
) -> AsyncIterator[int]:
    """Yields how many more messages the broker has stored."""
    async for messages in paced(history, settings):
        await until_available(partial(publisher.publish, KafkaTopic.NEWS, messages))
        yield len(messages)


async def paced(
    history: AsyncIterable[list[Dated]], settings: ReplaySettings
) -> AsyncIterator[list[Message]]:
    """The messages as they fall due. The clock is not reset after a delay, so the pace holds."""
    speed, rate = settings.speed, settings.rate or inf
    started = None
    async for due_s, messages in _by_date(history, speed) if speed else _by_rate(history, rate):
        started = started or monotonic()
        sent = 0
        while sent < len(messages):
            await sleep(started + due_s[sent] - monotonic())
            ready = max(sent + 1, bisect_right(due_s, monotonic() - started))
            yield messages[sent:ready]
            sent = ready


async def _by_rate(history: AsyncIterable[list[Dated]], rate: float) -> Timetable:
    count = 0
    async for batch in history:
        due_s = [place / rate for place in range(count, count + len(batch))]
        yield due_s, [dated.message for dated in batch]
        count += len(batch)


async def _by_date(history: AsyncIterable[list[Dated]], speed: float) -> Timetable:
    """Feeds list the newest first, and dumps are often shuffled. So sort, on disk."""
    with closing(sqlite3.connect("")) as spool:
        spool.execute("CREATE TABLE messages (moment REAL, key BLOB, value BLOB)")
        first_s, last_s = inf, -inf
        async for batch in history:
            rows = []
            for published_s, message in batch:
                if published_s is not None:
                    first_s, last_s = min(first_s, published_s), max(last_s, published_s)
                # What has no date goes after all that stood before it, as a deletion must.
                rows.append((last_s if published_s is None else published_s, *message[:2]))
            spool.executemany("INSERT INTO messages VALUES (?, ?, ?)", rows)
        if spool.total_changes:
            if first_s > last_s:
                raise InputError("--speed needs dates, and no item has one. Use --rate instead.")
            logger.info("This will take %s.", timedelta(seconds=round((last_s - first_s) / speed)))

        due_s, messages, size = [], [], 0
        for moment, key, value in spool.execute("SELECT * FROM messages ORDER BY moment, rowid"):
            due_s.append(max(0.0, moment - first_s) / speed)
            messages.append(Message(key, value, () if value else (DELETED,)))
            size += messages[-1].size
            if len(messages) == BATCH_MESSAGES or size >= _BATCH_BYTES:
                yield due_s, messages
                due_s, messages, size = [], [], 0
        yield due_s, messages
