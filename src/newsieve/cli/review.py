"""`newsieve review`."""

import asyncio
import signal

import click

from newsieve.classifier.settings import ClassifierSettings
from newsieve.cli.classifier_options import classifier_options
from newsieve.cli.kafka_options import kafka_options
from newsieve.review.settings import ReviewSettings
from newsieve.stream.kafka.settings import KafkaSettings


@click.command("review")
@click.option(
    "--host",
    envvar="NEWSIEVE_REVIEW_HOST",
    default=ReviewSettings.host,
    show_default=True,
    help="The address to bind. Any but this machine's own needs a token.",
)
@click.option(
    "--port",
    envvar="NEWSIEVE_REVIEW_PORT",
    type=click.IntRange(0, 65535),
    default=ReviewSettings.port,
    show_default=True,
    metavar="PORT",
)
@click.option(
    "--token",
    envvar="NEWSIEVE_REVIEW_TOKEN",
    help="Prefer NEWSIEVE_REVIEW_TOKEN: other users can see flags. Made up if needed.",
)
@classifier_options
@kafka_options
def command(
    host: str,
    port: int,
    token: str | None,
    classifier_settings: ClassifierSettings,
    kafka_settings: KafkaSettings,
) -> None:
    """Serve the fact-checkers' page, and POST /classify.

    Give it the workers' --bundle: it judges a decided item again to publish the new revision.
    """
    from newsieve.classifier import Classifier
    from newsieve.review.server import serving_review

    classifier = Classifier(classifier_settings)
    settings = ReviewSettings(host, port, token or None)

    async def serve() -> None:
        stop = asyncio.Event()
        async with serving_review(kafka_settings, classifier, settings) as url:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
            click.echo(f"The review page is at {url}", err=True)
            await stop.wait()

    asyncio.run(serve())
