"""Keeps a link in somebody else's post from reaching this machine or its network."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from aiohttp import AddrInfoType

_NAT64 = IPv6Network("64:ff9b::/96")


class RefusedAddressError(OSError):
    """An `OSError`, so that the HTTP client goes on to the host's other addresses."""


def may_connect(address: str, allowed: Sequence[IPv4Network | IPv6Network]) -> bool:
    """Whether a numeric address is public, or inside an allowed network."""
    try:
        target = ip_address(address)
    except ValueError:
        # Spellings such as 0x7f.1 are addresses to the C library, though not to Python.
        return False
    if isinstance(target, IPv6Address):
        translated = IPv4Address(target.packed[-4:]) if target in _NAT64 else None
        target = target.ipv4_mapped or target.sixtofour or translated or target
    if any(target in network for network in allowed):
        return True
    site_local = isinstance(target, IPv6Address) and target.is_site_local
    return target.is_global and not (target.is_multicast or target.is_reserved or site_local)


def guarded_socket(
    allowed: Sequence[IPv4Network | IPv6Network], address_info: AddrInfoType
) -> socket.socket:
    """Judges the very address about to be dialled, so no redirect or DNS answer gets round it."""
    family, kind, protocol, _, address = address_info
    if not may_connect(str(address[0]), allowed):
        raise RefusedAddressError(
            0, "a private or loopback address (--allow-image-network permits one)"
        )
    return socket.socket(family, kind, protocol)
