"""How a worker and a replay are set up."""

from dataclasses import dataclass
from datetime import datetime

from newsieve.feeds.download_settings import DownloadSettings
from newsieve.schemas.errors import SettingsError
from newsieve.stream.kafka.settings import KafkaSettings

_SLOWEST = 0.001


@dataclass(frozen=True)
class WorkerSettings:
    kafka: KafkaSettings
    threads: int = 1
    """How many batches are judged at once."""
    downloads: DownloadSettings | None = None
    """Without it, pictures that items link to are not fetched."""
    metrics_host: str = "127.0.0.1"
    metrics_ports: range = range(0)
    """Metrics, health and readiness are served on the first of these that is free."""
    shutdown_timeout_s: float = 20


@dataclass(frozen=True)
class ReplaySettings:
    rate: float | None = None
    """Items a second."""
    speed: float | None = None
    """Times the original pace. With neither this nor a rate, a replay runs flat out."""
    since: datetime | None = None
    until: datetime | None = None
    """The first moment that is left out."""

    def __post_init__(self) -> None:
        if not all(pace is None or pace >= _SLOWEST for pace in (self.rate, self.speed)):
            raise SettingsError(f"--rate and --speed take a number of {_SLOWEST} or more.")
        if self.rate and self.speed:
            raise SettingsError("Give --rate or --speed, not both.")
        if self.since and self.until and self.since >= self.until:
            raise SettingsError("--since must be earlier than --until.")
