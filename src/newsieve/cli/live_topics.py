"""`newsieve topics learn` and `newsieve topics watch`."""

import logging
from pathlib import Path

import click

from newsieve.cli.classifier_options import bundle_option
from newsieve.cli.kafka_options import kafka_options, metrics_options
from newsieve.cli.output import OutputFormat, RowWriter, format_option
from newsieve.models.bundle import Bundle
from newsieve.models.topics.settings import TopicSettings
from newsieve.models.topics.snapshot import bundled_snapshot, decode, digest_of, read_snapshot
from newsieve.schemas.errors import InputError
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.topics.settings import LearnerSettings

log = logging.getLogger(__name__)

_METRICS_PORT = 9465
# A snapshot has to fit in one Kafka message.
_HIGHEST_RANK = 64
_NOTHING_YET = "no live topics yet. They take `newsieve topics learn` and 200 verdicts."


@click.command()
@bundle_option
@click.option(
    "--classes",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Start the class models from this folder of `topics fit`, not from the bundle.",
)
@click.option(
    "--rank",
    type=click.IntRange(2, _HIGHEST_RANK),
    default=LearnerSettings.topics.rank,
    show_default=True,
    help="The number of live topics.",
)
@click.option(
    "--half-life",
    type=click.IntRange(min=1000),
    default=TopicSettings.half_life_items,
    show_default=True,
    metavar="ITEMS",
    help="An item counts half as much once this many more have come.",
)
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 3600),
    default=LearnerSettings.interval_s,
    show_default=True,
    metavar="SECONDS",
    help="The time between snapshots.",
)
@click.option(
    "--sample-every",
    envvar="NEWSIEVE_SAMPLE_EVERY",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="On a busy stream, learn from one verdict in N.",
)
@click.option("--fresh", is_flag=True, help="Start from the oldest verdict, not the last snapshot.")
@metrics_options(_METRICS_PORT)
@kafka_options
def learn(
    bundle: str,
    classes: Path | None,
    rank: int,
    half_life: int,
    interval: float,
    sample_every: int,
    fresh: bool,
    metrics_port: int,
    metrics_host: str,
    kafka_settings: KafkaSettings,
) -> None:
    """Learn topics from the stream and publish them to the workers, until stopped. Run just one."""
    from prometheus_client import start_http_server

    from newsieve.stream.lifetime import run_until_stopped
    from newsieve.stream.topics import learner
    from newsieve.stream.topics.metrics import TopicMetrics

    fitted = read_snapshot(classes) if classes else bundled_snapshot(Bundle.open(bundle))
    if not (fitted and fitted.classes):
        log.warning("%s has no class models, so decisions teach nothing.", classes or bundle)
    topics = TopicSettings(rank, half_life_items=half_life)
    settings = LearnerSettings(kafka_settings, topics, interval, sample_every, fresh)
    metrics = TopicMetrics()
    if metrics_port:
        start_http_server(metrics_port, metrics_host, metrics.registry)
    run_until_stopped(learner.learn(settings, fitted, metrics))


@click.command()
@click.option("--rising", is_flag=True, help="Only the topics that are rising.")
@click.option("--once", is_flag=True, help="Show the newest snapshot and exit.")
@format_option
@kafka_options
def watch(
    rising: bool, once: bool, output_format: OutputFormat, kafka_settings: KafkaSettings
) -> None:
    """Show the live topics, rising ones first, and how much of each is flagged."""
    from newsieve.stream.kafka.reader import open_reader
    from newsieve.stream.lifetime import run_until_stopped
    from newsieve.stream.topics.snapshots import newest_record, read_newest

    writer = RowWriter(output_format)

    def show(encoded: bytes, origin: str) -> bool:
        snapshot = decode(encoded, origin)
        if not snapshot.progress:
            return False
        name, seen = digest_of(encoded), snapshot.progress.window.seen
        rows = [
            {"topic": it.id, "rising": it.rising, "items": it.items}
            | {field: round(getattr(it, field), 4) for field in ("growth", "share", "flagged")}
            | {"words": it.words}
            for it in (snapshot.rising() if rising else snapshot.summaries)
        ]
        if output_format != "table":
            writer.write(row | {"snapshot": name, "items_seen": seen} for row in rows)
            return True
        if not once:
            click.clear()
        log.info(
            "Snapshot %s, after %s items: %d rising.", name, f"{seen:,}", len(snapshot.rising())
        )
        RowWriter(output_format).write(rows)
        return True

    async def follow() -> None:
        async with open_reader(kafka_settings, KafkaTopic.TOPIC_MODEL) as reader:
            newest = await read_newest(reader)
            if not (newest and show(*newest)):
                if once:
                    raise InputError(_NOTHING_YET)
                log.info("Waiting: %s", _NOTHING_YET)
            if not once:
                async for records in reader.live():
                    if newest := newest_record(records):
                        show(*newest)

    run_until_stopped(follow())
