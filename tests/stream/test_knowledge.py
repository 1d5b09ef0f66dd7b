import asyncio
from itertools import count

from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.knowledge import publish_entries, withdraw_entries
from support.kafka import send, wait_for_verdicts
from support.known_things import CLAIM, check
from support.worker_process import PATIENCE_S


async def test_a_worker_reads_the_topic_first_and_then_follows_it(kafka, start_worker):
    ids = map(str, count())

    async def is_debunked(text):
        item_id = next(ids)
        await send(kafka, KafkaTopic.NEWS, [{"id": item_id, "text": text}])
        return (await wait_for_verdicts(kafka, [item_id]))[item_id]["label"] == "debunked"

    later = check("The trams in the capital run on melted cheese")
    newer = check().model_dump_json().replace('"schema_version":1', '"schema_version":2').encode()
    await send(kafka, KafkaTopic.KNOWLEDGE, [Message(b"a", b"not JSON"), Message(b"b", newer)])
    await publish_entries(kafka, [check()])
    await send(kafka, KafkaTopic.NEWS, [{"id": "waiting", "text": CLAIM}])
    worker = start_worker(kafka)
    assert (await wait_for_verdicts(kafka, ["waiting"]))["waiting"]["label"] == "debunked"
    assert await is_debunked(CLAIM)
    assert not await is_debunked(later.claim)
    assert "newer format" in worker.log

    await withdraw_entries(kafka, [check()])
    await publish_entries(kafka, [later])
    async with asyncio.timeout(PATIENCE_S):
        while not await is_debunked(later.claim):
            await asyncio.sleep(0.1)
    assert not await is_debunked(CLAIM)
