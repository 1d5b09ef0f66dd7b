"""Every fault test ends alike: each item has a verdict, and the duplicates are counted."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from newsieve.stream.kafka.publisher import Message, open_publisher
from newsieve.stream.kafka.reader import open_reader
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.retry import until_available

_TICK_S = 0.05
_STALL_S = 180
_EDITED_STORIES = 10


class Traffic:
    """Numbered items on both input topics. Every tenth is an edit of one of a few stories."""

    def __init__(self, kafka, record_property):
        self._kafka = kafka
        self._record_property = record_property
        self.sent = 0

    @asynccontextmanager
    async def flowing(self, rate=300):
        stop = asyncio.Event()

        async def flow(publisher):
            while not stop.is_set():
                await self._send(publisher, round(rate * _TICK_S))
                await asyncio.sleep(_TICK_S)

        async with open_publisher(self._kafka) as publisher:
            task = asyncio.create_task(flow(publisher))
            try:
                yield
                stop.set()
                await asyncio.wait_for(task, _STALL_S)
            finally:
                task.cancel()

    async def backlog(self, items):
        async with open_publisher(self._kafka) as publisher:
            for start in range(0, items, 5000):
                await self._send(publisher, min(5000, items - start))

    async def duplicates(self):
        """Wait until each item has a verdict, and each story's last is for its last edit."""
        edits = range(0, self.sent, 10)
        last_edits = {self._id(number): number for number in edits[-_EDITED_STORIES:]}
        seen, standing, verdicts = set(), {}, 0

        def note(records):
            for record in records:
                number = json.loads(record.value)["meta"]["number"]
                seen.add(number)
                if (story := record.key.decode()) in last_edits:
                    standing[story] = number
            return len(records)

        async with open_reader(self._kafka, KafkaTopic.VERDICTS) as reader:
            async for records in reader.history():
                verdicts += note(records)
            live, quiet_s = reader.live(), 0
            while len(seen) < self.sent or standing != last_edits:
                assert quiet_s < _STALL_S, f"{self.sent - len(seen)} are lost; {standing} stand"
                records = await anext(live)
                verdicts += note(records)
                quiet_s = 0 if records else quiet_s + 1
        self._record_property("items", self.sent)
        self._record_property("duplicates", verdicts - self.sent)
        return verdicts - self.sent

    async def _send(self, publisher, items):
        messages = {KafkaTopic.NEWS: [], KafkaTopic.SOCIAL: []}
        self.sent += items
        for number in range(self.sent - items, self.sent):
            text = f"Council approves {number} new homes near the station in district {number % 97}"
            item = {"id": self._id(number), "text": text, "meta": {"number": number}}
            topic = KafkaTopic.SOCIAL if number % 2 else KafkaTopic.NEWS
            messages[topic].append(Message(item["id"].encode(), json.dumps(item).encode()))
        await until_available(lambda: publisher.publish_together(messages))

    def _id(self, number):
        return f"item-{number}" if number % 10 else f"story-{number // 10 % _EDITED_STORIES}"


@pytest.fixture
def traffic(real_kafka, record_property):
    return Traffic(real_kafka, record_property)


def pytest_terminal_summary(terminalreporter):
    reports = [
        report
        for report in terminalreporter.stats.get("passed", [])
        if "duplicates" in dict(report.user_properties)
    ]
    if reports:
        terminalreporter.section("faults: nothing lost")
    for report in reports:
        figures = ", ".join(f"{it:,} {name}" for name, it in dict(report.user_properties).items())
        terminalreporter.line(f"{report.nodeid.rpartition('::')[2]}: {figures}")
