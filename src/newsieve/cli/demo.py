"""`newsieve demo`."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from newsieve.classifier.settings import ClassifierSettings
from newsieve.cli.classifier_options import classifier_options
from newsieve.cli.input_options import SOME_REJECTED, finish_reading, input_file, input_options
from newsieve.cli.kafka_options import is_given, kafka_options
from newsieve.cli.output import OutputFormat, VerdictWriter, format_option
from newsieve.cli.picture_options import picture_options
from newsieve.cli.replay import rate_option
from newsieve.cli.terminal import printable
from newsieve.cli.worker import default_threads
from newsieve.feeds.download_settings import DownloadSettings
from newsieve.feeds.reader import Reader
from newsieve.stream.kafka.settings import KafkaSettings
from newsieve.stream.settings import ReplaySettings, WorkerSettings

if TYPE_CHECKING:
    from newsieve.classifier import Classifier
    from newsieve.stream.demo import DemoRun

# Slow enough to watch.
_SAMPLE_RATE = 20
# Invented headlines do not belong among a real broker's live verdicts.
_OWN_PREFIX = "newsieve-demo"


@click.command("demo")
@click.argument("file", type=input_file, required=False)
@click.option("--review", is_flag=True, help="Also open the review page, until Ctrl-C.")
@rate_option
@format_option
@classifier_options
@picture_options
@input_options(pictures=True)
@kafka_options
def command(
    file: str | None,
    review: bool,
    rate: float | None,
    output_format: OutputFormat,
    classifier_settings: ClassifierSettings,
    download_settings: DownloadSettings | None,
    reader: Reader,
    kafka_settings: KafkaSettings,
) -> None:
    """Stream FILE, or a sample feed, through a worker and show the verdicts.

    It runs a broker of its own unless --broker names one. Its topics start with newsieve-demo
    unless --topic-prefix says otherwise.
    """
    import uvloop

    from newsieve.classifier import Classifier
    from newsieve.stream.demo import SAMPLE_FEED, DemoRun
    from newsieve.stream.history import History
    from newsieve.stream.kafka.embedded import EmbeddedBroker
    from newsieve.stream.replay import paced
    from newsieve.stream.worker import running_worker

    classifier = Classifier(classifier_settings)
    pace = ReplaySettings(rate=_SAMPLE_RATE if rate is None and not file else rate)
    history = History(pace, reader).of_files([file or SAMPLE_FEED])

    async def show(kafka: KafkaSettings) -> DemoRun:
        run = DemoRun(kafka, VerdictWriter(output_format).write)
        worker = WorkerSettings(kafka, default_threads(), download_settings)
        click.echo(f"Starting a worker on {kafka.topic_prefix}.* at {kafka.broker}.", err=True)
        async with (
            running_worker(worker, classifier),
            _review_desk(kafka, classifier) if review else nullcontext(),
        ):
            await run.stream(paced(history, pace))
            _summarise(run, pace)
        return run

    if not is_given("topic_prefix"):
        kafka_settings = replace(kafka_settings, topic_prefix=_OWN_PREFIX)
    with ExitStack() as stack:
        if not is_given("broker"):
            kafka_settings = stack.enter_context(EmbeddedBroker()).host(kafka_settings)
        run = uvloop.run(show(kafka_settings))
    finish_reading(reader)
    if run.dead_letters:
        click.get_current_context().exit(SOME_REJECTED)


def _summarise(run: "DemoRun", pace: ReplaySettings) -> None:
    import numpy as np

    for letter in run.dead_letters:
        click.echo(printable(f"No verdict for {letter.origin}: {letter.reason}"), err=True)
    if not (count := run.labels.total()):
        return
    mix = ", ".join(f"{number:,} {label}" for label, number in run.labels.most_common())
    offered = f", fed at {pace.rate:g} a second" if pace.rate else ""
    median, p99 = np.percentile(run.latencies_s, [50, 99]) * 1000
    click.echo(
        f"\n{count:,} verdicts: {mix}.\n"
        f"Rate: {count / run.seconds:,.0f} items a second{offered}.\n"
        f"Latency from send to verdict: median {median:,.0f} ms, p99 {p99:,.0f} ms.",
        err=True,
    )


@asynccontextmanager
async def _review_desk(kafka: KafkaSettings, classifier: "Classifier") -> AsyncIterator[None]:
    """The page, and the learner of its rising topics. Both stay on after the block."""
    from newsieve.models.topics.snapshot import bundled_snapshot
    from newsieve.review.server import serving_review
    from newsieve.review.settings import ReviewSettings
    from newsieve.stream.lifetime import alongside
    from newsieve.stream.topics.learner import learn
    from newsieve.stream.topics.metrics import TopicMetrics
    from newsieve.stream.topics.settings import LearnerSettings

    fitted = bundled_snapshot(classifier.bundle)
    async with (
        serving_review(kafka, classifier, ReviewSettings(port=0)) as url,
        alongside(learn(LearnerSettings(kafka), fitted, TopicMetrics())),
    ):
        if sys.stderr.isatty():
            click.launch(url)
        yield
        click.echo(f"\nThe review page is at {url} until you press Ctrl-C.", err=True)
        await asyncio.Future()
