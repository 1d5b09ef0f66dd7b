"""X's API v2: search pages, stream messages, compliance events, and twarc's flattened posts."""

from typing import NamedTuple

from newsieve.feeds.events import Deletion, Happening, Post
from newsieve.feeds.json_values import JsonObject, at, objects, string
from newsieve.feeds.markup import unescape
from newsieve.feeds.social.cards import with_card

_ENVELOPE_KEYS = ("includes", "matching_rules", "__twarc")
_NO_LANGUAGE = ("und", "zxx", "qam", "qct", "qht", "qme", "qst")


class _Includes(NamedTuple):
    """What a reply's posts refer to, by id."""

    users: dict[str, JsonObject]
    posts: dict[str, JsonObject]
    media: dict[str, JsonObject]


def x_api(reply: JsonObject) -> list[Happening] | None:
    if "text" in reply:
        return [_post(reply, _Includes({}, {}, {}))] if _is_post(reply) else None
    deleted = string(reply, "data", "delete", "tweet", "id") or string(
        reply, "delete", "status", "id_str"
    )
    if deleted:
        return [Deletion(deleted)]
    posts = objects(reply, "data")
    if not posts:
        notice = objects(reply, "errors") or at(reply, "meta", "result_count") == 0
        return [None] if notice else None
    enveloped = not reply.keys().isdisjoint(_ENVELOPE_KEYS) or at(reply, "meta", "result_count")
    single = isinstance(reply["data"], dict) and (
        posts[0].keys() >= {"id", "text"} or at(next(iter(posts[0].values()), None), "event_at")
    )
    if not (enveloped or single or _is_post(posts[0])):
        return None
    includes = _Includes(
        *(
            {string(found, key): found for found in objects(reply, "includes", kind)}
            for kind, key in (("users", "id"), ("tweets", "id"), ("media", "media_key"))
        )
    )
    return [_post(post, includes) for post in posts]


def _is_post(value: JsonObject) -> bool:
    return "edit_history_tweet_ids" in value or value.keys() >= {"author_id", "conversation_id"}


def _post(post: JsonObject, includes: _Includes) -> Post:
    original = _original(post, includes)
    author = post.get("author") or includes.users.get(string(post, "author_id"))
    name, number = string(author, "username"), string(post, "id")
    language = string(post, "lang")
    found = Post(
        id=number,
        text=unescape(string(original, "note_tweet", "text") or string(original, "text")),
        url=f"https://x.com/{name or 'i'}/status/{number}",
        source=name,
        published=post.get("created_at"),
        language="" if language in _NO_LANGUAGE else language,
        image=_picture(original, includes),
    )
    card = next((link for link in objects(original, "entities", "urls") if "title" in link), None)
    picture = string(card, "images", 0, "url")
    return with_card(found, string(card, "title"), string(card, "description"), picture)


def _original(post: JsonObject, includes: _Includes) -> JsonObject:
    """A repost's own text is cut at 140 characters, so the original's is used."""
    for reference in objects(post, "referenced_tweets"):
        original = includes.posts.get(string(reference, "id"), reference)
        if reference.get("type") == "retweeted" and "text" in original:
            return original
    return post


def _picture(post: JsonObject, includes: _Includes) -> str:
    key = string(post, "attachments", "media_keys", 0)
    media = includes.media.get(key) or at(post, "attachments", "media", 0)
    return string(media, "url") or string(media, "preview_image_url")
