"""RSS and Atom, through feedparser."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import feedparser

from newsieve.feeds.entries import entry_id, without_outlet
from newsieve.feeds.events import Post, site_name
from newsieve.feeds.json_values import at, objects, string
from newsieve.feeds.markup import first_picture, html_to_text, pixels, plain_text, web_link
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import FEED_BYTES

_ROOT_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>|<(?:rss|feed)\b[^<>]*/>", re.IGNORECASE)
# Many feeds give an entry's picture in an <image> of their own making, which feedparser drops.
_OWN_IMAGE = re.compile(rb"<image>\s*+(?:<url>\s*+)?((?:<!\[CDATA\[)?\s*+https?://[^<]++)</\w+>")
_PICTURE_LINK = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:\?|$)", re.IGNORECASE)


def read_syndication(data: bytes, url: str = "", content_type: str = "") -> Iterator[Post]:
    """The entries of a feed. If it is cut short, those before the cut and then an error."""
    if len(data) > FEED_BYTES:
        raise InputError(f"the feed is over the limit of {FEED_BYTES // 10**6} MB")
    try:
        # Decoded first, so that no encoding can hide a declaration from the check.
        data = feedparser.encodings.convert_to_utf8(
            {"content-type": content_type}, data.lstrip(), {}
        )
        if b"<!ENTITY" in data:
            raise InputError("the XML declares entities, which could read files or fill memory")
        data = _OWN_IMAGE.sub(rb"<thumbnail>\1</thumbnail>\g<0>", data)
        # As a stream: feedparser would take bare bytes for the name of a file, and open it.
        parsed = feedparser.parse(BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    except InputError:
        raise
    except Exception as error:  # Its parser for broken XML fails in many ways of its own.
        raise InputError(f"the XML is too damaged to read ({error})") from error
    cut_short = not _ROOT_END.search(data)
    if cut_short and not parsed.get("version"):
        raise InputError("not an RSS or Atom feed. For a web page, look for the link to its feed.")
    entries = parsed.entries
    if cut_short:
        entries = entries[: len(re.findall(rb"</(?:item|entry)\s*>", data))]
    home = web_link(string(parsed.feed, "link"), base=url) or url
    for entry in entries:
        yield _post(entry, home, string(parsed.feed, "language"))
    if cut_short:
        raise InputError("the feed is cut short: its root element is never closed")


def _post(entry: Any, home: str, language: str) -> Post:
    link = web_link(string(entry, "feedburner_origlink") or string(entry, "link"), base=home)
    parts = [*objects(entry, "content"), {"type": "text/html", "value": string(entry, "summary")}]
    body = max((_text_of(part) for part in parts), key=len)
    title = " ".join(plain_text(string(entry, "title")).split())
    # Aggregators name the outlet in <source>, and again after the headline.
    outlet = string(entry, "source", "title")
    headline = without_outlet(title, outlet)
    return Post(
        id=entry_id(string(entry, "id"), link or home, title or body),
        text=headline,
        body="" if body == f"{headline} {outlet}" else body,
        url=link,
        source=site_name(string(entry, "source", "href") if headline != title else link or home),
        category=plain_text(string(entry, "tags", 0, "term")),
        published=at(entry, "published") or dict(entry).get("updated") or at(entry, "created"),
        language=string(entry, "language") or string(entry, "title_detail", "language") or language,
        image=web_link(_picture(entry, parts), base=link or home),
    )


def _text_of(part: dict[str, Any]) -> str:
    value = string(part, "value")
    return html_to_text(value) if "html" in string(part, "type") else plain_text(value)


def _picture(entry: Any, parts: list[dict[str, Any]]) -> str:
    """The widest picture that the entry declares, or else the first in its text."""
    attached = [*objects(entry, "media_content"), *objects(entry, "enclosures")]
    declared = [*filter(_is_picture, attached), *objects(entry, "media_thumbnail")]
    declared.sort(key=lambda media: -pixels(string(media, "width")))
    links = [_link_of(media) for media in (*declared, *objects(entry, "image"))]
    links.append(string(entry, "thumbnail"))
    inline = (first_picture(string(part, "value")) for part in parts)
    return next(filter(None, links), "") or next(filter(None, inline), "")


def _is_picture(media: dict[str, Any]) -> bool:
    link = _link_of(media)
    kind = string(media, "medium") or string(media, "type")
    if "gravatar.com" in link:
        return False
    # Media with a size and no type is a picture in practice: video and sound state theirs.
    sized = not kind and "width" in media
    return kind.startswith("image") or sized or _PICTURE_LINK.search(link) is not None


def _link_of(media: dict[str, Any]) -> str:
    return string(media, "url") or string(media, "href")
