import json

import pytest

from newsieve.schemas import Flagged, Item, Label
from newsieve.schemas.dead_letter import Fault
from newsieve.schemas.errors import BundleError, UnavailableError
from newsieve.stream.judge import Answer, Failure, Judge, is_sampled
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.metrics import WorkerMetrics

NEWS = "Council approves the budget for two new libraries"
SATIRE = {"text": "Area man wins argument with himself", "url": "https://www.theonion.com/a"}


def judge_of(classifier, room=10**6):
    return Judge(classifier, dict.fromkeys(KafkaTopic, room), WorkerMetrics("test"))


def fail_on(classifier, is_poison, error):
    classify_timed = classifier.classify_timed

    def failing(items):
        if any(map(is_poison, items)):
            raise error
        return classify_timed(items)

    classifier.classify_timed = failing


def test_an_item_that_makes_a_model_raise_costs_only_itself(fresh_classifier):
    fail_on(fresh_classifier, lambda item: item.id in ("3", "11"), RuntimeError("bad shape"))
    outcomes = judge_of(fresh_classifier).answer([Item(id=str(n), text=NEWS) for n in range(12)])
    assert outcomes[3] == outcomes[11] == Failure(Fault.MODEL_ERROR, "RuntimeError: bad shape")
    answered = [int(it.verdict.key) for it in outcomes if isinstance(it, Answer)]
    assert answered == [0, 1, 2, 4, 5, 6, 7, 8, 9, 10]


@pytest.mark.parametrize("error", [UnavailableError("down"), BundleError("cut"), MemoryError()])
def test_broken_models_are_not_blamed_on_the_items(fresh_classifier, error):
    fail_on(fresh_classifier, lambda item: True, error)
    with pytest.raises(type(error)):
        judge_of(fresh_classifier).answer([Item(text=NEWS)] * 4)


def test_one_id_in_a_hundred_is_sampled():
    assert 900 < sum(is_sampled(b"post-%d" % n) for n in range(100_000)) < 1100


def test_a_sampled_item_is_marked_and_keeps_its_label(fresh_classifier):
    answers = judge_of(fresh_classifier).answer([Item(id=str(n), text=NEWS) for n in range(400)])
    queued = [answer.flagged for answer in answers if answer.flagged]
    assert [it.key for it in queued] == [b"%d" % n for n in range(400) if is_sampled(b"%d" % n)]
    flagged = Flagged.model_validate_json(queued[0].value)
    assert (flagged.sampled, flagged.label) == (True, Label.UNFLAGGED)
    assert dict(queued[0].headers) == {"sampled": b"true"}


def test_a_flag_carries_its_whole_item(fresh_classifier):
    item = Item(**SATIRE, body="He conceded nothing.", meta={"desk": 4})
    (answer,) = judge_of(fresh_classifier).answer([item])
    flagged = Flagged.model_validate_json(answer.flagged.value)
    assert (flagged.label, flagged.item, flagged.sampled) == (Label.SATIRE, item, False)


def test_a_flag_that_is_too_large_goes_without_its_picture(fresh_classifier):
    item = Item(**SATIRE, image="data:image/png;base64," + "A" * 20_000)
    (answer,) = judge_of(fresh_classifier, room=10_000).answer([item])
    kept = json.loads(answer.flagged.value)["item"]
    assert (kept["text"], kept["image"]) == (item.text, None)
    assert "too large" in kept["image_skipped"]


def test_a_verdict_that_its_topic_cannot_take_is_a_failure(fresh_classifier):
    item = Item(text=NEWS, meta={"notes": "x" * 20_000})
    (outcome,) = judge_of(fresh_classifier, room=10_000).answer([item])
    assert outcome.fault is Fault.TOO_LARGE
