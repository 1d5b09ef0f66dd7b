"""The lines of a text file, in bounded memory."""

import re
from collections.abc import Iterator
from typing import TextIO

from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import FEED_BYTES

# What the "surrogateescape" handler leaves for a byte that the encoding does not have.
_UNDECODED = re.compile("[\ud800-\udfff]")


def read_lines(text: TextIO) -> Iterator[str]:
    """Each line. One past the limit is cut there, and `check_line` refuses it."""
    while line := text.readline(FEED_BYTES + 2):
        rest = line
        while len(rest) > FEED_BYTES and not rest.endswith("\n"):
            rest = text.readline(FEED_BYTES + 2)
        yield line


def check_line(line: str) -> None:
    if len(line) > FEED_BYTES:
        raise InputError(f"the line is over the limit of {FEED_BYTES // 10**6} MB")
    if not line.isascii() and _UNDECODED.search(line):
        raise InputError(
            "not valid UTF-8. Save the file as UTF-8, or name its encoding: "
            "--encoding cp1252 (Western Windows), cp1254 (Turkish), cp1251 (Cyrillic)."
        )


def read_plain_text(text: TextIO, name: str) -> Iterator[Row | Rejection]:
    for number, line in enumerate(read_lines(text), 1):
        try:
            check_line(line)
        except InputError as error:
            yield Rejection(Place(name, number), str(error))
        else:
            if headline := line.strip():
                yield Row(Place(name, number), {"text": headline}, tabular=True)
