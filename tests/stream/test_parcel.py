import json
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from newsieve.schemas import Item, Label
from newsieve.schemas.dead_letter import DeadLetter
from newsieve.stream.judge import Answer
from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.messages import DELETED
from newsieve.stream.parcel import Parcel, read_records

ROOM = 60

names = st.sampled_from(["id", "text", "meta", "published", "image", "kind", "delete", "data"])
text = st.text(st.characters(), max_size=20)
documents = st.recursive(
    st.none() | st.integers() | st.floats() | text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=4),
)
items = st.fixed_dictionaries({"text": text}, optional={"id": text, "meta": documents})
values = st.none() | st.binary(max_size=99) | (documents | items).map(json.dumps).map(str.encode)
keys = st.none() | st.binary(max_size=99) | st.just(b"k" * 99)


@given(keys, values, st.sampled_from([(), (DELETED,)]))
def test_every_message_is_accounted_for_in_messages_that_fit(key, value, headers):
    record = SimpleNamespace(
        topic="news", partition=2, offset=7, timestamp=0, key=key, value=value, headers=headers
    )
    contents = read_records([record])
    answer = Answer(Label.UNFLAGGED, Message(b"id", b"{}"), None)
    parcel = Parcel(dict.fromkeys(KafkaTopic, ROOM))
    parcel.pack(contents, [answer for _, content in contents if isinstance(content, Item)])

    assert len(parcel.labels) + len(parcel.faults) + parcel.deletions + parcel.passed_over >= 1
    assert all(it.size <= ROOM for messages in parcel.messages.values() for it in messages)
    for message in parcel.messages[KafkaTopic.DEAD_LETTERS]:
        letter = DeadLetter.from_headers(message.headers)
        assert (letter.origin, letter.original_bytes) == ("news:2:7", Message(key, value).size)
        assert (value or b"").startswith(message.value or b"")
        assert message[:2] == (key, value) or letter.original_bytes > ROOM
