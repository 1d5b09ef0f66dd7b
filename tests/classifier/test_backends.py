"""What every back end promises. Each test runs in this process and on a real Triton."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from newsieve.classifier import Classifier
from newsieve.models.network import load_network
from newsieve.models.served import networks_of
from newsieve.schemas import Item, Verdict
from newsieve.schemas.errors import NewsieveError
from newsieve.stream.kafka.settings import KafkaTopic
from support.kafka import send, wait_for_verdicts
from support.mixed_items import assert_same_judgement, mixed_items


@pytest.fixture(params=["in-process", "triton"])
def address(request):
    return request.getfixturevalue("triton").address if request.param == "triton" else None


@pytest.fixture
def classifier(address):
    with closing(Classifier.load(triton=address)) as opened:
        yield opened


@pytest.fixture(scope="module")
def expected():
    """Each item's verdict, judged alone and in this process."""
    reference = Classifier.load()
    return {item.id: reference.classify([item])[0] for item in mixed_items()}


def test_a_working_back_end_passes_its_check_and_each_network_answers(classifier):
    classifier.backend.check()
    for name in networks_of(classifier.bundle):
        network = load_network(name, classifier.bundle)
        answer = classifier.backend.run(name, network.sample())
        for output, rows in network(network.sample()).items():
            np.testing.assert_allclose(answer[output], rows, atol=1e-5, strict=True)


def test_text_topics_and_pictures_are_judged_alike(classifier, expected):
    verdicts = {verdict.id: verdict for verdict in classifier.classify(mixed_items())}
    assert verdicts["satire"].signals["bert.satire"] is not None
    assert verdicts["claim"].topic is not None
    assert verdicts["picture"].scores.tampered is not None
    for name, verdict in verdicts.items():
        assert_same_judgement(verdict, expected[name])


def test_callers_at_the_same_time_each_get_their_own_verdicts(classifier, expected):
    items = mixed_items()
    batches = [items[start % len(items) :][:3] for start in range(40)]
    with ThreadPoolExecutor(12) as threads:
        answers = list(threads.map(classifier.classify, batches))
    for batch, verdicts in zip(batches, answers, strict=True):
        for item, verdict in zip(batch, verdicts, strict=True):
            assert_same_judgement(verdict, expected[item.id])


def test_a_batch_with_nothing_for_the_networks_is_uncertain(classifier):
    verdicts = classifier.classify([Item(text="!!!"), Item(text="Der Rat stimmt heute darüber ab")])
    assert [verdict.label for verdict in verdicts] == ["uncertain", "uncertain"]


def test_a_request_that_makes_a_network_raise_is_no_outage(classifier, expected):
    beyond_vocabulary = {"ids": np.array([10**8], np.int32), "lengths": np.array([1], np.int32)}
    with pytest.raises(Exception, match="out of data bounds") as raised:
        classifier.backend.run("bert", beyond_vocabulary)
    assert not isinstance(raised.value, NewsieveError)
    item = mixed_items()[0]
    assert_same_judgement(classifier.classify([item])[0], expected[item.id])


async def test_a_worker_gives_the_same_verdicts_through_kafka(
    kafka, start_worker, address, expected
):
    start_worker(kafka, *(["--triton", address] if address else []))
    await send(kafka, KafkaTopic.NEWS, [item.model_dump(mode="json") for item in mixed_items()])
    for name, fields in (await wait_for_verdicts(kafka, expected)).items():
        assert_same_judgement(Verdict(**fields), expected[name])


def test_vilbert_is_judged_alike_on_both(triton_server, vilbert_bundle):
    triton_server.start(vilbert_bundle.folder)
    remote = Classifier.load(vilbert_bundle.folder, triton=triton_server.address)
    remote.backend.check()
    verdicts = remote.classify(mixed_items())
    assert any(verdict.signals["vilbert.false"] for verdict in verdicts)
    local = Classifier.load(vilbert_bundle.folder)
    for pair in zip(verdicts, local.classify(mixed_items()), strict=True):
        assert_same_judgement(*pair)
