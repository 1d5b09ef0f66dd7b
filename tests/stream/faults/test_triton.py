import asyncio

import pytest

from newsieve.stream.kafka.settings import KafkaTopic
from support.kafka import read_all
from support.worker_process import eventually


async def test_a_worker_started_before_triton_waits_for_it(
    real_kafka, start_worker, traffic, triton
):
    triton.kill()
    worker = start_worker(real_kafka, "--triton", triton.address)
    async with traffic.flowing():
        await eventually(lambda: triton.address in worker.log)
        assert not worker.is_ready()
        await asyncio.to_thread(triton.start)
        await worker.wait_busy()
    assert await traffic.duplicates() == 0
    assert await read_all(real_kafka, KafkaTopic.DEAD_LETTERS) == []


@pytest.mark.parametrize("seconds", [1, pytest.param(60, marks=pytest.mark.long)])
async def test_a_worker_outlives_a_frozen_triton(
    real_kafka, start_worker, traffic, triton, seconds
):
    worker = start_worker(real_kafka, "--triton", triton.address)
    async with traffic.flowing():
        await worker.wait_busy()
        triton.freeze()
        await worker.wait_not_ready()
        await eventually(lambda: worker.metric("newsieve_consumer_lag") > 300)
        await asyncio.sleep(seconds)
        triton.thaw()
        await worker.wait_busy()
    assert await traffic.duplicates() == 0
    assert await read_all(real_kafka, KafkaTopic.DEAD_LETTERS) == []


async def test_a_worker_outlives_a_model_that_stalls_in_a_request(
    real_kafka, start_worker, traffic, triton
):
    """Triton gives the request up and crashes. A freeze does the same, but only now and then."""
    worker = start_worker(real_kafka, "--triton", triton.address)
    async with traffic.flowing():
        await worker.wait_busy()
        for model in triton.processes("triton_python"):
            model.suspend()
        await eventually(lambda: "Waiting" in worker.log)
        triton.thaw()
        await worker.wait_busy()
    assert await traffic.duplicates() == 0
    assert await read_all(real_kafka, KafkaTopic.DEAD_LETTERS) == []


async def test_a_worker_told_to_stop_while_triton_is_down_exits_by_its_deadline(
    real_kafka, start_worker, traffic, triton
):
    worker = start_worker(real_kafka, "--triton", triton.address, "--shutdown-timeout", 1)
    await worker.wait_ready()
    triton.kill()
    await traffic.backlog(500)
    await eventually(lambda: "Waiting" in worker.log)
    assert await worker.terminate() == 2
    assert "Nothing is lost" in worker.log and "Traceback" not in worker.log
    start_worker(real_kafka)
    assert await traffic.duplicates() == 0
