"""A worker in this process, on Apache Kafka where it can run and else on the embedded broker."""

import asyncio
import io
import json
import time
from datetime import UTC, datetime
from ipaddress import ip_network

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import TopicAuthorizationFailedError
from PIL import Image

from newsieve.feeds.download_settings import DownloadSettings
from newsieve.schemas import Item
from newsieve.schemas.dead_letter import DeadLetter
from newsieve.schemas.errors import BundleError, SettingsError
from newsieve.stream.kafka import faust_app
from newsieve.stream.kafka.batch_consumer import BATCH_RECORDS
from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.kafka.topics import ensure_topics
from newsieve.stream.messages import deletion_message
from newsieve.stream.settings import WorkerSettings
from newsieve.stream.worker import running_worker
from support.kafka import read_all, send, wait_for_records, wait_for_verdicts

NEWS = "Council approves the budget for two new libraries"


def worker_on(kafka, classifier, **details):
    return running_worker(WorkerSettings(kafka, threads=2, **details), classifier)


def jetstream(operation, collection="app.bsky.feed.post"):
    commit = {"operation": operation, "collection": collection, "rkey": "3k"}
    if operation == "create":
        created = datetime(2026, 3, 1, tzinfo=UTC).isoformat()
        commit["record"] = {"$type": collection, "text": NEWS, "createdAt": created}
    event = {"did": "did:plc:abc", "time_us": 1772323200000000, "kind": "commit", "commit": commit}
    return Message(b"did:plc:abc", json.dumps(event).encode())


async def test_a_raw_post_gets_a_verdict_and_its_deletion_a_tombstone(kafka, fresh_classifier):
    events = [jetstream("create"), jetstream("create", "app.bsky.feed.like"), jetstream("delete")]
    await send(kafka, KafkaTopic.SOCIAL, events)
    async with worker_on(kafka, fresh_classifier):
        verdict, tombstone = await wait_for_records(kafka, KafkaTopic.VERDICTS, 2)
        await send(kafka, KafkaTopic.NEWS, [deletion_message("replayed")])
        assert (await wait_for_verdicts(kafka, ["replayed"]))["replayed"] is None
    assert json.loads(verdict.value)["text"] == NEWS
    assert (tombstone.key, tombstone.value) == (verdict.key, None)
    flagged = await read_all(kafka, KafkaTopic.FLAGGED)
    assert {it.key: it.value for it in flagged} == {verdict.key: None, b"replayed": None}
    assert await read_all(kafka, KafkaTopic.DEAD_LETTERS) == []


async def test_a_slow_batch_idles_no_thread_and_is_not_overtaken(kafka, fresh_classifier):
    classify_timed = fresh_classifier.classify_timed
    finished = []

    def first_is_last(items):
        versions = [item.meta["version"] for item in items if item.meta]
        deadline = time.monotonic() + 60
        while 0 in versions and len(finished) < 3 and time.monotonic() < deadline:
            time.sleep(0.01)
        result = classify_timed(items)
        finished.extend(versions[:1])
        return result

    fresh_classifier.classify_timed = first_is_last
    edits = [{"id": "story", "text": NEWS, "meta": {"version": n}} for n in range(2000)]
    await send(kafka, KafkaTopic.NEWS, edits)
    async with worker_on(kafka, fresh_classifier):
        records = await wait_for_records(kafka, KafkaTopic.VERDICTS, len(edits))
    assert finished.index(0) >= 3
    assert [json.loads(it.value)["meta"]["version"] for it in records] == list(range(len(edits)))


async def test_a_full_batch_is_committed_before_the_timer(kafka, fresh_classifier, monkeypatch):
    monkeypatch.setattr(faust_app, "COMMIT_INTERVAL_S", 3600)
    await send(kafka, KafkaTopic.NEWS, [{"id": "story", "text": NEWS}] * 2 * BATCH_RECORDS)
    first = (await read_all(kafka, KafkaTopic.NEWS))[0]
    onlooker = AIOKafkaConsumer(bootstrap_servers=kafka.broker, group_id=kafka.group("workers"))
    partition = TopicPartition(first.topic, first.partition)
    async with worker_on(kafka, fresh_classifier), onlooker, asyncio.timeout(120):
        while not (offset := await onlooker.committed(partition)):
            await asyncio.sleep(0.05)
    assert offset >= BATCH_RECORDS


