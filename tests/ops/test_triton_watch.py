"""ops/triton/watch.sh keeps Triton running, and leaves nothing behind."""

import signal
from contextlib import closing

import pytest

from newsieve.classifier.triton import TritonBackend
from newsieve.models.bundle import Bundle
from newsieve.models.network import load_network
from support.triton_server import BERT_ALONE, is_alive
from support.worker_process import eventually


@pytest.mark.parametrize("victim", ["tritonserver", "triton_python"])
async def test_a_server_or_model_that_dies_is_replaced(triton_server, victim):
    triton_server.start("compact", *BERT_ALONE)
    processes, memory = triton_server.processes("triton"), triton_server.shared_memory()
    triton_server.processes(victim)[0].kill()
    await eventually(lambda: "Starting it again" in triton_server.log.read_text())
    triton_server.wait_ready()
    sample = load_network("bert", Bundle.open(), "cpu").sample()
    with closing(TritonBackend(triton_server.address, Bundle.open())) as backend:
        assert len(backend.run("bert", sample)["logits"]) == len(sample["lengths"])
    await eventually(lambda: not any(map(is_alive, processes)))
    assert memory and memory.isdisjoint(triton_server.shared_memory())


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 0), (signal.SIGKILL, -9)])
async def test_the_server_ends_with_the_script(triton_server, number, code):
    triton_server.start("compact", *BERT_ALONE)
    processes = triton_server.processes("triton")
    assert triton_server.end_watcher(number) == code
    await eventually(lambda: not any(map(is_alive, processes)))
    assert not triton_server.shared_memory()


def test_a_server_that_refuses_its_bundle_is_not_started_again(triton_server, tmp_path):
    with pytest.raises(RuntimeError, match="failed to load"):
        triton_server.start(tmp_path)
    assert "Starting it again" not in triton_server.log.read_text()
