"""Reddit's listings, their posts and comments, and the bare objects of its archives."""

import re
from collections.abc import Iterator

from newsieve.feeds.events import Deletion, Happening, Post
from newsieve.feeds.json_values import JsonObject, at, objects, string
from newsieve.feeds.markup import html_to_text, unescape, web_link

_KIND = re.compile("Listing|more|t[1-6]")
_PICTURE_LINK = re.compile(r"\.(?:jpe?g|png|gif|webp)$", re.IGNORECASE)
_GONE = ("[deleted]", "[removed]")


def reddit(thing: JsonObject) -> list[Happening] | None:
    if _KIND.fullmatch(string(thing, "kind")) and isinstance(thing.get("data"), dict):
        return list(_walk(thing))
    if thing.keys() >= {"subreddit", "created_utc", "id"} and "text" not in thing:
        return [_post(thing) if "title" in thing else _comment(thing)]
    return None


def _walk(thing: JsonObject) -> Iterator[Happening]:
    kind, data = thing.get("kind"), thing.get("data")
    if kind != "Listing":
        yield _post(data) if kind == "t3" else _comment(data) if kind == "t1" else None
    for inner in (*objects(data, "children"), *objects(data, "replies")):
        yield from _walk(inner)


def _post(data: object) -> Post | Deletion:
    name = _full_name("t3", data)
    if name and (
        at(data, "selftext") == "[deleted]" or at(data, "removed_by_category") == "deleted"
    ):
        return Deletion(name)
    shared = at(data, "crosspost_parent_list", 0) or data
    body = _words(shared, "selftext")
    domain = string(shared, "domain")
    from_outlet = domain and not (domain.startswith("self.") or domain.endswith("redd.it"))
    return Post(
        id=name,
        text=unescape(string(data, "title")),
        body="" if body in _GONE else body,
        url=_permalink(data) or unescape(string(data, "url")),
        source=domain if from_outlet else "reddit.com",
        category=string(data, "subreddit"),
        published=at(data, "created_utc"),
        image=_picture(shared),
    )


def _comment(data: object) -> Post | Deletion:
    name = _full_name("t1", data)
    if name and at(data, "body") in _GONE:
        return Deletion(name)
    return Post(
        id=name,
        text=_words(data, "body"),
        url=_permalink(data),
        source="reddit.com",
        category=string(data, "subreddit"),
        published=at(data, "created_utc"),
    )


def _full_name(kind: str, data: object) -> str:
    return string(data, "id") and f"{kind}_{string(data, 'id')}"


def _words(data: object, field: str) -> str:
    """The rendered form has no Markdown in it. Reddit escapes either once more than JSON needs."""
    rendered = string(data, f"{field}_html")
    return html_to_text(unescape(rendered)) if rendered else unescape(string(data, field))


def _permalink(data: object) -> str:
    return web_link(string(data, "permalink"), base="https://www.reddit.com")


def _picture(data: object) -> str:
    target = string(data, "url")
    first_of_gallery = string(data, "gallery_data", "items", 0, "media_id")
    links = (
        target if _PICTURE_LINK.search(target) else "",
        string(data, "preview", "images", 0, "source", "url"),
        string(data, "media_metadata", first_of_gallery, "s", "u"),
        string(data, "thumbnail"),  # Or a word, such as "self" or "nsfw".
    )
    return unescape(next(filter(web_link, links), ""))
