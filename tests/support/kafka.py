"""Puts test data on topics, and reads what came out."""

import asyncio
import json

from newsieve.stream.kafka.publisher import Message, open_publisher
from newsieve.stream.kafka.reader import open_reader
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.retry import until_available
from support.worker_process import PATIENCE_S


def as_message(value):
    if isinstance(value, Message):
        return value
    if isinstance(value, dict):
        key = str(value["id"]).encode() if "id" in value else None
        return Message(key, json.dumps(value).encode())
    return Message(None, value)


async def send(settings, topic, values):
    """Each value is a Message, a dictionary (sent as JSON, keyed by its id), bytes or None."""
    messages = [as_message(value) for value in values]
    async with open_publisher(settings) as publisher, asyncio.timeout(PATIENCE_S):
        await until_available(lambda: publisher.publish(topic, messages))


async def read_all(settings, topic):
    async with open_reader(settings, topic) as reader:
        return [record async for records in reader.history() for record in records]


async def wait_for_records(settings, topic, count):
    found = []
    async with open_reader(settings, topic) as reader, asyncio.timeout(PATIENCE_S):
        async for records in reader.live():
            found += records
            if len(found) >= count:
                break
    return found


async def wait_for_verdicts(settings, ids):
    """The last verdict for each id, once all have one. A tombstone gives None."""
    wanted, found = set(ids), {}
    async with open_reader(settings, KafkaTopic.VERDICTS) as reader, asyncio.timeout(PATIENCE_S):
        async for records in reader.live():
            for record in records:
                found[record.key.decode()] = record.value and json.loads(record.value)
            if wanted <= found.keys():
                break
    return found
