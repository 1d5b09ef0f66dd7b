"""`newsieve ingest`: live feeds into the stream."""

import asyncio
import math
import os
import re
import signal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from newsieve.cli.input_options import SOME_REJECTED
from newsieve.cli.kafka_options import kafka_options, metrics_options
from newsieve.schemas.errors import InputError, SettingsError
from newsieve.stream.kafka.settings import KafkaSettings

if TYPE_CHECKING:
    from newsieve.stream.ingest import IngestSettings

_SECONDS = click.FloatRange(0, 10**6, min_open=True)


@click.command("ingest")
@click.argument("sources", nargs=-1, required=True, metavar="URL_OR_OPML...")
@click.option(
    "--interval",
    envvar="NEWSIEVE_INTERVAL",
    type=_SECONDS,
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="Between two polls of a feed.",
)
@click.option(
    "--timeout",
    envvar="NEWSIEVE_TIMEOUT",
    type=_SECONDS,
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="For the whole of one poll.",
)
@click.option("--once", is_flag=True, help="Poll each feed once and end, as from cron.")
@click.option(
    "--state",
    envvar="NEWSIEVE_STATE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Remembers what was published. By default, one for each broker and topic prefix in "
    "~/.local/state/newsieve.",
)
@kafka_options
@metrics_options(9109)
def command(
    sources: tuple[str, ...],
    interval: float,
    timeout: float,
    once: bool,
    state: Path | None,
    kafka_settings: KafkaSettings,
    metrics_port: int,
    metrics_host: str,
) -> None:
    """Poll RSS, Atom and JSON feeds, and publish each new entry to the news topic.

    Give the feeds' URLs, OPML files, or text files with a URL a line.
    """
    from newsieve.feeds.opml import feed_urls
    from newsieve.stream.ingest import IngestSettings

    urls = list(dict.fromkeys(url for source in sources for url in feed_urls(source)))
    state_file = state or _default_state_file(kafka_settings)
    settings = IngestSettings(kafka_settings, state_file, interval, timeout)
    if not once:
        asyncio.run(_ingest(settings, urls, math.inf, metrics_host, metrics_port))
    elif (failed := asyncio.run(_ingest(settings, urls, 1, metrics_host, 0))) == len(urls):
        raise InputError("no feed could be read")
    elif failed:
        click.get_current_context().exit(SOME_REJECTED)


async def _ingest(
    settings: "IngestSettings", urls: list[str], rounds: float, metrics_host: str, metrics_port: int
) -> int:
    """Returns how many feeds failed at their last poll."""
    from prometheus_client import start_http_server

    from newsieve.stream.ingest import open_ingester

    async with open_ingester(settings) as ingester:
        if metrics_port:
            try:
                start_http_server(metrics_port, metrics_host, ingester.metrics.registry)
            except OSError as error:
                raise SettingsError(
                    f"cannot serve metrics on {metrics_host}:{metrics_port}: {error.strerror}. "
                    "Choose another --metrics-port."
                ) from error
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await ingester.run(urls, stop, rounds)
        return len(ingester.failing)


def _default_state_file(kafka: KafkaSettings) -> Path:
    """What one stream has had says nothing about another, so each has its own file."""
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    stream = re.sub(r"[^\w.-]", "_", f"{kafka.topic_prefix}-{kafka.broker}")[:200]
    return folder / "newsieve" / f"ingest-{stream}.sqlite"
