"""Excel workbooks: every sheet that has a header with usual column names."""

import warnings
import zipfile
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import IO, Any

import openpyxl

from newsieve.feeds.columns import TEXT_NAMES
from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.feeds.settings import ReadSettings
from newsieve.feeds.tables import PREVIEW_ROWS, Header, find_header, name_cells
from newsieve.schemas.errors import InputError

_UNPACKED_BYTES = 2_000_000_000

# Its warnings are about styles and extensions, which are not read.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(
    stream: IO[bytes], name: str, settings: ReadSettings
) -> Iterator[Row | Rejection]:
    try:
        yield from _read_sheets(
            stream if stream.seekable() else BytesIO(stream.read()), name, settings
        )
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file.
        raise InputError(f"not a readable xlsx workbook ({error})") from error


def _read_sheets(stream: IO[bytes], name: str, settings: ReadSettings) -> Iterator[Row | Rejection]:
    if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > _UNPACKED_BYTES:
        raise InputError("the workbook unpacks to more than 2 GB. Save it as CSV.")
    # With defusedxml installed, openpyxl refuses XML entities.
    workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    tables = [(sheet, _header(sheet, settings)) for sheet in sheets]
    best_sheet, best = max(tables, key=lambda table: table[1][:2])
    for sheet, header in tables:
        holds_items = header.known_names > 1 and not TEXT_NAMES.isdisjoint(header.names)
        if (
            sheet is best_sheet
            or holds_items
            or (header.known_names and header.names == best.names)
        ):
            within = f"sheet {sheet.title}" if len(sheets) > 1 else None
            rows = islice(enumerate(sheet.values, 1), header.first_data_row, None)
            placed = ((Place(name, number, within), cells) for number, cells in rows)
            # A note beside the table is no fault here: cells cannot slip as they can in CSV.
            yield from name_cells(
                header, ((at, cells[: len(header.names)]) for at, cells in placed)
            )


def _header(sheet: Any, settings: ReadSettings) -> Header:
    # Many programs record a wrong size, which would hide rows.
    sheet.reset_dimensions()
    return find_header(list(islice(sheet.values, PREVIEW_ROWS)), settings)
