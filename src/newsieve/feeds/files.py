"""Opens a file or a pipe and tells its format from its first bytes. Names often mislead."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from newsieve.feeds.delimited import find_layout, is_table, read_delimited
from newsieve.feeds.json_rows import read_event_stream, read_json_documents, read_json_lines
from newsieve.feeds.lines import read_plain_text
from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.feeds.settings import ReadSettings
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import FEED_BYTES

_HEAD_BYTES = 65_536
_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_NOT_READ = {
    b"%PDF-": "a PDF",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file",
    b"PAR1\x15": "a Parquet file",
    b"SQLite format 3\0": "a database",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
    b"\xfd7zXZ": "packed with xz",
    b"BZh91AY": "packed with bzip2",
}
_BINARY = re.compile("[\x01-\x06\x0e-\x19]")
_XML = re.compile(r"\s*<(?:\?xml|!--|!doctype|rss|feed|rdf:|html|opml)", re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[{\]]|$|"[^\n]*"\s*[,\]]))')
_EVENT_STREAM = re.compile(r":\)\n|:thump\n|event: [\w.]+\ndata: ")
_OBJECT_LINE = re.compile(r'^\{ ?".*\}[ \r]*$', re.MULTILINE)


class XmlDocument(NamedTuple):
    place: Place
    data: bytes


Record = Row | XmlDocument | Rejection


def read_file(path: str | Path, settings: ReadSettings) -> Iterator[Record]:
    """What the file holds, in order. A fault of the whole file is its last record."""
    name = "stdin" if path == "-" else str(path)
    try:
        with ExitStack() as opened:
            yield from _read_bytes(_open(path, opened), name, settings)
    except (InputError, OSError, EOFError, zlib.error, UnicodeError) as error:
        yield Rejection(Place(name), getattr(error, "strerror", None) or str(error))


def _open(path: str | Path, opened: ExitStack) -> io.BufferedReader:
    source: Any
    if path == "-":
        if sys.stdin.closed:
            raise InputError("it can be read only once")
        source = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    else:
        source = Path(path).open("rb", buffering=0)  # noqa: SIM115
    stream = opened.enter_context(io.BufferedReader(source, _HEAD_BYTES))
    if stream.peek().startswith(b"\x1f\x8b"):
        return opened.enter_context(io.BufferedReader(_Unpacked(fileobj=stream), _HEAD_BYTES))
    return stream


class _Unpacked(gzip.GzipFile):
    def readinto(self, buffer: Any) -> int:
        """One step at a time, so that an archive cut short still gives the rows that it has."""
        return self.readinto1(buffer)


def _read_bytes(stream: io.BufferedReader, name: str, settings: ReadSettings) -> Iterator[Record]:
    # Only what has arrived is looked at, so a slow pipe is not kept waiting.
    start = stream.peek()
    if start.startswith(b"PK\x03\x04"):
        from newsieve.feeds.workbooks import read_workbook

        return read_workbook(stream, name, settings)
    if _PICTURE.match(start):
        return iter([Row(Place(name), {"id": name, "image": Path(name).name})])
    encoding = settings.encoding or json.detect_encoding(start)
    head = start.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if _XML.match(head) or (suffix == ".xml" and head.startswith("<")):
        return iter([XmlDocument(Place(name), stream.read(FEED_BYTES + 1))])
    _refuse_binary(start, head)
    text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
    if _EVENT_STREAM.match(head):
        return read_event_stream(text, name)
    named_table = suffix in (".csv", ".tsv")
    named_json = suffix in (".json", ".jsonl", ".ndjson")
    if named_json or _JSON.match(head) or (not named_table and _OBJECT_LINE.search(head)):
        return (read_json_documents if _spans_lines(head) else read_json_lines)(text, name)
    layout = find_layout(head, settings)
    if named_table or is_table(head, layout, settings):
        return read_delimited(text, name, layout)
    return read_plain_text(text, name)


def _refuse_binary(start: bytes, head: str) -> None:
    kind = next((kind for magic, kind in _NOT_READ.items() if start.startswith(magic)), None)
    if kind or len(_BINARY.findall(head)) > 4 + len(head) // 40:
        raise InputError(
            f"this is {kind or 'not a text file'}. "
            "Give JSON, CSV, TSV, xlsx, RSS, Atom or plain text, as it is or packed with gzip."
        )


def _spans_lines(head: str) -> bool:
    """Whether JSON is an array or an indented document, rather than an object a line."""
    first, _, rest = head.lstrip().partition("\n")
    first = first.rstrip()
    if first.startswith("["):
        return _JSON.match(head) is not None
    opens = first.endswith("{") or (rest[:1].isspace() and not first.endswith(("}", "},")))
    # One broken line on top of whole ones must not turn a file into a single broken document.
    return first.endswith("[") or (opens and not _OBJECT_LINE.search(rest))
