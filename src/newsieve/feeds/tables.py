"""Finds a table's header among titles and notes, and names the cells of the rows below it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from newsieve.feeds.columns import KNOWN_NAMES, column_name
from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.feeds.settings import ReadSettings

PREVIEW_ROWS = 30
_LONGEST_HEADING_WORDS = 4

Cells = Sequence[object]


class Header(NamedTuple):
    """Compares as how sure it is to be a header."""

    known_names: int
    width: int
    first_data_row: int
    names: tuple[str, ...]


def find_header(preview: Sequence[Cells], settings: ReadSettings) -> Header:
    """The row with the most usual column names; without any, the first row that has cells."""
    chosen = [name for name in (settings.text_column, settings.label_column) if name]
    known = KNOWN_NAMES | {column_name(name) for name in chosen if not name.isdecimal()}
    best = Header(0, 0, 0, ())
    widest = 0
    for index, cells in enumerate(preview):
        names = _names(cells)
        found, width = len(known.intersection(names)), _filled(cells)
        # A data row may well hold one word such as "image", but is no wider than its header.
        if found and (found > 1 or width > widest) and (found, width) > best[:2]:
            best = Header(found, width, index + 1, names)
        widest = max(widest, width)
    return best if best.known_names else _unfamiliar_header(preview)


def _unfamiliar_header(preview: Sequence[Cells]) -> Header:
    filled = [index for index, cells in enumerate(preview) if _filled(cells)]
    if not filled:
        return Header(0, 0, 0, ())
    first = preview[filled[0]]
    width = min(_filled(preview[index]) for index in filled)
    if all(len(str(cell).split()) <= _LONGEST_HEADING_WORDS for cell in first) and width > 1:
        return Header(0, width, filled[0] + 1, _names(first))
    # No header at all: a list of headlines, or columns that go by their numbers.
    names = ("text",) if width == 1 and _filled(first) == 1 else _names([""] * len(first))
    return Header(0, width, filled[0], names)


def name_cells(
    header: Header, rows: Iterable[tuple[Place, Cells] | Rejection]
) -> Iterator[Row | Rejection]:
    """The rows after the header. Empty rows and repeats of the header are left out."""
    names, width = header.names, len(header.names)
    for row in rows:
        if isinstance(row, Rejection):
            yield row
            continue
        place, raw = row
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in raw]
        if not _filled(cells) or _repeats_header(cells, names):
            continue
        if _filled(cells[width:]):
            yield Rejection(
                place,
                f"the row has {len(cells)} cells and the header {width}. "
                "Put quotes around a text that holds the separator.",
            )
        else:
            cells += [None] * (width - len(cells))
            yield Row(place, dict(zip(names, cells, strict=False)), tabular=True)


def _repeats_header(cells: Cells, names: tuple[str, ...]) -> bool:
    """As where two exports have been joined end to end."""
    return str(cells[0])[-1:].lower() == names[0][-1:] and _names(cells) == names


def _names(cells: Cells) -> tuple[str, ...]:
    """A column with no heading, or with the heading of an earlier one, goes by its number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = "" if cell is None else column_name(str(cell)[:100])
        names[name if name and name not in names else str(number)] = None
    return tuple(names)


def _filled(cells: Cells) -> int:
    return len(cells) - cells.count(None) - cells.count("")
