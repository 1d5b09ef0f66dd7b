"""A downloaded feed document, in XML or JSON."""

from collections.abc import Iterator

from newsieve.feeds.events import Happening
from newsieve.feeds.json_values import objects, parse_json
from newsieve.feeds.platforms import unpack
from newsieve.feeds.syndication import read_syndication
from newsieve.schemas.errors import InputError


def read_document(data: bytes, url: str, content_type: str) -> Iterator[Happening]:
    """RSS, Atom, JSON Feed, or an API's reply. Servers mislabel them, so the bytes decide."""
    text = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not text.startswith((b"{", b"[")):
        yield from read_syndication(data, url, content_type)
        return
    for document in objects(parse_json(text)):
        happenings = unpack(document)
        if happenings is None:
            raise InputError("not JSON Feed, or a reply of NewsAPI, Mastodon, Reddit or X")
        yield from happenings
