"""The flags of every command that can download pictures."""

import functools
from collections.abc import Callable
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any

import click

from newsieve.feeds.download_settings import DownloadSettings


def picture_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags, and pass on `download_settings`, which is None without `--fetch-images`."""

    @click.option(
        "--fetch-images",
        envvar="NEWSIEVE_FETCH_IMAGES",
        is_flag=True,
        help="Download pictures that items link to, from public addresses only.",
    )
    @click.option(
        "--allow-image-network",
        envvar="NEWSIEVE_ALLOW_IMAGE_NETWORK",
        type=ip_network,
        multiple=True,
        metavar="CIDR",
        help="Also download from this private or loopback address or network. Repeatable.",
    )
    @click.option(
        "--image-timeout",
        envvar="NEWSIEVE_IMAGE_TIMEOUT",
        type=click.FloatRange(0, min_open=True),
        default=DownloadSettings.timeout_s,
        show_default=True,
        metavar="SECONDS",
        help="Give up on a download after this long, and leave its host alone for a minute.",
    )
    @functools.wraps(command)
    def gathered(
        *args: Any,
        fetch_images: bool,
        allow_image_network: tuple[IPv4Network | IPv6Network, ...],
        image_timeout: float,
        **rest: Any,
    ) -> None:
        settings = DownloadSettings(timeout_s=image_timeout, allowed_networks=allow_image_network)
        command(*args, download_settings=settings if fetch_images else None, **rest)

    return gathered
