"""How pictures are downloaded."""

from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network


@dataclass(frozen=True)
class DownloadSettings:
    timeout_s: float = 3.0
    """For a whole download: name look-up, redirects and body."""
    rest_s: float = 60.0
    """How long a host that timed out is left alone."""
    allowed_networks: tuple[IPv4Network | IPv6Network, ...] = ()
    """Private or loopback addresses that may be reached all the same."""
