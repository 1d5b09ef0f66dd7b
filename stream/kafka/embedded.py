"""A broker inside this process, for the demo and for tests on a machine without Java."""

from dataclasses import replace
from types import TracebackType
from typing import Self

from confluent_kafka import Producer

from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic, Security

# It silently drops what is older than about 5 MB in a partition.
KEPT_BYTES = 5_000_000
_TIMEOUT_S = 30
# Unlike Kafka, it holds an empty fetch for the whole wait, even if a message comes meanwhile.
_FETCH_WAIT_MS = 15


class EmbeddedBroker:
    """librdkafka's mock cluster: in memory, on a free loopback port."""

    def __enter__(self) -> Self:
        # The cluster lives as long as the client that made it.
        self._owner = Producer({"test.mock.num.brokers": 1, "log_level": 3})
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        del self._owner

    def host(self, settings: KafkaSettings) -> KafkaSettings:
        """Make the topics, and return the settings pointed at this broker."""
        for topic in KafkaTopic:
            # It refuses CreateTopics, but makes a topic that is asked about.
            cluster = self._owner.list_topics(settings.topic(topic), timeout=_TIMEOUT_S)
        (broker,) = cluster.brokers.values()
        address = f"{broker.host}:{broker.port}"
        return replace(settings, broker=address, security=Security(), fetch_wait_ms=_FETCH_WAIT_MS)
