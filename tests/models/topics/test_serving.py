import numpy as np

from newsieve.models.bundle import Bundle
from newsieve.models.served import run_joined
from newsieve.models.topics.serving import BUNDLED, load, number_of, request
from newsieve.models.topics.snapshot import encode
from support.planted_topics import documents, planted_snapshot, texts_of, themes


def test_joined_requests_are_each_answered_from_their_own_snapshot_or_not_at_all():
    first, second, unsent = (encode(planted_snapshot(first)) for first in (0, 1, 2))
    texts = documents([*texts_of(themes(4), 9), "health care insurance"])
    requests = [
        request(texts, number_of(first), first),
        request(texts, BUNDLED),
        request(texts, number_of(second), second),
        request(texts, number_of(unsent), first),
    ]

    answers = run_joined(load(Bundle.open()), requests)

    assert [answer["held"].all() for answer in answers] == [True, True, True, False]
    for asked, answer in zip(requests, answers, strict=True):
        np.testing.assert_equal(dict(answer), dict(load(Bundle.open())(asked)))
