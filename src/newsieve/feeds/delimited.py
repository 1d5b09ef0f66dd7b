"""CSV and TSV, with whichever separator makes sense of the header."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TextIO

from newsieve.feeds.columns import TEXT_NAMES
from newsieve.feeds.lines import check_line, read_lines
from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.feeds.settings import ReadSettings
from newsieve.feeds.tables import PREVIEW_ROWS, Cells, Header, find_header, name_cells
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import MESSAGE_BYTES

_SEPARATORS = ",\t;|"
_ONLY_NAMES = re.compile(r'\s*"?[\w.-]*"?(?:[,\t;|]"?[\w.-]+"?)+\n')


class Layout(NamedTuple):
    separator: str
    header: Header


def find_layout(head: str, settings: ReadSettings) -> Layout:
    layouts = []
    for separator in _SEPARATORS:
        records = islice(_records(iter(head.splitlines(True)), separator, ""), PREVIEW_ROWS)
        preview = [() if isinstance(record, Rejection) else record[1] for record in records]
        layouts.append(Layout(separator, find_header(preview, settings)))
    return max(layouts, key=lambda layout: layout.header[:2])


def is_table(head: str, layout: Layout, settings: ReadSettings) -> bool:
    """Whether text that has no telling file name is a table, rather than a headline a line."""
    header = layout.header
    if settings.text_column or header.known_names > 1 or _ONLY_NAMES.match(head):
        return True
    short_names = all(name.count("_") < 3 for name in header.names)
    on_top = header.known_names == 1 and header.first_data_row == 1
    return on_top and short_names and not TEXT_NAMES.isdisjoint(header.names)


def read_delimited(text: TextIO, name: str, layout: Layout) -> Iterator[Row | Rejection]:
    # A single column is never split: its commas belong to the headlines.
    separator = layout.separator if len(layout.header.names) > 1 else "\x1f"
    records = _records(read_lines(text), separator, name)
    return name_cells(layout.header, islice(records, layout.header.first_data_row, None))


def _records(
    lines: Iterator[str], separator: str, name: str
) -> Iterator[tuple[Place, Cells] | Rejection]:
    """Each record with its first line. A stray quote does not swallow the lines after it."""
    csv.field_size_limit(MESSAGE_BYTES)
    returned: deque[str] = deque()
    taken: list[str] = []

    def take_lines() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        reader = csv.reader(take_lines(), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield _checked(Place(name, number), cells, taken)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Many TSV files quote nothing, so their quote marks are part of the text.
            returned.extendleft(reversed(taken[1:]))
            yield _checked(Place(name, number), taken[0].rstrip("\n").split(separator), taken[:1])
            number += 1
            taken.clear()


def _checked(place: Place, cells: Cells, lines: list[str]) -> tuple[Place, Cells] | Rejection:
    try:
        check_line("".join(lines))
    except InputError as error:
        return Rejection(place, str(error))
    return place, cells
