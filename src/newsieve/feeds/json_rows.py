"""JSON Lines, arrays and indented documents, one object at a time."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from newsieve.feeds.json_values import parse_json
from newsieve.feeds.lines import check_line, read_lines
from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import FEED_BYTES

_CHUNK_CHARACTERS = 65_536
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)


def read_json_lines(text: TextIO, name: str) -> Iterator[Row | Rejection]:
    for number, line in enumerate(read_lines(text), 1):
        # A comma ends each line of an array that has lost its brackets.
        if line := line.strip().removesuffix(","):
            yield _row(line, Place(name, number))


def read_event_stream(text: TextIO, name: str) -> Iterator[Row]:
    """Mastodon's stream as curl saves it, in the shape that its WebSocket sends."""
    event = ""
    for number, line in enumerate(read_lines(text), 1):
        field, _, value = line.rstrip().partition(": ")
        if field == "event":
            event = value
        elif field == "data":
            yield Row(Place(name, number), {"event": event, "payload": value})


def read_json_documents(text: TextIO, name: str) -> Iterator[Row | Rejection]:
    """Objects that span lines, bare or in arrays. Only one at a time is held in memory."""
    window = _Window(text)
    in_array = False
    try:
        while first := window.next_character():
            if first == ("]" if in_array else "["):
                in_array = not in_array
                window.take(1)
            else:
                place = Place(name, window.line)
                value = window.take_value()
                # An array of strings is a list of headlines.
                yield _row(f'{{"text": {value}}}' if in_array and first == '"' else value, place)
        if in_array:
            raise InputError("the file is cut short: its array has no closing bracket")
    except InputError as error:
        yield Rejection(Place(name, window.line), str(error))


def _row(source: str, place: Place) -> Row | Rejection:
    try:
        check_line(source)
        value = parse_json(source)
    except InputError as error:
        return Rejection(place, str(error))
    if not isinstance(value, dict):
        return Rejection(place, 'expected a JSON object, such as {"text": "a headline"}')
    return Row(place, value)


class _Window:
    """The unread part of a stream, which grows until it holds a whole value."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._held = ""
        self._start = 0
        self.line = 1

    def next_character(self) -> str:
        """The first character of what comes next; empty at the end."""
        while True:
            if gap := _BETWEEN_VALUES.match(self._held, self._start):
                self.take(gap.end() - self._start)
            if self._start < len(self._held) or not self._grow():
                return self._held[self._start : self._start + 1]

    def take(self, characters: int) -> str:
        taken = self._held[self._start : self._start + characters]
        self._start += characters
        self.line += taken.count("\n")
        return taken

    def take_value(self) -> str:
        while True:
            try:
                return self.take(_DECODER.raw_decode(self._held, self._start)[1] - self._start)
            except json.JSONDecodeError as error:
                fault_at = error.pos - self._start
                # A fault well before the window's end is not for want of more text.
                certain = len(self._held) - error.pos > 16 and "Unterminated" not in error.msg
                if certain or not self._grow():
                    self.take(fault_at)
                    raise InputError(
                        f"not valid JSON: {error.msg.lower().removesuffix(' at')} here. "
                        "The rest of the file is not read."
                    ) from error
            except (RecursionError, ValueError) as error:
                raise InputError("the JSON is nested too deeply, or has a huge number") from error

    def _grow(self) -> bool:
        rest = self._held[self._start :]
        if len(rest) > FEED_BYTES:
            raise InputError(f"one JSON document is over the limit of {FEED_BYTES // 10**6} MB")
        more = self._text.read(max(_CHUNK_CHARACTERS, min(len(rest), FEED_BYTES + 1 - len(rest))))
        self._held, self._start = rest + more, 0
        return bool(more)
