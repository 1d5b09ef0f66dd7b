"""Where Kafka is, how to sign in, and what the topics are called."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from newsieve.schemas.errors import SettingsError

SASL_MECHANISMS = ("SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN")

_ADDRESS = re.compile(r"([\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})")
_PREFIX = re.compile(r"[A-Za-z0-9._-]{1,200}")


class KafkaTopic(StrEnum):
    NEWS = "news"
    SOCIAL = "social"
    VERDICTS = "verdicts"
    FLAGGED = "flagged"
    DEAD_LETTERS = "dead-letters"
    KNOWLEDGE = "knowledge"
    TOPIC_MODEL = "topic-model"


@dataclass(frozen=True)
class Security:
    """Naming a certificate turns TLS on, and naming a user turns SASL on."""

    tls: bool = False
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    sasl_mechanism: str = SASL_MECHANISMS[0]
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if bool(self.sasl_username) != bool(self.sasl_password):
            raise SettingsError("SASL needs both --sasl-username and NEWSIEVE_SASL_PASSWORD.")
        if self.tls_key and not self.tls_cert:
            raise SettingsError("--tls-key needs the certificate that goes with it: --tls-cert.")

    @property
    def encrypted(self) -> bool:
        return bool(self.tls or self.tls_ca or self.tls_cert)


@dataclass(frozen=True)
class KafkaSettings:
    broker: str = "127.0.0.1:9092"
    """HOST:PORT, or several with commas between them."""
    topic_prefix: str = "newsieve"
    partitions: int = 6
    """For topics that have to be created. It bounds the number of busy workers."""
    replication: int | None = None
    """For topics that have to be created. Without it: three, or every broker if there are fewer."""
    security: Security = Security()
    fetch_wait_ms: int = 100
    """How long the broker may hold a fetch that finds nothing."""

    def __post_init__(self) -> None:
        for address in self.addresses:
            parts = _ADDRESS.fullmatch(address)
            if not parts or not 0 < int(parts[2]) < 2**16:
                raise SettingsError(f"--broker takes HOST:PORT, not {address!r}.")
        if not _PREFIX.fullmatch(self.topic_prefix):
            raise SettingsError(
                "--topic-prefix takes up to 200 letters, digits, dots, hyphens and underscores, "
                f"not {self.topic_prefix!r}."
            )

    @property
    def addresses(self) -> list[str]:
        return [address.strip() for address in self.broker.split(",")]

    def topic(self, topic: KafkaTopic) -> str:
        return f"{self.topic_prefix}.{topic}"

    def group(self, name: str) -> str:
        return f"{self.topic_prefix}.{name}"
