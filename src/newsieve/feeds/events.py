"""What feeds and social networks report: posts and deletions."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from newsieve.feeds.dates import parse_date
from newsieve.feeds.markup import web_link
from newsieve.feeds.picture_files import ItemT
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError, describe


@dataclass(frozen=True)
class Deletion:
    """The author has taken down the post that has this id."""

    id: str


@dataclass(frozen=True)
class Post:
    """An entry of a feed or a social network, in an item's terms. What is absent is empty."""

    id: str
    text: str
    body: str = ""
    url: str = ""
    source: str = ""
    category: str = ""
    published: object = None
    language: str = ""
    image: str = ""


Happening = Post | Deletion | None
"""None stands for whatever is neither, such as a like or a follow."""


def validated(kind: type[ItemT], fields: dict[str, Any]) -> ItemT:
    try:
        item: ItemT = kind.__pydantic_validator__.validate_python(fields)
    except ValidationError as error:
        raise InputError(describe(error)) from error
    return item


def as_event(happening: Happening) -> Item | Deletion | None:
    """A post's item, if it holds anything to judge."""
    if not isinstance(happening, Post):
        return happening
    post = happening
    # Only web links: another scheme could name a local file or run script in a page.
    url, image = web_link(post.url), web_link(post.image, base=post.url)
    text, body = post.text.strip(), post.body.strip()
    if not text:
        text, body = body, ""
    if not (text or image):
        return None
    published = None
    # Its reader cannot mend a stranger's feed, so an unreadable date must not cost the post.
    with suppress(InputError):
        published = parse_date(post.published)
    fields = {
        "id": post.id,
        "text": text,
        "body": body if body and body != text else None,
        "url": url or None,
        "source": post.source or site_name(url) or None,
        "category": post.category or None,
        "published": published,
        "language": post.language or None,
        "image": image or None,
    }
    return validated(Item, fields)


def site_name(link: str) -> str:
    return (urlsplit(web_link(link)).hostname or "").removeprefix("www.")
