"""Rows of tables and JSON objects into items."""

import math
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from newsieve.feeds.columns import TEXT_NAMES, YES_NO_LABELS, column_name, find_columns
from newsieve.feeds.dates import AmbiguousDateError, evident_order, parse_date
from newsieve.feeds.events import validated
from newsieve.feeds.json_values import check_meta, objects, parse_json, string
from newsieve.feeds.markup import plain_text
from newsieve.feeds.picture_files import embed_picture, without_picture
from newsieve.feeds.rows import Row
from newsieve.feeds.settings import Labels, ReadSettings
from newsieve.schemas import Item, LabelledItem
from newsieve.schemas.errors import InputError

# A wrapper may have a message or a description, and is still no item.
_OWN_TEXT = TEXT_NAMES - {"message", "description"}
_ROW_LISTS = ("items", "articles", "entries", "posts", "results", "rows", "records")
_YES = frozenset({"1", "1.0", "true", "yes", "y"})
_NO = frozenset({"0", "0.0", "false", "no", "n"})


class RowItems:
    """Reads the rows of one file, and learns from them which way round its dates are."""

    def __init__(self, settings: ReadSettings, labels: Labels, folder: Path) -> None:
        self._settings = settings
        self._labels = labels
        self._folder = folder
        self._date_order = settings.date_order

    def columns(self, row: Row) -> dict[str, str]:
        settings = self._settings
        return find_columns(
            tuple(row.fields), settings.text_column, settings.label_column, self._labels
        )

    def item(self, row: Row) -> Item:
        columns = self.columns(row)
        fields: dict[str, Any] = {}
        for field, heading in columns.items():
            value = row.fields[heading]
            if not isinstance(value, str):
                value = _from_other_type(field, value)
            elif field in ("text", "body") and (row.tabular or heading != field):
                # JSON in newsieve's own terms is taken to the letter, as the worker takes it.
                value = plain_text(value)
            if value is not None and value != "":
                fields[field] = value
        if "text" not in fields and columns.get("body") == "text":
            fields["text"] = fields.pop("body", "")
        if "published" in fields:
            fields["published"] = self._date(fields["published"])
        if "meta" in fields:
            fields["meta"] = _meta(fields["meta"])
        if "label" in fields:
            fields["label"] = _label(columns["label"], str(fields["label"]).strip())
        labelled = "label" in fields or self._labels == "required"
        item = validated(LabelledItem if labelled else Item, fields)
        if item.image and not is_link(item.image):
            if self._settings.pictures:
                return embed_picture(item, self._folder)
            return without_picture(item, "not read")
        return item

    def wrapped_rows(self, row: Row) -> list[Row] | None:
        """The rows inside an object such as {"count": 2, "results": [{…}, {…}]}."""
        if isinstance(row.fields.get("text"), str):
            return None
        values = list(row.fields.values())
        if values and all(isinstance(value, dict) and "0" in value for value in values):
            # pandas writes a column at a time: {"title": {"0": …, "1": …}, "url": {…}}.
            found = [
                {name: cells.get(at) for name, cells in row.fields.items()} for at in values[0]
            ]
        else:
            lists = [objects(value) for value in values if isinstance(value, list)]
            if lists and self._holds_text(row.fields):
                # An article may list related ones; an export may have a title of its own.
                lists = [objects(row.fields, name) for name in _ROW_LISTS]
            found = next((rows for rows in lists if rows and self._holds_text(rows[0])), [])
        return [Row(row.place.entry(n), fields) for n, fields in enumerate(found, 1)] or None

    def _holds_text(self, headings: Iterable[str]) -> bool:
        chosen = self._settings.text_column
        return not ({column_name(chosen)} if chosen else _OWN_TEXT).isdisjoint(
            map(column_name, headings)
        )

    def learn_date_order(self, rows: Iterable[Row]) -> None:
        for row in rows:
            with suppress(InputError, KeyError):
                date = row.fields[self.columns(row)["published"]]
                self._date_order = self._date_order or evident_order(date)

    def _date(self, value: object) -> datetime | None:
        self._date_order = self._date_order or evident_order(value)
        try:
            return parse_date(value, self._date_order)
        except AmbiguousDateError:
            raise
        except InputError as error:
            raise InputError(f"{error} --date-order ignore leaves dates out.") from error


def is_link(image: str) -> bool:
    return image[:64].lstrip().lower().startswith(("data:", "http://", "https://"))


def _from_other_type(field: str, value: object) -> object:
    if field == "meta":
        return value
    if isinstance(value, bool):
        return str(value).lower() if field == "label" else None
    if isinstance(value, float):
        # pandas writes NaN for an empty cell, and 12.0 for 12 in a column that has one.
        return None if math.isnan(value) else int(value) if value.is_integer() else value
    if isinstance(value, list | dict) and field not in ("text", "body", "id", "label"):
        first = value[0] if isinstance(value, list) and value else value
        return string(first) or string(first, "url") or string(first, "name")
    if isinstance(value, datetime) and field != "published":
        return str(value)
    return value


def _meta(value: object) -> dict[str, Any]:
    if isinstance(value, str) and value.startswith("{"):
        with suppress(InputError):
            value = parse_json(value)
    check_meta(value)
    return value if isinstance(value, dict) else {"meta": value}


def _label(heading: str, cell: str) -> str:
    """Under a heading such as is_satire, 1 and 0 become "is_satire" and "not is_satire"."""
    answer = cell.lower()
    if (answer in _YES or answer in _NO) and (name := column_name(heading)) in YES_NO_LABELS:
        return name if answer in _YES else f"not {name}"
    return cell
