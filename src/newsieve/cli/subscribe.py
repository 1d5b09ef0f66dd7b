"""`newsieve subscribe`."""

from contextlib import aclosing

import click

from newsieve.cli.kafka_options import kafka_options
from newsieve.cli.output import OutputFormat, RowWriter, VerdictWriter, format_option
from newsieve.feeds.events import Deletion
from newsieve.schemas import Label, Verdict
from newsieve.stream.kafka.settings import KafkaSettings


@click.command("subscribe")
@click.option(
    "--label",
    "labels",
    type=click.Choice([label.value for label in Label], case_sensitive=False),
    multiple=True,
    help="Only verdicts with this label. Repeatable.",
)
@click.option("--from-start", is_flag=True, help="Begin with the oldest verdict that Kafka holds.")
@click.option("--group", metavar="NAME", help="Go on from where this group stopped last time.")
@click.option("--to-end", is_flag=True, help="Stop at the newest verdict, in place of waiting.")
@format_option
@kafka_options
def command(
    labels: tuple[str, ...],
    from_start: bool,
    group: str | None,
    to_end: bool,
    output_format: OutputFormat,
    kafka_settings: KafkaSettings,
) -> None:
    """Print verdicts as they come, until stopped.

    In JSON Lines without --label, a deleted post gives {"id": ..., "deleted": true}.
    """
    from newsieve.stream.lifetime import run_until_stopped
    from newsieve.stream.subscription import subscribe

    writer = VerdictWriter(output_format)

    def write(changes: list[Verdict | Deletion]) -> None:
        if output_format == "jsonl" and not labels:
            RowWriter(output_format).write(
                vars(it) if isinstance(it, Verdict) else {"id": it.id, "deleted": True}
                for it in changes
            )
        else:
            verdicts = (it for it in changes if isinstance(it, Verdict))
            writer.write([it for it in verdicts if not labels or it.label in labels])

    async def show() -> None:
        async with aclosing(subscribe(kafka_settings, from_start, group, to_end)) as batches:
            async for changes in batches:
                write(changes)

    run_until_stopped(show())
