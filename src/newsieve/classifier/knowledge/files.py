"""Files of fact checks, known pictures and outlets, read into entries."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from newsieve.features.fingerprint import pdq_of
from newsieve.feeds import ratings
from newsieve.feeds.dates import parse_date
from newsieve.feeds.fact_checks import Fields, claim_reviews
from newsieve.feeds.picture_files import embed_picture
from newsieve.feeds.reader import Reader
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError, describe
from newsieve.schemas.knowledge import (
    Entry,
    FactCheck,
    Finding,
    KnownPicture,
    Outlet,
    Rated,
    is_web_link,
    parse_entry,
)

log = logging.getLogger(__name__)

_PICTURE_SUFFIXES = {".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_STANDING = re.compile(r"(?P<satire>satir|parody)|(?P<trusted>trusted)", re.IGNORECASE)
# A line of a plain list comes as a text, whether it is a claim or a site.
_SITE = re.compile(r"[!-~]+\.[!-~]+")
_CLAIM = ("claim", "claimreviewed", "claim_reviewed", "statement", "text", "headline", "title")
_RATING = ("rating", "verdict", "ruling", "label")
_LINK = ("url", "link", "review_url", "fact_check_url")
_HOST = ("host", "domain", "outlet", "site")


def read_knowledge(
    reader: Reader, paths: Iterable[str | Path], defaults: Fields | None = None
) -> Iterator[Entry]:
    """`defaults` gives a `rating`, `url` or `standing` to rows that have none."""
    for path in map(Path, paths):
        weak = {"linkless": 0, "contradictory": 0}
        for entry in _file_entries(reader, path, defaults or {}):
            if isinstance(entry, Rated):
                weak["linkless"] += entry.finding is Finding.FALSE and not entry.url
                weak["contradictory"] += entry.finding is Finding.CONTRADICTORY
            yield entry
        if count := weak["linkless"]:
            log.warning("%s: %d rated false with no link; repeats will be suspect", path, count)
        if count := weak["contradictory"]:
            log.warning("%s: %d whose rating contradicts itself; kept as evidence", path, count)


def _file_entries(reader: Reader, path: Path, defaults: Fields) -> Iterator[Entry]:
    if path.suffix.lower() in _PICTURE_SUFFIXES:
        try:
            yield _entry({**defaults, "image": path.name}, path)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        return
    for row in reader.rows([path]):
        for fields in list(claim_reviews(row.fields)) or [row.fields]:
            given = {name.lower(): cell for name, cell in fields.items() if cell not in (None, "")}
            if list(given) == ["text"] and str(given["text"]).startswith("#"):
                continue
            try:
                yield _entry({**defaults, **given}, path)
            except InputError as error:
                reader.reject(row.place, str(error))


def _entry(fields: Fields, path: Path) -> Entry:
    if "schema_version" in fields:
        return parse_entry(json.dumps(fields))
    claim, image = _pick(fields, _CLAIM), str(fields.get("image", ""))
    try:
        # A link to a picture beside a claim only illustrates it.
        if "pdq" in fields or (image and not (claim and is_web_link(image))):
            pdq = fields.get("pdq") or _hash_picture(image, path.parent)
            return KnownPicture(pdq=pdq, caption=claim or "", **_rated(fields))
        if claim and not _SITE.fullmatch(str(claim)):
            return FactCheck(claim=claim, **_rated(fields))
        if host := _pick(fields, _HOST) or claim:
            return Outlet.model_validate({"host": host, "standing": _standing(fields, path)})
    except ValidationError as error:
        raise InputError(describe(error)) from error
    raise InputError(f"no claim, image or host (found: {', '.join(fields)[:200]})")


def _rated(fields: Fields) -> dict[str, Any]:
    rating = _pick(fields, _RATING)
    if rating is None:
        raise InputError("no rating. Add a rating column, or give --rating to `knowledge add`.")
    label = ratings.read_words(str(fields.get("label", "")))
    link = _pick(fields, _LINK)
    return {
        "id": fields.get("id"),
        "rating": str(rating),
        "finding": fields.get("finding") or ratings.find(str(rating), label),
        "url": link.strip().replace(" ", "%20") if isinstance(link, str) else link,
        "checker": _pick(fields, ("checker", "publisher")),
        "published": _date(_pick(fields, ("published", "date"))),
    }


def _date(value: object) -> date | None:
    # No verdict depends on the date, so a fact check is worth having without it.
    with suppress(InputError):
        if moment := parse_date(value):
            return moment.date()
    return None


def _standing(fields: Fields, path: Path) -> str | None:
    """From the row, or else from the start of the file's name, as in satire-sites.txt."""
    match = _STANDING.match(str(_pick(fields, ("label", "type", "standing", "kind")) or path.name))
    if not match:
        raise InputError(
            "is this outlet satire or trusted? Add a standing column, start the file's name "
            "with that word, or give --outlets to `knowledge add`."
        )
    return match.lastgroup


def _hash_picture(image: str, folder: Path) -> str:
    item = embed_picture(Item(image=image), folder)
    if not item.image:
        raise InputError(item.image_skipped)
    return pdq_of(item.image)


def _pick(fields: Fields, names: Iterable[str]) -> Any:
    return next((fields[name] for name in names if name in fields), None)
