"""What only the Triton back end must do: distrust its server, and outlast it."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from newsieve.classifier import triton as triton_backend
from newsieve.classifier.triton import REQUESTS_IN_FLIGHT, TritonBackend
from newsieve.models.bundle import Bundle
from newsieve.models.known_answer import KnownAnswer
from newsieve.schemas.errors import SettingsError, UnavailableError
from support.ports import free_port
from support.triton_server import BERT_ALONE

REQUEST = {"ids": np.array([101, 2000, 102], np.int32), "lengths": np.array([3], np.int32)}


def altered(**fields):
    bundle = Bundle.open()
    return replace(bundle, manifest=bundle.manifest.model_copy(update=fields))


@pytest.fixture
def backend(triton):
    with closing(TritonBackend(triton.address, Bundle.open())) as opened:
        opened.check()
        yield opened


@pytest.mark.parametrize("address", ["localhost", "http://localhost:8001", ":8001", "host:port"])
def test_a_malformed_address_is_refused_at_once(address):
    with pytest.raises(SettingsError, match="HOST:PORT"):
        TritonBackend(address, Bundle.open())


def test_an_absent_server_is_named_and_worth_waiting_for():
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(UnavailableError, match=address):
        TritonBackend(address, Bundle.open()).run("bert", REQUEST)


def test_a_server_with_other_weights_is_not_used(triton):
    checksums = Bundle.open().manifest.checksums | {"bert/weights.safetensors": "0" * 64}
    backend = TritonBackend(triton.address, altered(name="mine", checksums=checksums))
    with pytest.raises(UnavailableError, match=f"holds the bundle {Bundle.open().version}.*mine-"):
        backend.run("bert", REQUEST)


def test_bundles_that_differ_only_in_thresholds_share_a_server(triton):
    backend = TritonBackend(triton.address, altered(name="mine", tampered_threshold=0.123))
    backend.check()
    assert backend.run("bert", REQUEST)["logits"].shape == (1, 3)


def test_a_server_that_gets_the_known_answer_wrong_is_not_used(triton, monkeypatch):
    decode = KnownAnswer.decode

    def off_by_five(encoded):
        known = decode(encoded)
        return replace(known, outputs={"logits": known.outputs["logits"] + 5})

    monkeypatch.setattr(KnownAnswer, "decode", off_by_five)
    with pytest.raises(UnavailableError, match="fails a known answer"):
        TritonBackend(triton.address, Bundle.open()).run("bert", REQUEST)


def test_the_reply_to_another_request_is_not_used(backend, monkeypatch):
    client, replies = backend._client, []
    infer = client.infer
    monkeypatch.setattr(
        client, "infer", lambda *a, **k: replies.append(infer(*a, **k)) or replies[0]
    )
    backend.run("bert", REQUEST)
    with pytest.raises(UnavailableError, match="the reply to another request"):
        backend.run("bert", REQUEST)


def test_a_frozen_server_meets_a_deadline_that_then_grows(triton, monkeypatch):
    monkeypatch.setattr(triton_backend, "SHORTEST_DEADLINE_S", 0.1)
    backend = TritonBackend(triton.address, Bundle.open())
    triton.freeze()
    with pytest.raises(UnavailableError, match="Deadline"):
        backend.run("bert", REQUEST)
    started = time.monotonic()
    with pytest.raises(UnavailableError, match="Deadline"):
        backend.run("bert", REQUEST)
    assert time.monotonic() - started > 0.25


def test_requests_in_flight_are_bounded_and_the_server_batches_them(triton, backend, monkeypatch):
    client, sent = backend._client, []
    infer = client.infer
    monkeypatch.setattr(client, "infer", lambda *a, **k: sent.append(a) or infer(*a, **k))

    def executions():
        return client.get_inference_statistics("bert").model_stats[0].execution_count

    before = executions()
    triton.freeze()
    with ThreadPoolExecutor(3 * REQUESTS_IN_FLIGHT) as threads:
        answers = threads.map(backend.run, ["bert"] * 48, [REQUEST] * 48)
        while len(sent) < REQUESTS_IN_FLIGHT:
            time.sleep(0.01)
        time.sleep(0.2)
        held_back_at = len(sent)
        triton.thaw()
        assert len(list(answers)) == 48
    assert held_back_at == REQUESTS_IN_FLIGHT
    assert executions() - before < 48


def test_a_server_that_comes_back_corrupting_tensors_is_not_used(triton, backend, monkeypatch):
    """The client sees no outage in between, so only the fingerprint can send it to check again."""
    assert np.__version__ >= "2"
    monkeypatch.setenv("TRITON_ENVIRONMENT", sys.prefix)
    triton.start("compact", *BERT_ALONE)
    with pytest.raises(UnavailableError, match="has changed since it was checked"):
        backend.run("bert", REQUEST)
    with pytest.raises(UnavailableError, match="numpy<2"):
        backend.run("bert", REQUEST)
