"""Satirical and trusted outlets, matched by host."""

import re
from pathlib import Path

from newsieve.schemas import Item
from newsieve.schemas.knowledge import Outlet

_SHIPPED = Path(__file__).with_name("satire_outlets.txt")
# A browser goes to what follows the last "@", so https://trusted.example@other.example is other's.
_HOST = re.compile(r"\s*(?:https?://(?:[^/\\?#]*@)?)?([\w.-]{1,253})(?:[:/\\?#]|\s*$)", re.I)


def host_of(address: str | None) -> str:
    """The host of a link or of a bare site name, in lower case; empty if there is none."""
    match = _HOST.match(address) if address else None
    return match[1].lower().rstrip(".").removeprefix("www.") if match else ""


class Outlets:
    def __init__(self, shipped_list: bool) -> None:
        lines = _SHIPPED.read_text(encoding="utf-8").splitlines() if shipped_list else []
        hosts = [line for line in lines if not line.startswith("#")]
        self._shipped = {host: Outlet(host=host, standing="satire") for host in hosts}
        self._by_host = dict(self._shipped)

    def add(self, outlet: Outlet) -> None:
        self._by_host[outlet.host] = outlet

    def withdraw(self, host: str) -> None:
        self._by_host.pop(host, None)
        if host in self._shipped:
            self.add(self._shipped[host])

    def of(self, item: Item) -> Outlet | None:
        """The entry nearest to the host of the item's link or, failing that, of its source."""
        for address in (item.url, item.source):
            host = host_of(address)
            while "." in host:
                if host in self._by_host:
                    return self._by_host[host]
                host = host.partition(".")[2]
        return None
