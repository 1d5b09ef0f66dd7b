"""Fact checks as ClaimReview JSON-LD, as replies of Google's Fact Check API, and as plain rows."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from newsieve.feeds import ratings
from newsieve.feeds.markup import html_to_text
from newsieve.schemas.knowledge import Finding

Fields = Mapping[str, Any]


def claim_reviews(document: object) -> Iterator[Fields]:
    """Every review, however deep in a @graph, a data feed or an API reply, as a plain row."""
    if isinstance(document, list):
        for element in document:
            yield from claim_reviews(element)
    elif isinstance(document, dict):
        if "claimReviewed" in document or document.get("@type") == "ClaimReview":
            yield _from_json_ld(document)
        elif "claimReview" in document:
            for review in _objects(document["claimReview"]):
                yield _from_google(document, review)
        else:
            yield from claim_reviews(list(document.values()))


def _from_json_ld(review: Fields) -> Fields:
    rating = _first(review.get("reviewRating"))
    words = str(rating.get("alternateName") or rating.get("name") or "")
    author, claim = review.get("author"), review.get("claimReviewed")
    return {
        "claim": html_to_text(claim) if isinstance(claim, str) else None,
        "rating": words or _scale(rating),
        "finding": ratings.find(words, _number(rating, has_words=bool(words))),
        "url": review.get("url"),
        "checker": author if isinstance(author, str) else _first(author).get("name"),
        "published": review.get("datePublished"),
    }


def _from_google(claim: Fields, review: Fields) -> Fields:
    publisher = _first(review.get("publisher"))
    return {
        "claim": claim.get("text"),
        "rating": review.get("textualRating"),
        "url": review.get("url"),
        "checker": publisher.get("name") or publisher.get("site"),
        "published": review.get("reviewDate"),
    }


def _number(rating: Fields, has_words: bool) -> Finding | None:
    # Beside words, a number with no scale is often a code for them. Alone, it is out of five.
    if "bestRating" in rating or not has_words:
        with suppress(KeyError, TypeError, ValueError):
            return ratings.read_number(
                float(rating["ratingValue"]),
                worst=float(rating.get("worstRating", 1)),
                best=float(rating.get("bestRating", 5)),
            )
    return None


def _scale(rating: Fields) -> str | None:
    value = rating.get("ratingValue")
    return None if value is None else f"{value} of {rating.get('bestRating', 5)}"


def _objects(value: object) -> list[Fields]:
    """JSON-LD allows a list wherever it allows one value."""
    return [it for it in (value if isinstance(value, list) else [value]) if isinstance(it, dict)]


def _first(value: object) -> Fields:
    return next(iter(_objects(value)), {})
