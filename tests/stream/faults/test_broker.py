import asyncio

import pytest

from support.worker_process import eventually


async def test_a_worker_outlives_a_broker_that_is_killed_and_restarted(
    kafka_server, real_kafka, start_worker, traffic
):
    worker = start_worker(real_kafka)
    async with traffic.flowing():
        await worker.wait_busy()
        kafka_server.kill()
        await worker.wait_not_ready()
        late = start_worker(real_kafka)
        await eventually(lambda: f"Cannot reach Kafka at {real_kafka.broker}" in late.log)
        assert (late.get("/health")[0], late.get("/ready")[0]) == (200, 503)
        await asyncio.to_thread(kafka_server.start)
        await worker.wait_busy()
        await late.wait_busy()
    await traffic.duplicates()


@pytest.mark.parametrize("seconds", [1, pytest.param(60, marks=pytest.mark.long)])
async def test_a_worker_outlives_a_frozen_broker(
    kafka_server, real_kafka, start_worker, traffic, seconds
):
    worker = start_worker(real_kafka)
    async with traffic.flowing():
        await worker.wait_busy()
        kafka_server.freeze()
        await worker.wait_not_ready()
        await asyncio.sleep(seconds)
        kafka_server.thaw()
        await worker.wait_busy()
    await traffic.duplicates()


async def test_a_worker_told_to_stop_while_the_broker_is_down_exits_by_its_deadline(
    kafka_server, real_kafka, start_worker, traffic
):
    await traffic.backlog(10_000)
    worker = start_worker(real_kafka, "--shutdown-timeout", 1)
    await worker.wait_busy()
    kafka_server.freeze()
    assert await worker.terminate() == 2
    assert "Nothing is lost" in worker.log and "Traceback" not in worker.log
    kafka_server.thaw()
    await start_worker(real_kafka).wait_busy()
    await traffic.duplicates()
