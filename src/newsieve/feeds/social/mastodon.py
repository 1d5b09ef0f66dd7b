"""Mastodon's statuses, bare or in the envelope of its streaming API."""

from newsieve.feeds.events import Deletion, Happening, Post
from newsieve.feeds.json_values import JsonObject, at, objects, parse_json, string
from newsieve.feeds.markup import html_to_text
from newsieve.feeds.social.cards import with_card


def mastodon(message: JsonObject) -> list[Happening] | None:
    if isinstance(message.get("account"), dict):
        if "content" in message:
            return [_post(message)]
        if message.keys() >= {"type", "created_at"} and "text" not in message:
            return [None]  # A notification.
    if (
        "event" not in message
        or "text" in message
        or message.keys().isdisjoint(("payload", "stream"))
    ):
        return None
    event, payload = message["event"], message.get("payload")
    if event == "delete" and string(payload):
        return [Deletion(string(payload))]
    if event in ("update", "status.update"):
        # The status comes as JSON inside a JSON string.
        return [_post(parse_json(payload) if isinstance(payload, str) else payload)]
    return [None]


def _post(status: object) -> Post:
    # A boost keeps its own id, which its deletion will name, and says what the original says.
    original = at(status, "reblog") or status
    words = (string(original, "spoiler_text"), html_to_text(string(original, "content")))
    pictures = (
        string(media, "url" if media.get("type") == "image" else "preview_url")
        for media in objects(original, "media_attachments")
    )
    post = Post(
        id=string(status, "id"),
        text=" ".join(filter(None, words)),
        url=string(original, "url") or string(original, "uri"),
        source=string(original, "account", "acct"),
        published=at(status, "created_at"),
        language=string(original, "language"),
        image=next(filter(None, pictures), ""),
    )
    card = at(original, "card")
    return with_card(
        post, string(card, "title"), string(card, "description"), string(card, "image")
    )
