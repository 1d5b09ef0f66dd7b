import asyncio
from dataclasses import replace

import pytest

from newsieve.schemas.errors import InputError, SettingsError, UnavailableError
from newsieve.stream.kafka.publisher import Message, open_publisher
from newsieve.stream.kafka.reader import following, open_reader
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic, Security
from support.kafka import read_all, send
from support.ports import free_port
from support.worker_process import eventually


@pytest.fixture(params=["embedded_kafka", "real_kafka"])
def broker(request):
    return request.getfixturevalue(request.param)


async def test_messages_with_one_key_keep_their_order(broker):
    messages = [Message(b"key %d" % (n % 7), b"%500d" % n) for n in range(4000)]
    await send(broker, KafkaTopic.NEWS, messages)
    records = await read_all(broker, KafkaTopic.NEWS)
    by_key = sorted(records, key=lambda record: record.key)
    assert [(it.key, it.value) for it in by_key] == sorted(message[:2] for message in messages)


async def test_a_follower_has_the_history_on_entry_and_the_news_later(broker):
    seen = []
    await send(broker, KafkaTopic.KNOWLEDGE, [Message(b"a", b"old"), Message(b"a", None)])
    async with following(broker, KafkaTopic.KNOWLEDGE, seen.extend):
        assert [record.value for record in seen] == [b"old", None]
        await send(broker, KafkaTopic.KNOWLEDGE, [Message(b"b", b"new")])
        await eventually(lambda: len(seen) == 3)
    assert seen[-1].value == b"new"


async def test_a_follower_that_fails_ends_its_block(embedded_kafka):
    def refuse(records):
        raise InputError("a newer format")

    with pytest.raises(InputError, match="a newer format"):
        async with following(embedded_kafka, KafkaTopic.KNOWLEDGE, refuse):
            await send(embedded_kafka, KafkaTopic.KNOWLEDGE, [Message(b"a", b"1")])
            await asyncio.sleep(120)


async def test_a_group_goes_on_from_its_commit(real_kafka):
    async def read():
        async with open_reader(real_kafka, KafkaTopic.NEWS, group="desk") as reader:
            values = [it.value async for records in reader.history() for it in records]
            await reader.commit()
        return values

    await send(real_kafka, KafkaTopic.NEWS, [b"first"])
    assert await read() == [b"first"]
    await send(real_kafka, KafkaTopic.NEWS, [b"second"])
    assert await read() == [b"second"]


async def test_new_topics_take_a_message_of_the_full_size_and_no_more(real_kafka):
    async with open_publisher(real_kafka) as publisher:
        room = publisher.room[KafkaTopic.NEWS]
        await publisher.publish(KafkaTopic.NEWS, [Message(None, b"a"), Message(None, bytes(room))])
        with pytest.raises(InputError, match="takes"):
            await publisher.publish(KafkaTopic.NEWS, [Message(None, bytes(room + 1))])
    assert room > 8_000_000
    assert [len(it.value) for it in await read_all(real_kafka, KafkaTopic.NEWS)] == [1, room]


async def test_an_impossible_replication_is_named(real_kafka):
    with pytest.raises(SettingsError, match=r"(?i)replication"):
        await read_all(replace(real_kafka, replication=3), KafkaTopic.NEWS)


async def test_a_topic_that_is_not_there_is_named(broker):
    with pytest.raises(SettingsError, match="no topic elsewhere"):
        await read_all(broker, "elsewhere")


async def test_a_wrong_address_is_named_with_the_cause():
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(UnavailableError, match=f"{address} .Connection refused"):
        await read_all(KafkaSettings(address), KafkaTopic.NEWS)


@pytest.mark.parametrize("address", ["", "kafka", "kafka://host:9092", "host:0", "host:99999"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(SettingsError, match="HOST:PORT"):
        KafkaSettings(address)


def test_settings_do_not_show_the_password():
    security = Security(sasl_username="desk", sasl_password="hunter2")
    assert "hunter2" not in repr(KafkaSettings(security=security))
