"""What Prometheus sees of each feed."""

from prometheus_client import CollectorRegistry, Counter, Gauge


class IngestMetrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self.last_success = Gauge(
            "newsieve_feed_last_success_timestamp_seconds",
            "When the feed last answered; until it has, when ingest started.",
            ["feed"],
            registry=registry,
        )
        self.last_entry = Gauge(
            "newsieve_feed_last_entry_timestamp_seconds",
            "When the feed last had a new entry; until it has, when it was first polled.",
            ["feed"],
            registry=registry,
        )
        self.polls = Counter(
            "newsieve_feed_polls",
            "Polls by outcome: new, unchanged or failed.",
            ["feed", "outcome"],
            registry=registry,
        )
        self.entries = Counter(
            "newsieve_feed_entries", "Entries published.", ["feed"], registry=registry
        )
