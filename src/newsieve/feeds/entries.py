"""Entries of news feeds: JSON Feed and NewsAPI, and the rules that RSS and Atom share."""

import re
from hashlib import blake2b

from newsieve.feeds.events import Happening, Post, site_name
from newsieve.feeds.json_values import JsonObject, objects, string
from newsieve.feeds.markup import first_picture, html_to_text, plain_text, web_link
from newsieve.schemas.errors import InputError

_UNIQUE_ANYWHERE = re.compile(r"[a-z][a-z0-9+.-]*:\S")
_SIGNED = re.compile(r" - |^\[Removed\]$")
_CUT_MARK = re.compile(r" ?\[\+\d+ chars\]$")


def entry_id(guid: str, link: str, text: str) -> str:
    """An id that stays the same from poll to poll, and that no other feed's entry has."""
    if _UNIQUE_ANYWHERE.match(guid):
        return guid
    if guid:
        # Many feeds number their entries from 1.
        return f"{site_name(link)}/{guid}".lstrip("/")
    return blake2b(f"{link}\0{text}".encode(errors="replace"), digest_size=10).hexdigest()


def without_outlet(title: str, outlet: str) -> str:
    """A headline without the " - Outlet" that aggregators add, which would sway its score."""
    suffix = f" - {outlet}"
    ends_with_it = outlet and title[-len(suffix) :].casefold() == suffix.casefold()
    return title[: -len(suffix)] if ends_with_it else title


def json_feed(document: JsonObject) -> list[Happening] | None:
    if "jsonfeed.org" not in string(document, "version"):
        return None
    return [_json_feed_post(entry, document) for entry in objects(document, "items")]


def _json_feed_post(entry: JsonObject, feed: JsonObject) -> Post:
    home = string(feed, "home_page_url")
    link = web_link(string(entry, "url") or string(entry, "external_url"), base=home)
    title = plain_text(string(entry, "title"))
    markup = string(entry, "content_html")
    text = plain_text(string(entry, "content_text") or string(entry, "summary"))
    body = max(text, html_to_text(markup), key=len)
    attached = (
        string(attachment, "url")
        for attachment in objects(entry, "attachments")
        if string(attachment, "mime_type").startswith("image/")
    )
    declared = string(entry, "image") or string(entry, "banner_image") or next(attached, "")
    return Post(
        id=entry_id(string(entry, "id"), link or home, title or body),
        text=title,
        body=body,
        url=link,
        source=site_name(link or home),
        category=string(entry, "tags", 0),
        published=entry.get("date_published") or entry.get("date_modified"),
        language=string(entry, "language") or string(feed, "language"),
        image=web_link(declared or first_picture(markup), base=link or home),
    )


def news_api(document: JsonObject) -> list[Happening] | None:
    """A whole reply, or one of its articles."""
    if "text" in document:
        return None
    if document.get("status") == "error" and "message" in document and "code" in document:
        raise InputError(f"an error reply of NewsAPI: {string(document, 'message')[:200]}")
    if document.get("articles") == []:
        return []
    articles = objects(document, "articles") if "articles" in document else [document]
    if not articles or not all("urlToImage" in article for article in articles):
        return None
    # In top headlines every title ends with an outlet's name, though not always with `source`'s.
    signed = len(articles) > 2 and all(_SIGNED.search(string(each, "title")) for each in articles)
    return [_news_api_post(article, signed) for article in articles]


def _news_api_post(article: JsonObject, signed: bool) -> Post | None:
    title = plain_text(string(article, "title"))
    if title == "[Removed]":
        return None
    outlet = title.rpartition(" - ")[2] if signed else string(article, "source", "name")
    link = string(article, "url")
    content = _CUT_MARK.sub("", string(article, "content"))
    return Post(
        id=web_link(link),
        text=without_outlet(title, outlet),
        body=max(html_to_text(content), html_to_text(string(article, "description")), key=len),
        url=link,
        published=article.get("publishedAt"),
        image=string(article, "urlToImage"),
    )
