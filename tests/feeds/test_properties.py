"""Round trips, and fuzzing: whatever the bytes, the outcome is items or a named rejection."""

import csv
import gzip
import io
import json
from contextlib import suppress
from datetime import UTC

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newsieve.feeds import json_rows
from newsieve.feeds.dates import parse_date
from newsieve.feeds.messages import parse_message
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError
from support.feed_samples import EVERY_JSON_SAMPLE, rss

thorough = settings(
    max_examples=3 * settings().max_examples, suppress_health_check=list(HealthCheck)
)
HEADLINES = st.lists(
    st.text("abcŞé漢 ,;|\t\n\"'[]{}\\\u2028", min_size=1).map(lambda text: f"A{text}z"), min_size=1
)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("http://[x"),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)
ITEM = {"id": "a", "text": "b", "body": "c", "published": "2026-03-01", "image": "d", "meta": {}}
SEEDS = [
    *(json.dumps(sample).encode() for sample in EVERY_JSON_SAMPLE[:3]),
    json.dumps([ITEM, ITEM], indent=1).encode(),
    b'Export\nid;title;date;image\n1;"a;\nb";31/01/2026 9:30 PM;1.png\n2;c;1 Feb 2026;\n',
    rss(
        "<title>a &amp; b</title><link>/c</link><pubDate>1 Feb 2026 9:30 EST</pubDate>"
        '<description>&lt;img src="d"&gt;</description><media:thumbnail url="e" width="9"/>'
    ).encode(),
    gzip.compress(b"a\nb\n", mtime=0),
]
PIECES = st.binary(max_size=4) | st.sampled_from(
    [
        *(bytes([code]) for code in b'",;\n\r[]{}<>&\0'),
        b"&#xD800;",
        b"\\ud800",
        b"\xff\xfe",
        b"1e999",
    ]
)


def assert_can_be_sent(events):
    for event in events:
        if isinstance(event, Item):
            assert len(parse_message(event.model_dump_json().encode())) == 1


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@thorough
@given(HEADLINES, st.sampled_from(",;\t|"), st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
def test_any_headlines_survive_a_table(read, headlines, separator, quoting):
    file = io.StringIO()
    rows = [("id", "title"), *enumerate(headlines)]
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    assert read(file.getvalue(), "a.csv").texts == headlines


@thorough
@given(HEADLINES, st.sampled_from([None, 0, 2]), st.booleans(), st.integers(1, 40))
def test_any_headlines_survive_json_wherever_a_read_ends(read, headlines, indent, escaped, chunk):
    rows = [{"text": headline, "score": -1.5e-3, "seen": False} for headline in headlines]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_rows, "_CHUNK_CHARACTERS", chunk)
        assert read(json.dumps(rows, indent=indent, ensure_ascii=escaped)).texts == headlines
    assert read("\n".join(json.dumps(row, ensure_ascii=escaped) for row in rows)).texts == headlines


@thorough
@given(
    st.sampled_from(SEEDS),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), PIECES), max_size=6),
)
def test_a_damaged_file_or_message_never_crashes_the_reader(read, data, edits):
    for share, removed, piece in edits:
        at = int(share * len(data))
        data = data[:at] + piece + data[at + removed :]
    assert_can_be_sent(read(data, pictures=True).items)
    with suppress(InputError):
        assert_can_be_sent(parse_message(data))


@thorough
@given(st.sampled_from([*EVERY_JSON_SAMPLE, ITEM, ITEM]), st.data())
def test_a_value_of_any_type_in_any_field_never_crashes_the_reader(read, sample, data):
    message = json.loads(json.dumps(sample))
    holder, key = data.draw(st.sampled_from(list(slots(message))))
    holder[key] = data.draw(JSON_VALUES)
    assert_can_be_sent(read(json.dumps(message), pictures=True).items)
    with suppress(InputError):
        assert_can_be_sent(parse_message(json.dumps(message).encode()))


@thorough
@given(
    st.lists(
        st.sampled_from([*"0129/-.:+, TZ", "Mar", "2026", "31", "pm", "GMT", "9" * 20, "٣", "inf"])
    ).map("".join)
)
def test_any_date_like_text_is_read_in_utc_or_refused(text):
    with suppress(InputError):
        moment = parse_date(text)
        assert moment is None or moment.tzinfo is UTC
