import pytest

from support.triton_server import INSTALLED, TritonServer


@pytest.fixture(scope="session")
def triton_server(tmp_path_factory):
    """The run's one server, in whatever state the last test left it."""
    if not INSTALLED.exists():
        pytest.skip("Triton is not installed: run ops/triton/install.sh")
    server = TritonServer(tmp_path_factory.mktemp("triton"))
    yield server
    server.kill()


@pytest.fixture
def triton(triton_server):
    """Running, on the compact bundle. A test may kill it, freeze it or give it another bundle."""
    if triton_server.bundle == "compact":
        triton_server.thaw()
        triton_server.wait_ready()
    else:
        triton_server.start()
    return triton_server
