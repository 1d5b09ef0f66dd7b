from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.feeds.reader import Reader
from newsieve.schemas.errors import InputError, SettingsError
from newsieve.stream import replay
from newsieve.stream.history import Dated, History
from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.messages import deletion_message
from newsieve.stream.settings import ReplaySettings
from support.kafka import send
from support.labelled_text import write_rows

MARCH = ReplaySettings(
    since=datetime(2026, 3, 1, tzinfo=UTC), until=datetime(2026, 4, 1, tzinfo=UTC)
)
ROWS = [
    {"id": "before", "text": "a", "published": "2026-02-28T23:59:59Z"},
    {"id": "first", "text": "b", "published": "2026-03-01T00:00:00Z"},
    {"id": "last", "text": "c", "published": "2026-04-01T01:00:00+02:00"},
    {"id": "after", "text": "d", "published": "2026-04-01T00:00:00Z"},
]


async def departures(batches, settings):
    """Each message, with the second at which it leaves by a clock that only sleeping moves."""
    now = [1000.0]

    async def sleep(seconds):
        now[0] += max(0.0, seconds)

    async def history():
        for batch in batches:
            yield batch

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replay, "monotonic", lambda: now[0])
        patch.setattr(replay, "sleep", sleep)
        paced = replay.paced(history(), settings)
        return [(message, now[0] - 1000) async for messages in paced for message in messages]


def dated(second, name):
    return Dated(second, Message(name.encode(), b"{}"))


async def keys_of(batches):
    return [dated.message.key.decode() async for batch in batches for dated in batch]


async def test_a_rate_holds_across_batches():
    batches = [[dated(None, "a")] * 3, [], [dated(None, "b")] * 2]
    left = await departures(batches, ReplaySettings(rate=4))
    assert [second for _, second in left] == [0, 0.25, 0.5, 0.75, 1]


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=30))
async def test_a_speed_keeps_the_original_gaps_however_the_file_is_ordered(seconds):
    batch = [dated(second, str(second)) for second in seconds]
    left = await departures([batch], ReplaySettings(speed=8))
    expected = [(second, (second - min(seconds)) / 8) for second in sorted(seconds)]
    assert [(int(message.key), second) for message, second in left] == expected


async def test_at_a_speed_a_deletion_stays_behind_its_post():
    batch = [dated(50, "post"), dated(10, "older"), Dated(None, deletion_message("post"))]
    left = await departures([batch], ReplaySettings(speed=1))
    assert [message for message, _ in left] == [batch[n].message for n in (1, 0, 2)]


async def test_a_speed_without_dates_is_refused():
    with pytest.raises(InputError, match="--rate"):
        await departures([[dated(None, "a")]], ReplaySettings(speed=2))


@pytest.mark.parametrize(
    "asked", [{"rate": 1, "speed": 1}, {"since": MARCH.until, "until": MARCH.since}]
)
def test_settings_that_contradict_each_other_are_refused(asked):
    with pytest.raises(SettingsError):
        ReplaySettings(**asked)


async def test_a_period_has_its_start_and_not_its_end(tmp_path):
    history = History(MARCH, Reader())
    files = [write_rows(tmp_path / "a.jsonl", [*ROWS, {"id": "undated", "text": "e"}])]
    assert await keys_of(history.of_files(files)) == ["first", "last"]
    assert (history.outside_period, history.undated) == (2, 1)


async def test_a_row_past_the_message_limit_is_named_and_the_rest_go_on(tmp_path):
    rows = [
        {"id": "huge", "text": "a", "meta": {"notes": "a" * 8_000_000}},
        {"id": "photo", "text": "b", "image": "data:image/png;base64," + "A" * 8_000_000},
        {"id": "fine", "text": "c"},
    ]
    rejections = []
    history = History(ReplaySettings(), Reader(on_rejected=rejections.append))
    keys = await keys_of(history.of_files([write_rows(tmp_path / "a.jsonl", rows)]))
    assert keys == ["photo", "fine"]
    assert [rejection.place.line for rejection in rejections] == [1, 2]
    assert "without its picture" in rejections[1].reason


async def test_a_topic_s_history_is_replayed_up_to_its_end(kafka):
    await send(kafka, KafkaTopic.NEWS, [*ROWS, b"not JSON", deletion_message("gone")])
    rejections = []
    history = History(MARCH, Reader(on_rejected=rejections.append))
    keys = await keys_of(history.of_topics(kafka, [kafka.topic(KafkaTopic.NEWS)]))
    assert sorted(keys) == ["first", "gone", "last"]
    assert len(rejections) == 1
