"""Which column of a row holds which field of an item."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from newsieve.feeds.settings import Labels
from newsieve.schemas.errors import InputError

_HEADLINES = ("headline", "title", "statement", "claim", "heading", "başlik", "baslik")
_POSTS = (
    *("text", "full_text", "tweet", "tweet_text", "post", "post_text", "message", "sentence"),
    *("headline_text", "headlines", "news_title", "article_title", "clean_title", "caption"),
)
_BODIES = (
    *("body", "content", "article", "article_text", "body_text", "selftext", "description"),
    *("short_description", "summary", "abstract"),
)
YES_NO_LABELS = ("is_sarcastic", "is_satire", "is_fake", "sarcastic", "satire", "fake", "tampered")
# For each field, the first of these names that a row has is taken.
_USUAL_NAMES = {
    "id": ("id", "guid", "uuid", "item_id", "post_id", "tweet_id", "article_id"),
    "url": ("url", "link", "article_link", "article_url", "news_url", "web_url", "permalink"),
    "source": ("source", "outlet", "publisher", "publication", "domain", "site", "source_name"),
    "category": ("category", "section", "subject", "topic"),
    "published": (
        *("published", "published_at", "publish_date", "published_date", "date_published"),
        *("publication_date", "pub_date", "pubdate", "created_at", "created_utc", "datetime"),
        *("date_time", "date", "timestamp", "created"),
    ),
    "language": ("language", "lang"),
    "image": ("image", "image_url", "image_path", "url_to_image", "picture", "photo", "thumbnail"),
    "image_skipped": ("image_skipped",),
    "meta": ("meta",),
}
_LABEL_NAMES = {
    "label": ("label", "class", "target", *YES_NO_LABELS, "verdict", "rating"),
    "group": ("group",),
}
TEXT_NAMES = frozenset(_HEADLINES + _POSTS + _BODIES)
KNOWN_NAMES = TEXT_NAMES.union(*_USUAL_NAMES.values(), *_LABEL_NAMES.values())


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """One spelling for "Published At", "publishedAt" and "published-at"."""
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading))
    folded = words.replace("İ", "i").replace("ı", "i").casefold()
    return re.sub(r"[\W_]+", "_", folded).strip("_")


@lru_cache(maxsize=256)
def find_columns(
    headings: tuple[str, ...], text_column: str | None, label_column: str | None, labels: Labels
) -> dict[str, str]:
    """The heading of each field that these columns hold."""
    # Reversed, so that the first of two columns with one name wins.
    named = {column_name(heading): heading for heading in reversed(headings)}
    columns = {}
    labelled = labels != "ignored"
    if labelled and label_column is not None:
        columns["label"] = _take_chosen(named, label_column, headings)
    if text_column is not None:
        columns["text"] = _take_chosen(named, text_column, headings)
    elif text := _usual_text(named):
        columns["text"] = named.pop(text)
    # Beside a headline, a column called "text" holds the article.
    usual = {
        "body": ("body", "text", *_BODIES),
        **_USUAL_NAMES,
        **(_LABEL_NAMES if labelled else {}),
    }
    for field, names in usual.items():
        if name := next((name for name in names if name in named), None):
            columns.setdefault(field, named[name])
    if not columns.keys() & {"text", "image", "image_skipped"}:
        raise InputError(
            f"no column holds the text ({_found(headings)}). Name one with --text-column."
        )
    if labels == "required" and "label" not in columns:
        raise InputError(
            f"no column holds the label ({_found(headings)}). Name one with --label-column."
        )
    return columns


def _usual_text(named: dict[str, str]) -> str | None:
    if "text" in named and "body" in named:
        return "text"
    headlines = [name for name in _HEADLINES if name in named]
    if len(headlines) > 1:
        raise InputError(
            f"{' or '.join(headlines)} could hold the text. Name one with --text-column."
        )
    return next((name for name in (*headlines, *_POSTS, *_BODIES) if name in named), None)


def _take_chosen(named: dict[str, str], choice: str, headings: Sequence[str]) -> str:
    if column_name(choice) not in named:
        raise InputError(f"no column is called {choice!r} ({_found(headings)}).")
    return named.pop(column_name(choice))


def _found(headings: Sequence[str]) -> str:
    return "found: " + (", ".join(heading[:30] for heading in headings[:20]) or "none")
