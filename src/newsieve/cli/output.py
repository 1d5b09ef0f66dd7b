"""Results on standard output: a table for people, JSON Lines or CSV for programs."""

import csv
import io
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Literal, get_args

import click
from pydantic_core import to_json

from newsieve.cli.terminal import printable
from newsieve.schemas import Label, Verdict

OutputFormat = Literal["table", "jsonl", "csv"]
Fields = Mapping[str, object]

# JSON escapes the codes below 0x20 by itself, but lets these through to a terminal.
_ACTIVE_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")
# After a semicolon too: a spreadsheet set to that separator starts a new cell there.
_FORMULA_START = re.compile(r"""(^\s*|;[\s"]*)(?=[=+@＝＋＠－-])""")
_COLOURS = {
    Label.SATIRE: "magenta",
    Label.SUSPECT: "yellow",
    Label.DEBUNKED: "red",
    Label.UNFLAGGED: None,
    Label.UNCERTAIN: "cyan",
}
_VERDICT_HEADING = "label      satire  false  tampered  text"
_TEXT_INDENT = _VERDICT_HEADING.index("text")

format_option = click.option(
    "--format",
    "output_format",
    envvar="NEWSIEVE_FORMAT",
    type=click.Choice(get_args(OutputFormat), case_sensitive=False),
    default=lambda: "table" if sys.stdout.isatty() else "jsonl",
    help="A table on a terminal and JSON Lines in a pipe, unless given.",
)


class RowWriter:
    """Writes rows as they come, under one heading: the keys of the first row."""

    def __init__(self, output_format: OutputFormat) -> None:
        self._format = output_format
        self._widths: dict[str, int] = {}

    def write(self, rows: Iterable[Fields]) -> None:
        listed = list(rows)
        if self._format == "jsonl":
            _write_json_lines(listed)
        elif listed:
            lines: list[Sequence[object]] = []
            if not self._widths:
                self._widths = dict.fromkeys(listed[0], 0)
                lines.append(list(self._widths))
            lines += [[row.get(name) for name in self._widths] for row in listed]
            if self._format == "csv":
                _write_csv(lines)
            else:
                self._write_table(lines)

    def _write_table(self, lines: list[Sequence[object]]) -> None:
        shown = [[_table_cell(value) for value in line] for line in lines]
        columns = []
        for index, name in enumerate(self._widths):
            self._widths[name] = width = max(
                self._widths[name], *(len(row[index]) for row in shown)
            )
            numeric = any(isinstance(line[index], int | float) for line in lines)
            columns.append(
                [(str.rjust if numeric else str.ljust)(row[index], width) for row in shown]
            )
        _write_text("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


class VerdictWriter:
    """Writes verdicts as they come. Only JSON Lines has every field."""

    def __init__(self, output_format: OutputFormat) -> None:
        self._format = output_format
        self._rows = RowWriter(output_format)
        self._has_heading = False

    def write(self, verdicts: Sequence[Verdict]) -> None:
        if self._format == "jsonl":
            _write_json_lines(verdicts)
        elif self._format == "csv":
            self._rows.write(map(_flat, verdicts))
        elif verdicts:
            if not self._has_heading:
                self._has_heading = True
                _write_text([click.style(_VERDICT_HEADING, bold=True)])
            width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 200
            room = max(width - _TEXT_INDENT, 30)
            _write_text(line for verdict in verdicts for line in _table_lines(verdict, room))


def _flat(verdict: Verdict) -> Fields:
    return {
        "id": verdict.id,
        "label": verdict.label,
        **dict(verdict.scores),
        "text": verdict.text,
        "url": verdict.url,
        "source": verdict.source,
        "published": verdict.published,
        "language": verdict.language,
        "evidence": " | ".join(_evidence(verdict)),
        "skipped": " | ".join(_skipped(verdict)),
        "model": verdict.model,
        "revision": verdict.revision,
        "meta": verdict.meta,
    }


def _table_lines(verdict: Verdict, room: int) -> list[str]:
    satire, false, tampered = (
        "-" if score is None else f"{score:.2f}" for _, score in verdict.scores
    )
    label = click.style(f"{verdict.label:<9}", fg=_COLOURS[verdict.label])
    text = printable(verdict.text[: room + 1] or verdict.id)
    if len(text) > room:
        text = text[: room - 1] + "…"
    reasons = (printable(reason) for reason in (*_evidence(verdict), *_skipped(verdict)))
    return [
        f"{label}  {satire:>6}  {false:>5}  {tampered:>8}  {text}",
        *(" " * _TEXT_INDENT + click.style(reason, dim=True) for reason in reasons),
    ]


def _evidence(verdict: Verdict) -> list[str]:
    return [f"{found.summary} {found.url or ''}".rstrip() for found in verdict.evidence]


def _skipped(verdict: Verdict) -> list[str]:
    return [f"{part}: {reason}" for part, reason in verdict.skipped.items()]


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_as_text, value))
    if isinstance(value, dict | datetime):
        value = to_json(value).decode().strip('"')
    return "" if value is None else printable(str(value))


def _table_cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else _as_text(value)


def _csv_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    return value if isinstance(value, int | float) else _FORMULA_START.sub(r"\1'", _as_text(value))


def _write_csv(lines: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_csv_cell, line) for line in lines)
    click.echo(text.getvalue().encode(errors="replace"), nl=False)


def _write_json_lines(values: Iterable[object]) -> None:
    data = b"".join(to_json(value, inf_nan_mode="null") + b"\n" for value in values)
    if b"\x7f" in data or not data.isascii():
        data = _ACTIVE_IN_JSON.sub(lambda code: b"\\u%04x" % ord(code[0].decode()), data)
    click.echo(data, nl=False)


def _write_text(lines: Iterable[str]) -> None:
    text = "".join(f"{line}\n" for line in lines)
    encoding = sys.stdout.encoding
    click.echo(text.encode(encoding, "replace").decode(encoding), nl=False)
