from hypothesis import given
from hypothesis import strategies as st

from newsieve.review.queue import ReviewQueue
from support.known_things import CLAIM
from support.picture_samples import jpeg_uri, scene
from support.review_client import flagged

REVIEWED = [{"kind": "review", "summary": "cleared"}]


def queue_of(*messages, **limits):
    queue = ReviewQueue(**limits)
    for message in messages:
        queue.put(message.value)
    return queue


def sizes(queue, decided=False):
    return [(member.id, size) for member, size in queue.listing(decided, 100).rows]


def test_near_duplicates_are_grouped_and_the_most_repeated_come_first():
    queue = queue_of(
        flagged("tagged", f"{CLAIM[:-1]} #outrage"),
        flagged("a"),
        flagged("b", f"WOW! {CLAIM.upper()} #parks"),
        flagged("denial", f"No, {CLAIM}"),
        flagged("other", CLAIM.replace("40", "4")),
    )
    assert sizes(queue) == [("a", 3), ("other", 1), ("denial", 1)]


def test_a_redelivery_is_not_a_repeat():
    assert sizes(queue_of(flagged("a"), flagged("a"))) == [("a", 1)]


def test_one_text_under_different_pictures_is_not_one_group():
    pictures = [jpeg_uri(scene(1)), jpeg_uri(scene(1), quality=50), jpeg_uri(scene(2)), None]
    queue = queue_of(*(flagged(str(at), image=image) for at, image in enumerate(pictures)))
    assert sizes(queue) == [("0", 2), ("3", 1), ("2", 1)]


def test_a_sampled_item_waits_for_a_spot_check_and_a_decided_one_does_not():
    queue = queue_of(
        flagged("sampled", label="unflagged", sampled=True),
        flagged("done", "Trams run on cheese"),
        flagged("done", "Trams run on cheese", label="unflagged", evidence=REVIEWED),
    )
    assert (sizes(queue), sizes(queue, decided=True)) == ([("sampled", 1)], [("done", 1)])
    assert queue.member("sampled").label == "spot check"


def test_an_unreadable_message_costs_nothing_else(caplog):
    queue = queue_of(flagged("a"))
    queue.put(b"{")
    assert sizes(queue) == [("a", 1)]
    assert "Passed over" in caplog.text


@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.sampled_from([CLAIM, "Trams fly", "Hi"]))))
def test_the_queue_holds_just_its_newest_items(arrivals):
    queue = queue_of(*(flagged(*arrival) for arrival in arrivals), most_items=3)
    newest = list(dict.fromkeys(item_id for item_id, _ in reversed(arrivals)))[:3]
    held = [member.id for first, _ in sizes(queue) for member in queue.alike(first)]
    assert sorted(held) == sorted(newest)
