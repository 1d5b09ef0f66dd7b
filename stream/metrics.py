"""What a worker tells Prometheus."""

from collections.abc import Mapping

from aiokafka import TopicPartition
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from newsieve.schemas import Label
from newsieve.schemas.dead_letter import Fault

_STAGE_BUCKETS_S = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
_LATENCY_BUCKETS_S = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300, 3600)
_BATCH_BUCKETS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512)


class WorkerMetrics:
    """Items are counted when the broker has confirmed what became of them."""

    def __init__(self, bundle_version: str) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Info("newsieve_bundle", "The bundle in use.", registry=registry).info(
            {"version": bundle_version}
        )
        self.items = Counter("newsieve_items", "Verdicts.", ["label"], registry=registry)
        self.dead_letters = Counter(
            "newsieve_dead_letters", "Messages that got no verdict.", ["reason"], registry=registry
        )
        self.deletions = Counter("newsieve_deletions", "Posts deleted.", registry=registry)
        self.passed_over = Counter(
            "newsieve_passed_over", "Events that are not posts, such as likes.", registry=registry
        )
        self.stage_seconds = Histogram(
            "newsieve_stage_seconds",
            "The time that a batch spends in each stage.",
            ["stage"],
            buckets=_STAGE_BUCKETS_S,
            registry=registry,
        )
        self.latency_seconds = Histogram(
            "newsieve_latency_seconds",
            "From a message's timestamp until its verdict is stored.",
            buckets=_LATENCY_BUCKETS_S,
            registry=registry,
        )
        self.batch_size = Histogram(
            "newsieve_batch_size", "Messages in a batch.", buckets=_BATCH_BUCKETS, registry=registry
        )
        self.ready = Gauge("newsieve_ready", "1 if the worker can judge.", registry=registry)
        self._lag = Gauge(
            "newsieve_consumer_lag",
            "Messages without a verdict in this worker's partitions.",
            ["topic", "partition"],
            registry=registry,
        )
        # A series that first appears at 1 shows no increase, and its alert would not fire.
        for label in Label:
            self.items.labels(label)
        for fault in Fault:
            self.dead_letters.labels(fault)

    def set_lag(self, lag: Mapping[TopicPartition, int]) -> None:
        self._lag.clear()
        for (topic, partition), messages in lag.items():
            self._lag.labels(topic, partition).set(messages)
