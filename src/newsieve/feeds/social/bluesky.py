"""Events of Bluesky's Jetstream."""

from newsieve.feeds.events import Deletion, Happening, Post
from newsieve.feeds.json_values import JsonObject, at, string
from newsieve.feeds.social.cards import with_card

_POSTS = "app.bsky.feed.post"


def bluesky(event: JsonObject) -> list[Happening] | None:
    account = string(event, "did")
    if not account or event.keys().isdisjoint(("kind", "commit", "time_us")):
        return None
    key = string(event, "commit", "rkey")
    if string(event, "commit", "collection") != _POSTS or not key:
        return [None]
    address = f"at://{account}/{_POSTS}/{key}"
    if string(event, "commit", "operation") == "delete":
        return [Deletion(address)]
    record = at(event, "commit", "record")
    # A post that quotes another keeps its own pictures one level down.
    embed = at(record, "embed", "media") or at(record, "embed")
    post = Post(
        id=address,
        text=string(record, "text"),
        url=f"https://bsky.app/profile/{account}/post/{key}",
        source=account,
        published=at(record, "createdAt") or event.get("time_us"),
        language=string(record, "langs", 0),
        image=_picture(account, at(embed, "images", 0, "image")),
    )
    card = at(embed, "external")
    thumbnail = _picture(account, at(card, "thumb"))
    return [with_card(post, string(card, "title"), string(card, "description"), thumbnail)]


def _picture(account: str, blob: object) -> str:
    digest = string(blob, "ref", "$link") or string(blob, "cid")
    return digest and f"https://cdn.bsky.app/img/feed_fullsize/plain/{account}/{digest}@jpeg"
