"""What the dashboard shows of the live topics."""

from collections.abc import Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from newsieve.models.topics.summary import TopicSummary

_NAMING_WORDS = 4
_GAUGES = {
    "newsieve_topic_share": ("share", "The topic's share of the recent items."),
    "newsieve_topic_growth": ("growth", "Its recent share over its earlier share."),
    "newsieve_topic_flagged_share": ("flagged", "The share of its recent items with a flag."),
    "newsieve_topic_rising": ("rising", "1 if it is growing by more than chance explains."),
}


class TopicMetrics(Collector):
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.items = Counter("newsieve_topic_items", "Items learned from.", registry=self.registry)
        self.published = Gauge(
            "newsieve_topic_snapshot_timestamp_seconds",
            "When the snapshot on Kafka was last made, or found to be up to date.",
            registry=self.registry,
        )
        self._shown: list[tuple[TopicSummary, list[str]]] = []
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def show(self, summaries: Sequence[TopicSummary]) -> None:
        names = {summary.id: words for summary, words in self._shown}
        self._shown = [(summary, _name(summary, names.get(summary.id))) for summary in summaries]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, (field, text) in _GAUGES.items():
            family = GaugeMetricFamily(name, text, labels=["topic", "words"])
            for summary, words in self._shown:
                family.add_metric([summary.id, " ".join(words)], getattr(summary, field))
            yield family


def _name(summary: TopicSummary, earlier: list[str] | None) -> list[str]:
    """Each change of a label starts a new series, so a name stays for as long as it fits."""
    if earlier and set(earlier) <= set(summary.words):
        return earlier
    return summary.words[:_NAMING_WORDS]
