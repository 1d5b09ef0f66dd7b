"""`newsieve dead-letters`."""

import asyncio
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from newsieve.cli.input_options import SOME_REJECTED
from newsieve.cli.kafka_options import kafka_options
from newsieve.cli.output import Fields, OutputFormat, RowWriter, format_option
from newsieve.cli.terminal import printable
from newsieve.stream.kafka.settings import KafkaSettings

if TYPE_CHECKING:
    from newsieve.stream.dead_letters import StoredLetter

_BYTES_IN_A_TABLE = 60


@click.group("dead-letters")
def command() -> None:
    """See the messages that got no verdict, and try them again."""


@command.command("list")
@click.option("--all", "retried_too", is_flag=True, help="Also those that have been retried.")
@format_option
@kafka_options
def list_command(
    retried_too: bool, output_format: OutputFormat, kafka_settings: KafkaSettings
) -> None:
    """Show each one's origin, reason and content."""
    from newsieve.stream.dead_letters import list_letters

    writer = RowWriter(output_format)
    shown_bytes = _BYTES_IN_A_TABLE if output_format == "table" else None

    async def show() -> int:
        count = 0
        async for letters in list_letters(kafka_settings, retried_too):
            writer.write(_row(stored, shown_bytes) for stored in letters)
            count += len(letters)
        return count

    if not asyncio.run(show()):
        click.echo("There are no dead letters.", err=True)


@command.command("retry")
@kafka_options
def retry_command(kafka_settings: KafkaSettings) -> None:
    """Send them back to the workers. One that fails again becomes a new dead letter."""
    from newsieve.stream.dead_letters import retry_letters

    async def retry() -> tuple[int, int]:
        sent = cut = 0
        async for letters in retry_letters(kafka_settings):
            for stored in letters:
                if stored.is_cut:
                    cut += 1
                    origin = printable(stored.letter.origin)
                    click.echo(f"{origin}: not sent, since only its start was kept", err=True)
                else:
                    sent += 1
        return sent, cut

    sent, cut = asyncio.run(retry())
    click.echo(f"Sent {sent:,} back.", err=True)
    if cut:
        click.get_current_context().exit(SOME_REJECTED)


def _row(stored: "StoredLetter", shown_bytes: int | None) -> Fields:
    value = stored.message.value
    return {
        "time": datetime.fromtimestamp(stored.stored_ms // 1000, UTC),
        "origin": stored.letter.origin,
        "fault": stored.letter.fault,
        "reason": stored.letter.reason,
        "bytes": stored.letter.original_bytes,
        "value": None if value is None else value[:shown_bytes].decode(errors="backslashreplace"),
    }
