"""Recognises the JSON of feeds and social networks, for files and Kafka messages alike."""

from newsieve.feeds.entries import json_feed, news_api
from newsieve.feeds.events import Happening
from newsieve.feeds.json_values import JsonObject
from newsieve.feeds.social.bluesky import bluesky
from newsieve.feeds.social.mastodon import mastodon
from newsieve.feeds.social.reddit import reddit
from newsieve.feeds.social.x import x_api

# Each format has one of these keys, so an ordinary item is let through after one look.
_TELLING_KEYS = frozenset(
    {
        *("did", "account", "event", "data", "errors", "delete", "conversation_id", "subreddit"),
        *("edit_history_tweet_ids", "version", "articles", "urlToImage", "status"),
    }
)


def unpack(document: JsonObject) -> list[Happening] | None:
    """What the object reports, if it is in a platform's format."""
    if "text" in document and _TELLING_KEYS.isdisjoint(document):
        return None
    for read in (bluesky, mastodon, reddit, x_api, json_feed, news_api):
        if (happenings := read(document)) is not None:
            return happenings
    return None
