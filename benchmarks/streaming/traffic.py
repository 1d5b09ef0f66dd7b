"""Sends headlines and awaits their verdicts, on librdkafka so as to take little of the CPU."""

import json
from collections.abc import Sequence
from time import perf_counter

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic

_PATIENCE_S = 300


class Traffic:
    def __init__(self, kafka: KafkaSettings) -> None:
        self._news = kafka.topic(KafkaTopic.NEWS)
        self._sent = 0
        # With no bound on requests, its batches stay tiny and queue up in front of the broker.
        self._producer = Producer(
            {"bootstrap.servers": kafka.broker, "max.in.flight": kafka.partitions}
        )
        self._consumer = Consumer(
            {"bootstrap.servers": kafka.broker, "group.id": "unused", "enable.auto.commit": False}
        )
        verdicts = kafka.topic(KafkaTopic.VERDICTS)
        self._consumer.assign(
            [TopicPartition(verdicts, at, OFFSET_BEGINNING) for at in range(kafka.partitions)]
        )

    def latencies_s(self, headlines: Sequence[str], rate: float) -> list[float]:
        """From when each headline was due to be sent until its verdict is read."""
        first, count = self._sent, len(headlines)
        self._sent += count
        latencies: dict[int, float] = {}
        sent, started = 0, perf_counter()
        while len(latencies) < count:
            elapsed_s = perf_counter() - started
            assert elapsed_s < count / rate + _PATIENCE_S, "verdicts are missing"
            while sent < count and sent / rate <= elapsed_s:
                key = str(first + sent)
                self._producer.produce(
                    self._news, json.dumps({"id": key, "text": headlines[sent]}), key
                )
                sent += 1
            self._producer.poll(0)
            verdicts = self._consumer.consume(1000, timeout=0.002)
            elapsed_s = perf_counter() - started
            for verdict in verdicts:
                place = int(verdict.key() or b"") - first
                latencies.setdefault(place, elapsed_s - place / rate)
        return list(latencies.values())

    def seconds_for(self, headlines: Sequence[str]) -> float:
        """Send them all at once, and wait for the last verdict."""
        return max(self.latencies_s(headlines, float("inf")))

    def close(self) -> None:
        self._consumer.close()
