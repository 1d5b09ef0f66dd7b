"""`newsieve compare`: what a new bundle would change."""

from collections.abc import Iterator

import click

from newsieve.cli.input_options import finish_reading, input_file, report_rejection
from newsieve.cli.output import Fields, OutputFormat, RowWriter, format_option
from newsieve.feeds.comparison import Comparison, compare
from newsieve.feeds.reader import Reader

_SHOWN_CHARACTERS = 100


@click.command("compare")
@click.argument("old", type=input_file)
@click.argument("new", type=input_file)
@click.option(
    "--examples",
    type=click.IntRange(min=0),
    default=3,
    show_default=True,
    metavar="N",
    help="How many to show for each kind of change.",
)
@click.option("--all", "list_all", is_flag=True, help="List every changed item, one to a row.")
@format_option
def command(old: str, new: str, examples: int, list_all: bool, output_format: OutputFormat) -> None:
    """Count what changed label between two files of verdicts, with examples.

    OLD and NEW are JSON Lines or CSV from `classify` or `subscribe`, in any order.
    """
    reader = Reader(on_rejected=report_rejection)
    comparison = compare(old, new, reader)
    click.echo(_summary(comparison), err=output_format != "table")
    if list_all:
        RowWriter(output_format).write(_changed_items(comparison))
    elif output_format == "table":
        _print_report(comparison, examples)
    else:
        RowWriter(output_format).write(
            {
                "old": was,
                "new": now,
                "count": count,
                "examples": [
                    {"id": item.id, "text": item.text}
                    for item in comparison.examples(was, now, examples)
                ],
            }
            for was, now, count in comparison.counts()
        )
    finish_reading(reader)


def _summary(comparison: Comparison) -> str:
    shared, changed = comparison.shared, comparison.changed
    before, after = comparison.flagged()
    return (
        f"{changed:,} of {shared:,} items changed label ({changed / shared:.1%}). "
        f"Flagged: {before:,} ({before / shared:.1%}), now {after:,} ({after / shared:.1%}). "
        f"Only in OLD: {comparison.only_old.total():,}. "
        f"Only in NEW: {comparison.only_new.total():,}."
    )


def _changed_items(comparison: Comparison) -> Iterator[Fields]:
    for (was, now), group in comparison.changes.items():
        for item in group:
            yield {"id": item.id, "old": was, "new": now, "text": item.text}


def _print_report(comparison: Comparison, examples: int) -> None:
    rows: list[Fields] = []
    for was, now, count in comparison.counts():
        texts = [item.text or item.id for item in comparison.examples(was, now, examples)]
        first, *others = [text[:_SHOWN_CHARACTERS] for text in texts] or [""]
        rows.append({"old": was or "-", "new": now or "-", "count": count, "examples": first})
        rows += [{"examples": text} for text in others]
    click.echo()
    RowWriter("table").write(rows)
