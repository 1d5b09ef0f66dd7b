"""Triton goes away and comes back while items flow."""

import asyncio
import shutil
from contextlib import asynccontextmanager
from itertools import count

import numpy as np
import pytest
from safetensors.numpy import load_file

from newsieve.classifier import Classifier
from newsieve.models.bundle import Bundle, write_bundle
from newsieve.schemas import Item, Verdict
from newsieve.stream.kafka.settings import KafkaTopic
from support.kafka import read_all, send, wait_for_verdicts
from support.mixed_items import assert_same_judgement
from support.worker_process import eventually


def headline(name):
    return Item(id=name, text=f"Mayor opens bridge number {name} after years of delay")


@asynccontextmanager
async def under_load(kafka):
    """Sends items while the block runs. At its end, each must have a verdict."""
    sent, done = [], asyncio.Event()

    async def keep_sending():
        names = map(str, count())
        while not done.is_set():
            batch = [next(names) for _ in range(20)]
            await send(kafka, KafkaTopic.NEWS, [headline(name).model_dump() for name in batch])
            sent.extend(batch)
            await asyncio.sleep(0.2)

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(keep_sending())
        yield
        done.set()
    await wait_for_verdicts(kafka, sent)
    assert await read_all(kafka, KafkaTopic.DEAD_LETTERS) == []


async def assert_each_verdict_is_whole_and_of_the_bundle_it_names(kafka, *bundles):
    records = await read_all(kafka, KafkaTopic.VERDICTS)
    verdicts = [Verdict.model_validate_json(record.value) for record in records]
    classifiers = {Bundle.open(bundle).version: Classifier.load(bundle) for bundle in bundles}
    assert {verdict.model for verdict in verdicts} == classifiers.keys()
    for version, classifier in classifiers.items():
        named = [verdict for verdict in verdicts if verdict.model == version]
        expected = classifier.classify([headline(verdict.id) for verdict in named])
        for pair in zip(named, expected, strict=True):
            assert_same_judgement(*pair)


@pytest.fixture
def other_bundle(tmp_path):
    """Its encoder gives other answers, and it has no network for pictures."""
    compact = Bundle.open()
    weights = shutil.copytree(compact.parts["bert"], tmp_path / "bert") / "weights.safetensors"
    # In place, since the graphs point into this file by offset.
    codes = load_file(weights)["embeddings.words.codes"]
    stored = weights.read_bytes()
    weights.write_bytes(stored.replace(codes.tobytes(), np.roll(codes, 1, axis=0).tobytes()))
    parts = {name: compact.parts[name] for name in compact.parts.keys() - {"ela"}}
    parts["bert"] = weights.parent
    return write_bundle(tmp_path / "other", compact.manifest, parts).folder


async def test_triton_killed_under_load_loses_no_item(real_kafka, triton, start_worker):
    worker = start_worker(real_kafka, "--triton", triton.address)
    async with under_load(real_kafka):
        await worker.wait_busy()
        triton.kill()
        await worker.wait_not_ready()
        assert triton.address in worker.get("/ready")[1]
        await asyncio.to_thread(triton.start)
        await worker.wait_busy()
    await assert_each_verdict_is_whole_and_of_the_bundle_it_names(real_kafka, "compact")


async def test_another_bundle_and_back_loses_no_item(
    real_kafka, triton, start_worker, other_bundle
):
    """By the steps of docs/deployment.md: first Triton, then the workers."""
    flags = ("--triton", triton.address, "--shutdown-timeout", 1)
    worker = start_worker(real_kafka, *flags)
    async with under_load(real_kafka):
        await worker.wait_busy()
        for bundle in (other_bundle, "compact"):
            await asyncio.to_thread(triton.start, bundle)
            await eventually(lambda old=worker: "holds the bundle" in old.get("/ready")[1])
            await worker.terminate()
            worker = start_worker(real_kafka, *flags, "--bundle", bundle)
            await worker.wait_busy()
    await assert_each_verdict_is_whole_and_of_the_bundle_it_names(
        real_kafka, "compact", other_bundle
    )
