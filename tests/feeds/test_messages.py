import json
from datetime import UTC, datetime

import pytest

from newsieve.feeds.events import Deletion
from newsieve.feeds.messages import parse_message
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError
from support import feed_samples as samples


def parse(message):
    return parse_message(json.dumps(message).encode())


@pytest.mark.parametrize(
    ("message", "url", "picture"),
    [
        (samples.BLUESKY_POST, "https://bsky.app/profile/did:plc:abc/post/3k1", "/bafk1@jpeg"),
        (samples.MASTODON_STATUS, "https://social.example/@desk/101", "/1.png"),
        (samples.MASTODON_UPDATE, "https://social.example/@desk/101", "/1.png"),
        (samples.X_POST, "https://x.com/desk/status/202", "/1.jpg"),
        (samples.REDDIT_POST, "https://www.reddit.com/r/news/comments/c3/ferry/", "?a=1&s=2"),
        (samples.JSON_FEED, "https://paper.example/ferry", "https://paper.example/1.jpg"),
        (samples.NEWS_API, "https://paper.example/ferry", "/1.jpg"),
    ],
)
def test_each_platform_gives_the_same_item_in_a_message_and_in_a_file(read, message, url, picture):
    [item] = parse(message)
    assert (item.text, item.url) == ("Ferry fees rise", url)
    assert item.published == datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
    assert item.image.endswith(picture)
    assert read(json.dumps(message)).items == read(json.dumps([message], indent=1)).items == [item]


@pytest.mark.parametrize(
    ("post", "deletion"),
    [
        (samples.BLUESKY_POST, samples.BLUESKY_DELETE),
        (samples.MASTODON_UPDATE, samples.MASTODON_DELETE),
        (samples.X_POST, samples.X_DELETE),
        (samples.REDDIT_POST, samples.REDDIT_DELETE),
    ],
)
def test_a_deletion_is_keyed_like_its_post(read, post, deletion):
    assert parse(deletion) == [Deletion(parse(post)[0].id)]
    assert read(json.dumps(deletion), method="events").items == parse(deletion)


@pytest.mark.parametrize(
    "event",
    [
        samples.BLUESKY_LIKE,
        {"did": "did:plc:abc", "kind": "account", "account": {"active": True}},
        {"stream": ["user"], "event": "notification", "payload": "{}"},
        {"errors": [{"title": "operational-disconnect"}]},
        {"meta": {"result_count": 0}},
        {"data": {"user_protect": {"user": {"id": "7"}, "event_at": "2026-03-01"}}},
        {"kind": "more", "data": {"children": ["c4"]}},
    ],
)
def test_events_that_are_not_posts_are_counted_and_passed_over(read, event):
    assert parse(event) == []
    result = read(json.dumps(event))
    assert (result.items, result.rejected, result.passed_over) == ([], [], 1)


def test_mastodons_stream_is_read_as_curl_saves_it(read):
    status = json.dumps(samples.MASTODON_STATUS)
    saved = f":)\nevent: update\ndata: {status}\n\n:thump\nevent: delete\ndata: 101\n"
    assert read(saved, method="events").items == [*parse(samples.MASTODON_STATUS), Deletion("101")]


def test_a_repost_is_judged_on_the_whole_original_under_its_own_id():
    repost = {"id": "9", "text": "RT: Fe…", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    [item] = parse({"data": [repost], "includes": {"tweets": [{"id": "1", "text": "A &amp; B"}]}})
    assert (item.id, item.text) == ("9", "A & B")
    [item] = parse({"id": "9", "content": "", "account": {}, "reblog": samples.MASTODON_STATUS})
    assert (item.id, item.text) == ("9", "Ferry fees rise")


def test_a_post_that_is_only_a_link_is_judged_on_its_card():
    card = {"title": "Mayor resigns", "description": "After a week."}
    shared = {**samples.MASTODON_STATUS, "card": card}
    assert parse(shared)[0].body == "Mayor resigns\nAfter a week."
    assert parse({**shared, "content": "https://paper.example/1"})[0].text == "Mayor resigns"


def test_reddit_comments_are_read_with_their_replies():
    reply = {"kind": "t1", "data": {"id": "b", "body": "No", "replies": ""}}
    replies = {"kind": "Listing", "data": {"children": [reply]}}
    comment = {"kind": "t1", "data": {"id": "a", "body": "Is it so?", "replies": replies}}
    assert [(item.id, item.text) for item in parse(comment)] == [
        ("t1_a", "Is it so?"),
        ("t1_b", "No"),
    ]


def test_top_headlines_lose_their_outlets_and_removed_articles():
    titles = ["Fees - and fares - The Wag", "[Removed]", "Ferry late - Port News"]
    articles = [{**samples.NEWS_API["articles"][0], "title": title} for title in titles]
    items = parse({"articles": articles})
    assert [item.text for item in items] == ["Fees - and fares", "Ferry late"]
    assert items[0].body == "From May…"


def test_an_item_with_a_platforms_field_names_is_still_an_item():
    extra = {"data": {"id": 1}, "event": "update", "status": "ok", "account": "a", "author_id": 1}
    assert parse({"text": "Fees", "meta": {"a": 1}, **extra}) == [Item(text="Fees", meta={"a": 1})]


def test_a_message_never_makes_the_worker_read_a_file(tmp_path):
    (tmp_path / "1.png").write_bytes(b"\x89PNG")
    [item] = parse({"text": "Fees", "image": str(tmp_path / "1.png")})
    assert item.image is None
    assert "data: URI" in item.image_skipped


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (None, "empty"),
        (b"null", "expected a JSON object"),
        (b"\xff\x00\xfe", "not valid JSON"),
        (b"[" * 100_000, "recursion limit"),
        (b" " * 8_000_001, "the limit is 8,000,000"),
        (b'{"id": "a"}', "needs a text or an image"),
        (b'{"text": {"a": 1}}', "text: "),
        (b'{"text": "a", "published": "01/02/2026"}', "day first or month first"),
        (b'{"text": "a", "meta": ' + b'{"a": ' * 99 + b"1" + b"}" * 100, "nested"),
    ],
    ids=range(9),
)
def test_an_unusable_message_is_refused_with_its_cause(raw, cause):
    with pytest.raises(InputError, match=cause):
        parse_message(raw)
