"""`newsieve replay`."""

from datetime import datetime
from time import monotonic

import click

from newsieve.cli.input_options import finish_reading, input_file, input_options
from newsieve.cli.kafka_options import kafka_options
from newsieve.feeds.dates import parse_date
from newsieve.feeds.reader import Reader
from newsieve.schemas.errors import InputError
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.settings import ReplaySettings

rate_option = click.option("--rate", type=float, metavar="N", help="Send N items a second.")


def _moment(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    try:
        return parse_date(text)
    except InputError as error:
        raise click.BadParameter(f"write {text!r} like 2026-03-31 or 2026-03-31T09:30Z") from error


@click.command("replay")
@click.argument("files", nargs=-1, type=input_file)
@click.option(
    "--from-topic",
    "topics",
    multiple=True,
    metavar="NAME",
    help="Replay this topic's history in place of files, as in newsieve.news. Repeatable.",
)
@rate_option
@click.option(
    "--speed", type=float, metavar="N", help="Send in date order, at N times the original pace."
)
@click.option("--since", callback=_moment, metavar="DATE", help="Only items from this moment on.")
@click.option("--until", callback=_moment, metavar="DATE", help="Only items before this moment.")
@input_options(pictures=True)
@kafka_options
def command(
    files: tuple[str, ...],
    topics: tuple[str, ...],
    rate: float | None,
    speed: float | None,
    since: datetime | None,
    until: datetime | None,
    reader: Reader,
    kafka_settings: KafkaSettings,
) -> None:
    """Send the items of FILES, or of a topic, into the stream.

    Give it and a worker their own --topic-prefix to keep the verdicts apart from live ones.
    """
    import uvloop
    from tqdm import tqdm

    from newsieve.stream.history import History
    from newsieve.stream.kafka.publisher import open_publisher
    from newsieve.stream.replay import replay

    if bool(files) == bool(topics):
        raise click.UsageError("Give either FILES (- for standard input) or --from-topic.")
    settings = ReplaySettings(rate, speed, since, until)
    history = History(settings, reader)
    source = history.of_files(files) if files else history.of_topics(kafka_settings, topics)

    async def send() -> None:
        async with open_publisher(kafka_settings) as publisher:
            sent, started = 0, monotonic()
            try:
                with tqdm(unit=" items", leave=False, disable=None) as progress:
                    async for count in replay(source, settings, publisher):
                        sent += count
                        progress.update(count)
            finally:
                name, seconds = kafka_settings.topic(KafkaTopic.NEWS), monotonic() - started
                click.echo(f"Sent {sent:,} items to {name} in {seconds:.1f} s.", err=True)

    uvloop.run(send())
    if history.outside_period:
        click.echo(f"Left out {history.outside_period:,} from outside the period.", err=True)
    if history.undated:
        click.echo(f"Left out {history.undated:,} that have no date.", err=True)
    finish_reading(reader)
