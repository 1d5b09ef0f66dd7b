"""Invented posts and feeds, in the shapes that their platforms send."""

import json

BLUESKY_POST = {
    "did": "did:plc:abc",
    "time_us": 1772357400000000,
    "kind": "commit",
    "commit": {
        "operation": "create",
        "collection": "app.bsky.feed.post",
        "rkey": "3k1",
        "record": {
            "text": "Ferry fees rise",
            "createdAt": "2026-03-01T10:30:00+01:00",
            "langs": ["en"],
            "embed": {"images": [{"image": {"ref": {"$link": "bafk1"}}}]},
        },
    },
}
BLUESKY_DELETE = {
    "did": "did:plc:abc",
    "kind": "commit",
    "commit": {"operation": "delete", "collection": "app.bsky.feed.post", "rkey": "3k1"},
}
BLUESKY_LIKE = {
    "did": "did:plc:abc",
    "kind": "commit",
    "commit": {"operation": "create", "collection": "app.bsky.feed.like", "rkey": "3k2"},
}
MASTODON_STATUS = {
    "id": "101",
    "created_at": "2026-03-01T09:30:00.000Z",
    "url": "https://social.example/@desk/101",
    "content": "<p>Ferry <b>fees</b></p><p>rise</p>",
    "account": {"acct": "desk"},
    "media_attachments": [{"type": "video", "preview_url": "https://social.example/1.png"}],
}
MASTODON_UPDATE = {"stream": ["public"], "event": "update", "payload": json.dumps(MASTODON_STATUS)}
MASTODON_DELETE = {"stream": ["public"], "event": "delete", "payload": "101"}
X_POST = {
    "data": {
        "id": "202",
        "text": "Ferry fees rise",
        "author_id": "7",
        "created_at": "2026-03-01T09:30:00.000Z",
        "attachments": {"media_keys": ["3_1"]},
    },
    "includes": {
        "users": [{"id": "7", "username": "desk"}],
        "media": [{"media_key": "3_1", "type": "photo", "url": "https://pbs.example/1.jpg"}],
    },
}
X_DELETE = {"data": {"delete": {"tweet": {"id": "202", "author_id": "7"}, "event_at": "2026"}}}
REDDIT_POST = {
    "kind": "t3",
    "data": {
        "id": "c3",
        "title": "Ferry fees rise",
        "subreddit": "news",
        "domain": "paper.example",
        "permalink": "/r/news/comments/c3/ferry/",
        "created_utc": 1772357400.0,
        "thumbnail": "default",
        "preview": {"images": [{"source": {"url": "https://preview.example/1.jpg?a=1&amp;s=2"}}]},
    },
}
REDDIT_DELETE = {"kind": "t3", "data": {**REDDIT_POST["data"], "selftext": "[deleted]"}}
JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "home_page_url": "https://paper.example/",
    "items": [
        {
            "id": 1,
            "url": "/ferry",
            "title": "Ferry fees rise",
            "content_html": '<p>From <em>May</em>.</p><img src="/1.jpg">',
            "date_published": "Sun, 01 Mar 2026 02:30:00 -0700",
        }
    ],
}
NEWS_API = {
    "status": "ok",
    "articles": [
        {
            "source": {"id": None, "name": "The Paper"},
            "title": "Ferry fees rise - The Paper",
            "url": "https://paper.example/ferry",
            "urlToImage": "https://paper.example/1.jpg",
            "publishedAt": "2026-03-01T09:30:00Z",
            "content": "From May… [+2906 chars]",
        }
    ],
}
EVERY_JSON_SAMPLE = [
    *(BLUESKY_POST, BLUESKY_DELETE, MASTODON_STATUS, MASTODON_UPDATE, MASTODON_DELETE),
    *(X_POST, X_DELETE, REDDIT_POST, JSON_FEED, NEWS_API),
]


def rss(*entries, prolog='<?xml version="1.0"?>'):
    items = "".join(f"<item>{entry}</item>" for entry in entries)
    return (
        f'{prolog}<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel>'
        f"<title>The Paper</title><link>https://paper.example/</link>{items}</channel></rss>"
    )


def rss_of(*headlines):
    return rss(*(f"<title>{text}</title><guid>urn:test:{text}</guid>" for text in headlines))
