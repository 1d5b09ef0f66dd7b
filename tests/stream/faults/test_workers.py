import asyncio
import json
import random
import shutil

import psutil
import pytest

from newsieve.models.bundle import Bundle
from newsieve.stream.kafka.settings import KafkaTopic
from support.kafka import read_all
from support.worker_process import eventually


@pytest.mark.parametrize("kills", [1, pytest.param(20, marks=pytest.mark.long)])
async def test_a_worker_killed_at_random_moments_loses_no_item(
    real_kafka, start_worker, traffic, kills
):
    moments = random.Random(9)
    async with traffic.flowing():
        for _ in range(kills):
            worker = start_worker(real_kafka)
            await worker.wait_busy()
            await asyncio.sleep(moments.uniform(0, 1.5))
            worker.kill()
    start_worker(real_kafka)
    await traffic.duplicates()


async def test_workers_that_join_and_drain_under_load_repeat_nothing(
    real_kafka, start_worker, traffic
):
    async with traffic.flowing():
        first = start_worker(real_kafka)
        await first.wait_busy()
        second = start_worker(real_kafka)
        await second.wait_busy()
        await traffic.backlog(3000)
        assert await first.terminate() == 0
        await second.wait_busy()
        assert await second.terminate() == 0
    last = start_worker(real_kafka)
    await traffic.duplicates()
    assert await last.terminate() == 0
    assert await traffic.duplicates() == 0


async def test_a_worker_started_before_its_topics_exist_gets_their_items(
    real_kafka, start_worker, traffic
):
    await start_worker(real_kafka).wait_ready()
    await traffic.backlog(100)
    assert await traffic.duplicates() == 0


def corrupt(folder):
    weights = next(folder.rglob("*.safetensors"))
    weights.write_bytes(weights.read_bytes()[:-4] + b"oops")


def partial(folder):
    next(folder.rglob("*.safetensors")).unlink()


def newer(folder):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))


@pytest.mark.parametrize("damage", [corrupt, partial, newer])
async def test_a_bad_bundle_is_refused_at_the_start(
    real_kafka, start_worker, traffic, tmp_path, damage
):
    folder = shutil.copytree(Bundle.open("compact").folder, tmp_path / "bundle")
    damage(folder)
    await traffic.backlog(10)
    worker = start_worker(real_kafka, "--bundle", folder)
    assert await worker.wait_exit() == 2
    assert str(folder) in worker.log and "Traceback" not in worker.log
    assert await read_all(real_kafka, KafkaTopic.VERDICTS) == []
    assert await read_all(real_kafka, KafkaTopic.DEAD_LETTERS) == []


async def assert_flat_memory(worker, is_over, record_property):
    """The last quarter of the run may peak a tenth higher than the second."""
    process, megabytes = psutil.Process(worker.process.pid), []
    while not is_over():
        megabytes.append(process.memory_info().rss // 10**6)
        await asyncio.sleep(2)
    quarter = len(megabytes) // 4
    early, late = max(megabytes[quarter : 2 * quarter]), max(megabytes[-quarter:])
    record_property("MB early", early)
    record_property("MB late", late)
    assert late <= 1.1 * early and max(megabytes) < 500


@pytest.mark.long
async def test_a_backlog_of_a_million_takes_flat_memory(
    real_kafka, start_worker, traffic, record_property
):
    await traffic.backlog(1_000_000)
    worker = start_worker(real_kafka)
    await worker.wait_busy()
    await eventually(lambda: worker.metric("newsieve_consumer_lag") > 500_000)

    def is_over():
        assert worker.process.poll() is None
        return worker.metric("newsieve_items_total") >= traffic.sent

    await assert_flat_memory(worker, is_over, record_property)
    assert await traffic.duplicates() == 0


@pytest.mark.long
async def test_half_an_hour_of_traffic_takes_flat_memory(
    real_kafka, start_worker, traffic, record_property
):
    worker = start_worker(real_kafka)
    async with traffic.flowing(rate=100):
        await worker.wait_busy()
        half_an_hour = asyncio.create_task(asyncio.sleep(1800))
        await assert_flat_memory(worker, half_an_hour.done, record_property)
    assert await traffic.duplicates() == 0
