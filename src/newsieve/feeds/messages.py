"""One Kafka message into items and deletions."""

from newsieve.feeds.dates import parse_date
from newsieve.feeds.events import Deletion, as_event, validated
from newsieve.feeds.json_values import check_meta, parse_json
from newsieve.feeds.picture_files import without_picture
from newsieve.feeds.platforms import unpack
from newsieve.feeds.row_items import is_link
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import MESSAGE_BYTES


def parse_message(raw: bytes | None) -> list[Item | Deletion]:
    """Read an Item, or a social network's raw event. A like or a follow gives an empty list."""
    if not raw:
        raise InputError("the message is empty")
    if len(raw) > MESSAGE_BYTES:
        raise InputError(f"the message has {len(raw):,} bytes; the limit is {MESSAGE_BYTES:,}")
    message = parse_json(raw.removeprefix(b"\xef\xbb\xbf"))
    if not isinstance(message, dict):
        raise InputError('expected a JSON object, such as {"text": "a headline"}')
    if (happenings := unpack(message)) is not None:
        return [event for happening in happenings if (event := as_event(happening))]
    if "published" in message:
        # pydantic alone would take 20260301 for a count of seconds, in August 1970.
        message["published"] = parse_date(message["published"])
    item = validated(Item, message)
    if item.meta:
        check_meta(item.meta)
    if item.image and not is_link(item.image):
        item = without_picture(item, "a message's image must be a data: URI or an http(s) URL")
    return [item]