async def test_hostile_messages_become_dead_letters_among_good_ones(real_kafka, fresh_classifier):
    classify_timed = fresh_classifier.classify_timed

    def raising(items):
        if any(item.id == "poison" for item in items):
            raise RuntimeError("bad shape")
        return classify_timed(items)

    fresh_classifier.classify_timed = raising
    bad = [
        (b"", "unreadable"),
        (None, "unreadable"),
        (b"null", "unreadable"),
        (bytes(range(256)), "unreadable"),
        (b"[" * 100_000 + b"]" * 100_000, "unreadable"),
        (b'{"text": "a", "meta": ' + b'{"a":' * 900 + b"1" + b"}" * 901, "unreadable"),
        (b'{"id": "no text"}', "unreadable"),
        (json.dumps({"text": "a" * 500_001}).encode(), "unreadable"),
        (json.dumps({"text": NEWS, "meta": {"a": "a" * 8_000_000}}).encode(), "too_large"),
        (json.dumps({"id": "poison", "text": NEWS}).encode(), "model_error"),
    ]
    good = [Item(id=f"good-{n}", text=NEWS) for n in range(len(bad))]
    messages = []
    for (value, _), item in zip(bad, good, strict=True):
        messages += [Message(b"one", value), Message(b"one", item.model_dump_json().encode())]
    await send(real_kafka, KafkaTopic.NEWS, messages)
    async with worker_on(real_kafka, fresh_classifier):
        verdicts = await wait_for_verdicts(real_kafka, [item.id for item in good])

    assert len(verdicts) == len(good)
    records = await read_all(real_kafka, KafkaTopic.DEAD_LETTERS)
    letters = [DeadLetter.from_headers(record.headers) for record in records]
    assert [(it.value, letter.fault) for it, letter in zip(records, letters, strict=True)] == bad
    assert [int(it.origin.rpartition(":")[2]) for it in letters] == list(range(0, len(messages), 2))
    assert all(it.reason and it.topic == real_kafka.topic(KafkaTopic.NEWS) for it in letters)


async def test_compressed_transactions_are_judged_once_and_aborted_ones_never(
    real_kafka, fresh_classifier
):
    await ensure_topics(real_kafka)
    topic = real_kafka.topic(KafkaTopic.NEWS)
    async with AIOKafkaProducer(
        bootstrap_servers=real_kafka.broker, transactional_id=topic, compression_type="zstd"
    ) as producer:
        for name in ("a", "aborted", "b", "c"):
            await producer.begin_transaction()
            value = json.dumps({"id": name, "text": NEWS}).encode()
            await producer.send_and_wait(topic, value, partition=0)
            end = producer.abort_transaction if name == "aborted" else producer.commit_transaction
            await end()
    async with worker_on(real_kafka, fresh_classifier):
        await wait_for_verdicts(real_kafka, "abc")
    await send(real_kafka, KafkaTopic.NEWS, [{"id": "d", "text": NEWS}])
    async with worker_on(real_kafka, fresh_classifier):
        await wait_for_verdicts(real_kafka, "d")
    records = await read_all(real_kafka, KafkaTopic.VERDICTS)
    assert sorted(record.key for record in records) == [b"a", b"b", b"c", b"d"]


async def test_a_worker_whose_models_break_stops_and_leaves_its_items(real_kafka, fresh_classifier):
    def broken(items):
        raise BundleError("the weights are gone")

    with pytest.raises(BundleError, match="the weights are gone"):
        async with worker_on(real_kafka, fresh_classifier):
            fresh_classifier.classify_timed = broken
            await send(real_kafka, KafkaTopic.NEWS, [{"id": "kept", "text": NEWS}])
            await asyncio.sleep(120)
    del fresh_classifier.classify_timed
    async with worker_on(real_kafka, fresh_classifier):
        assert (await wait_for_verdicts(real_kafka, ["kept"]))["kept"]["text"] == NEWS


async def test_a_refused_fetch_stops_the_worker_with_the_cause(
    kafka, fresh_classifier, monkeypatch
):
    getmany = AIOKafkaConsumer.getmany

    async def refusing(consumer, *partitions, **limits):
        if kafka.topic(KafkaTopic.NEWS) in consumer.subscription():
            raise TopicAuthorizationFailedError("news")
        return await getmany(consumer, *partitions, **limits)

    monkeypatch.setattr(AIOKafkaConsumer, "getmany", refusing)
    with pytest.raises(SettingsError, match="TopicAuthorizationFailed"):
        async with worker_on(kafka, fresh_classifier):
            await asyncio.sleep(120)


async def test_linked_pictures_are_fetched_and_judged(kafka, fresh_classifier):
    async def picture(request):
        return web.Response(body=png.getvalue())

    png = io.BytesIO()
    Image.effect_noise((96, 96), 40).save(png, "PNG")
    loopback = DownloadSettings(timeout_s=60, allowed_networks=(ip_network("127.0.0.1"),))
    async with RawTestServer(picture) as server:
        items = [
            {"id": str(n), "text": NEWS, "image": str(server.make_url(f"/{n}"))} for n in range(70)
        ]
        await send(kafka, KafkaTopic.NEWS, items)
        async with worker_on(kafka, fresh_classifier, downloads=loopback):
            verdicts = await wait_for_verdicts(kafka, [item["id"] for item in items])
    assert all(verdict["signals"]["ela.mean"] is not None for verdict in verdicts.values())
