"""Items, verdicts and deletions as Kafka messages, each keyed by the item's id."""

from newsieve.schemas import Flagged, Item, Verdict
from newsieve.schemas.errors import InputError
from newsieve.schemas.limits import MESSAGE_BYTES
from newsieve.stream.kafka.publisher import Message

# Without this header an empty input is more likely a producer's mistake than a deletion.
DELETED = ("deleted", b"true")
SAMPLED = ("sampled", b"true")

# model_dump_json() would decode the bytes only for us to encode them again.
_item_json = Item.__pydantic_serializer__.to_json
_verdict_json = Verdict.__pydantic_serializer__.to_json
_flagged_json = Flagged.__pydantic_serializer__.to_json


def item_message(item: Item) -> Message:
    value = _item_json(item, exclude_none=True)
    if len(value) > MESSAGE_BYTES:
        raise InputError(f"the message has {len(value):,} bytes; the limit is {MESSAGE_BYTES:,}")
    return Message(item.id.encode(), value)


def deletion_message(item_id: str) -> Message:
    return Message(item_id.encode(), None, (DELETED,))


def verdict_message(verdict: Verdict) -> Message:
    return Message(verdict.id.encode(), _verdict_json(verdict))


def flagged_message(verdict: Verdict, item: Item, sampled: bool = False) -> Message:
    flagged = Flagged.model_construct(**{**vars(verdict), "item": item, "sampled": sampled})
    return Message(verdict.id.encode(), _flagged_json(flagged), (SAMPLED,) if sampled else ())
