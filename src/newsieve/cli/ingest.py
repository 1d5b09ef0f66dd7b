"""`newsieve ingest`: live feeds into the stream."""

import math
import os
import re
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from newsieve.cli.input_options import SOME_REJECTED
from newsieve.cli.kafka_options import kafka_options, metrics_options
from newsieve.schemas.errors import InputError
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
    from newsieve.stream.lifetime import run_until_stopped

    urls = list(dict.fromkeys(url for source in sources for url in feed_urls(source)))
    state_file = state or _default_state_file(kafka_settings)
    settings = IngestSettings(kafka_settings, state_file, interval, timeout)
    if once:
        run_until_stopped(_poll_once(settings, urls))
    else:
        run_until_stopped(_follow(settings, urls, metrics_host, metrics_port))


async def _poll_once(settings: "IngestSettings", urls: list[str]) -> None:
    from newsieve.stream.ingest import open_ingester

    async with open_ingester(settings) as ingester:
        await ingester.run(urls, rounds=1)
    if len(ingester.failing) == len(urls):
        raise InputError("no feed could be read")
    if ingester.failing:
        raise click.exceptions.Exit(SOME_REJECTED)


async def _follow(
    settings: "IngestSettings", urls: list[str], metrics_host: str, metrics_port: int
) -> None:
    from newsieve.stream.ingest import open_ingester
    from newsieve.stream.status import Readiness, serving_status

    async with open_ingester(settings) as ingester, AsyncExitStack() as serving:
        if metrics_port:
            ports = range(metrics_port, metrics_port + 1)
            status = serving_status(metrics_host, ports, ingester.metrics.registry, Readiness())
            await serving.enter_async_context(status)
        await ingester.run(urls, rounds=math.inf)


def _default_state_file(kafka: KafkaSettings) -> Path:
    """What one stream has had says nothing about another, so each has its own file."""
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    stream = re.sub(r"[^\w.-]", "_", f"{kafka.topic_prefix}-{kafka.broker}")[:200]
    return folder / "newsieve" / f"ingest-{stream}.sqlite"
