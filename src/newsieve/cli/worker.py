"""`newsieve worker`."""

import asyncio
import gc
import logging

import click

from newsieve.classifier.parallel import usable_cores
from newsieve.classifier.settings import ClassifierSettings
from newsieve.cli.classifier_options import classifier_options
from newsieve.cli.kafka_options import is_given, kafka_options, metrics_options
from newsieve.cli.picture_options import picture_options
from newsieve.feeds.download_settings import DownloadSettings
from newsieve.stream.kafka.settings import KafkaSettings
from newsieve.stream.settings import WorkerSettings

logger = logging.getLogger(__name__)

_METRICS_PORT = 9464
# So that several workers start on one machine without being given a port each.
_METRICS_PORTS_TRIED = 32
# The Python between the networks holds the GIL, so more threads than this add nothing.
_MOST_THREADS = 4
_CLOSING_S = 10


def default_threads() -> int:
    return min(usable_cores(), _MOST_THREADS)


@click.command("worker")
@classifier_options
@picture_options
@click.option(
    "--threads",
    envvar="NEWSIEVE_THREADS",
    type=click.IntRange(min=1),
    default=default_threads,
    metavar="N",
    help=f"Batches judged at once.  [default: one a core, up to {_MOST_THREADS}]",
)
@click.option(
    "--shutdown-timeout",
    envvar="NEWSIEVE_SHUTDOWN_TIMEOUT",
    type=click.FloatRange(0, 3600),
    default=WorkerSettings.shutdown_timeout_s,
    show_default=True,
    metavar="SECONDS",
    help="How long to go on finishing batches after SIGTERM or Ctrl-C.",
)
@metrics_options(_METRICS_PORT)
@kafka_options
def command(
    classifier_settings: ClassifierSettings,
    download_settings: DownloadSettings | None,
    threads: int,
    shutdown_timeout: float,
    metrics_port: int,
    metrics_host: str,
    kafka_settings: KafkaSettings,
) -> None:
    """Judge the items on the news and social topics, until stopped."""
    from newsieve.classifier import Classifier
    from newsieve.stream.lifetime import run_until_stopped
    from newsieve.stream.worker import running_worker

    tries = 1 if is_given("metrics_port") else _METRICS_PORTS_TRIED
    ports = range(metrics_port, metrics_port + tries) if metrics_port else range(0)
    settings = WorkerSettings(
        kafka_settings, threads, download_settings, metrics_host, ports, shutdown_timeout
    )
    classifier = Classifier(classifier_settings)
    logger.info("Starting with %s on %s.", classifier.bundle.version, kafka_settings.broker)

    async def work() -> None:
        async with running_worker(settings, classifier):
            # All that exists now stays for good, and a batch's objects die without help.
            gc.freeze()
            gc.set_threshold(50_000)
            await asyncio.Future()

    run_until_stopped(work(), shutdown_timeout + _CLOSING_S)
