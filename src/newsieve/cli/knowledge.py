"""`newsieve knowledge`."""

import asyncio
from collections import Counter
from collections.abc import Iterable

import click

from newsieve.cli.input_options import files_argument, finish_reading, report_rejection
from newsieve.cli.kafka_options import kafka_options
from newsieve.cli.output import OutputFormat, RowWriter, format_option
from newsieve.feeds.reader import Reader
from newsieve.schemas.errors import InputError
from newsieve.schemas.knowledge import Decision, Entry, FactCheck, KnownPicture, Outlet, Rated
from newsieve.stream.kafka.settings import KafkaSettings

_KINDS = ("fact_check", "picture", "outlet", "decision")


@click.group("knowledge")
def command() -> None:
    """Fact checks, known pictures, outlets and reviewers' decisions."""


@command.command()
@files_argument
@click.option("--rating", help="For rows and picture files that have none, such as False.")
@click.option("--url", help="The fact check's link, for rows and picture files that have none.")
@click.option(
    "--outlets",
    type=click.Choice(["satire", "trusted"]),
    help="What the sites in a plain list are.",
)
@kafka_options
def add(
    files: tuple[str, ...],
    rating: str | None,
    url: str | None,
    outlets: str | None,
    kafka_settings: KafkaSettings,
) -> None:
    """Tell every worker what is in FILES.

    They may hold ClaimReview JSON-LD, replies of Google's Fact Check API, rows with a claim or
    an image and its rating and url, or lists of outlets. A file may also be one picture.
    """
    from newsieve.classifier.knowledge.files import read_knowledge
    from newsieve.stream.knowledge import publish_entries

    given = {"rating": rating, "url": url, "standing": outlets}
    defaults = {name: value for name, value in given.items() if value}
    reader = Reader(on_rejected=report_rejection)
    added = asyncio.run(publish_entries(kafka_settings, read_knowledge(reader, files, defaults)))
    # The reader counts rows, and one row of JSON may hold many checks, or none that can be used.
    reader.accepted = added.total()
    if added:
        click.echo(f"Added {_counted(added)}.", err=True)
    finish_reading(reader)


@command.command("list")
@click.option("--kind", type=click.Choice(_KINDS), help="Only entries of this kind.")
@format_option
@kafka_options
def list_entries(
    kind: str | None, output_format: OutputFormat, kafka_settings: KafkaSettings
) -> None:
    """Show what was added. As JSON Lines it is a backup, which `add` reads."""
    entries = [it for it in _current(kafka_settings) if kind in (None, it.kind)]
    whole = output_format == "jsonl"
    rows = (it.model_dump(mode="json", exclude_none=True) if whole else _row(it) for it in entries)
    RowWriter(output_format).write(
        {"key": entry.key, **row} for entry, row in zip(entries, rows, strict=True)
    )


@command.command()
@click.argument("names", nargs=-1, required=True)
@kafka_options
def withdraw(names: tuple[str, ...], kafka_settings: KafkaSettings) -> None:
    """Take entries back. Each of NAMES is a key from `list`, an id, a link or a host."""
    from newsieve.stream.knowledge import withdraw_entries

    wanted = set(names)
    entries = [entry for entry in _current(kafka_settings) if wanted & _names(entry)]
    if unknown := wanted.difference(*map(_names, entries)):
        raise InputError(
            f"no fact check, picture or outlet is called {', '.join(sorted(unknown))}. "
            "See `newsieve knowledge list`. A decision is undone on the review page."
        )
    asyncio.run(withdraw_entries(kafka_settings, entries))
    click.echo(f"Withdrew {_counted(Counter(entry.kind for entry in entries))}.", err=True)


@command.command()
@kafka_options
def export(kafka_settings: KafkaSettings) -> None:
    """Write the decisions that stand as JSON Lines for `newsieve train`, each text once."""
    decisions = [entry for entry in _current(kafka_settings) if isinstance(entry, Decision)]
    decisions.sort(key=lambda decision: decision.decided_at)
    rows = {(row.text, row.body): row for it in decisions if (row := it.training_row())}
    RowWriter("jsonl").write(it.model_dump(mode="json", exclude_none=True) for it in rows.values())


def _current(settings: KafkaSettings) -> Iterable[Entry]:
    from newsieve.stream.knowledge import current_entries

    return asyncio.run(current_entries(settings))


def _names(entry: Entry) -> set[str | None]:
    if isinstance(entry, Rated):
        return {entry.key, entry.id, entry.url}
    return {entry.key, entry.host} if isinstance(entry, Outlet) else set()


def _row(entry: Entry) -> dict[str, object]:
    match entry:
        case FactCheck():
            return {"says": entry.finding, "url": entry.url, "about": entry.claim}
        case KnownPicture():
            return {"says": entry.finding, "url": entry.url, "about": entry.caption or entry.pdq}
        case Outlet():
            return {"says": entry.standing, "url": None, "about": entry.host}
        case Decision():
            return {"says": entry.ruling, "url": entry.url, "about": entry.item.text}


def _counted(kinds: Counter[str]) -> str:
    return ", ".join(
        f"{count:,} {kind.replace('_', ' ')}{'' if count == 1 else 's'}"
        for kind, count in kinds.items()
    )
