"""Lists of feeds: OPML as feed readers export it, or a URL a line."""

from pathlib import Path

from defusedxml import DefusedXmlException, ElementTree

from newsieve.feeds.markup import web_link
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import FEED_BYTES


def feed_urls(source: str) -> list[str]:
    """The URL itself, or those that the file lists."""
    if "://" in source:
        return [_feed_url(source, "")]
    path = Path(source)
    if not path.is_file():
        raise InputError(f"{source}: neither a file nor a URL that starts with https://")
    if path.stat().st_size > FEED_BYTES:
        raise InputError(f"{source}: over the limit of {FEED_BYTES // 10**6} MB")
    data = path.read_bytes()
    listed = _outlines(data, source) if b"<" in data[:100] else _lines(data)
    if not listed:
        raise InputError(f"{source} lists no feeds. To send a saved feed, use `newsieve replay`.")
    return [_feed_url(url, f"{source}: ") for url in listed]


def _outlines(data: bytes, name: str) -> list[str]:
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(f"{name}: not readable as OPML: {error}") from error
    return [
        value
        for outline in root.iterfind(".//{*}outline")
        for attribute, value in outline.items()
        if attribute.lower() == "xmlurl" and value.strip()
    ]


def _lines(data: bytes) -> list[str]:
    lines = (line.strip() for line in data.decode("utf-8-sig", "replace").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _feed_url(given: str, place: str) -> str:
    # Some readers export feed://host/path, or feed:https://host/path.
    url = given.strip().removeprefix("feed:")
    if checked := web_link(f"https:{url}" if url.startswith("//") else url):
        return checked
    raise InputError(f"{place}{given[:100]!r} is not an http(s) URL")
