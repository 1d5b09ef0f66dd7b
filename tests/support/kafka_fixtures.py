"""Brokers and workers. One broker of each kind serves the run; each test has its own topics."""

from uuid import uuid4

import pytest

from newsieve.stream.kafka.settings import KafkaSettings
from support.kafka_server import KafkaServer, why_kafka_cannot_run
from support.worker_process import WorkerProcess


def _own_prefix():
    return f"test-{uuid4().hex[:8]}"


@pytest.fixture(scope="session")
def _embedded_broker():
    from newsieve.stream.kafka.embedded import EmbeddedBroker

    with EmbeddedBroker() as broker:
        yield broker


@pytest.fixture
def embedded_kafka(_embedded_broker):
    return _embedded_broker.host(KafkaSettings(topic_prefix=_own_prefix()))


@pytest.fixture(scope="session")
def _kafka_server(tmp_path_factory):
    if reason := why_kafka_cannot_run():
        pytest.skip(reason)
    with KafkaServer(tmp_path_factory.mktemp("kafka")) as server:
        yield server


@pytest.fixture
def kafka_server(_kafka_server):
    """Apache Kafka, put back in order for each test."""
    _kafka_server.restore()
    return _kafka_server


@pytest.fixture
def real_kafka(kafka_server):
    return KafkaSettings(kafka_server.address, _own_prefix())


@pytest.fixture
def kafka(request):
    """Apache Kafka where it can run, and else the embedded broker."""
    return request.getfixturevalue("embedded_kafka" if why_kafka_cannot_run() else "real_kafka")


@pytest.fixture
def start_worker(tmp_path):
    workers = []

    def start(settings, *flags):
        workers.append(WorkerProcess(settings, tmp_path, *flags))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        print(worker.log)  # pytest shows it if the test failed
