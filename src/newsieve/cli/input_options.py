"""The flags that every command that reads files shares, and its report of what was not read."""

import codecs
import functools
from collections.abc import Callable
from typing import Any, get_args

import click

from newsieve.cli.terminal import printable
from newsieve.feeds.reader import Reader
from newsieve.feeds.rows import Rejection
from newsieve.feeds.settings import DateOrder, ReadSettings
from newsieve.schemas.errors import InputError

Command = Callable[..., None]

SOME_REJECTED = 1

input_file = click.Path(exists=True, dir_okay=False, allow_dash=True)
files_argument = click.argument("files", nargs=-1, required=True, type=input_file)


def input_options(
    *, labelled: bool = False, pictures: bool = False
) -> Callable[[Command], Command]:
    """Add the flags, and pass them on as one `reader` argument."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(
            *args: Any,
            text_column: str | None,
            date_order: DateOrder | None,
            encoding: str | None,
            label_column: str | None = None,
            **rest: Any,
        ) -> None:
            settings = ReadSettings(text_column, label_column, date_order, encoding, pictures)
            command(*args, reader=Reader(settings, report_rejection), **rest)

        flagged = _encoding_option(_date_order_option(gathered))
        return _text_column_option(_label_column_option(flagged) if labelled else flagged)

    return decorate


def report_rejection(rejection: Rejection) -> None:
    click.echo(printable(str(rejection)), err=True)


def finish_reading(reader: Reader) -> None:
    """Say what was left out, and end with the exit code for it."""
    if reader.passed_over:
        click.echo(f"Passed over {reader.passed_over:,} events that are not posts.", err=True)
    if reader.rejected and not reader.accepted:
        raise InputError("nothing could be read")
    if reader.rejected:
        click.echo(f"Read {reader.accepted:,} and rejected {reader.rejected:,}.", err=True)
        click.get_current_context().exit(SOME_REJECTED)
    if not reader.accepted and not reader.passed_over:
        click.echo("The input holds no rows.", err=True)


def _known_encoding(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
    try:
        b"\0\0\0\0".decode(name)
    except (LookupError, UnicodeError) as error:
        raise click.BadParameter(f"{name!r} is not a text encoding. Try cp1252.") from error
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


_text_column_option = click.option(
    "--text-column",
    envvar="NEWSIEVE_TEXT_COLUMN",
    metavar="NAME",
    help="The column that holds the headline or post; its number, if there is no header.",
)
_label_column_option = click.option(
    "--label-column",
    envvar="NEWSIEVE_LABEL_COLUMN",
    metavar="NAME",
    help="The column that holds the label.",
)
_date_order_option = click.option(
    "--date-order",
    envvar="NEWSIEVE_DATE_ORDER",
    type=click.Choice(get_args(DateOrder)),
    help="How to read 01/02/2024 where the file does not show it. ignore leaves dates out.",
)
_encoding_option = click.option(
    "--encoding",
    envvar="NEWSIEVE_ENCODING",
    callback=_known_encoding,
    metavar="NAME",
    help="The encoding of text files that are not Unicode, such as cp1252.",
)
