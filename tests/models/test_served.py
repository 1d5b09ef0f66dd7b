import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.models import served
from newsieve.models.bundle import Bundle
from newsieve.models.served import ServedNetwork, run_joined

POISON = -1


class Summing:
    """Adds up each item's values, and raises on a poisoned one."""

    broken = False

    def __call__(self, inputs):
        if self.broken or POISON in inputs["values"]:
            raise ValueError("cannot")
        pieces = np.split(inputs["values"], np.cumsum(inputs["lengths"]))[:-1]
        return {"sums": np.array([piece.sum() for piece in pieces])}

    def sample(self):
        return request([[1, 2], [3]])


def request(items):
    return {
        "values": np.array([value for item in items for value in item], np.int32),
        "lengths": np.array([len(item) for item in items], np.int32),
    }


@pytest.fixture
def network(monkeypatch):
    summing = Summing()
    monkeypatch.setattr(served, "load_network", lambda *_: summing)
    return summing


@given(st.lists(st.lists(st.lists(st.integers(0, 99))), min_size=1, max_size=6))
def test_joined_requests_each_get_their_own_rows(requests):
    answers = run_joined(Summing(), [request(items) for items in requests])
    assert [answer["sums"].tolist() for answer in answers] == [
        [sum(item) for item in items] for items in requests
    ]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_poisoned_request_fails_alone(network, device):
    requests = [request([[value]]) for value in (1, 2, POISON, 4, 5)]
    outcomes = ServedNetwork("bert", Bundle.open(), device, cores=2).answer(requests)
    assert isinstance(outcomes.pop(2), ValueError)
    assert [outcome["sums"].tolist() for outcome in outcomes] == [[1], [2], [4], [5]]


def test_a_broken_network_is_not_blamed_on_the_request(network):
    serving = ServedNetwork("bert", Bundle.open(), "cpu", cores=2)
    network.broken = True
    with pytest.raises(ValueError, match="cannot"):
        serving.answer([request([[1]])])


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["bert", "topics"])
def test_a_gpu_gives_the_answer_known_from_the_cpu(name):
    serving = ServedNetwork(name, Bundle.open(), "cuda", cores=1)
    known = serving.known_answer
    assert all(map(known.matches, serving.answer([known.inputs, known.inputs])))
