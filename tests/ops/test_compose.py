import re
import subprocess

import pytest
import yaml

from newsieve.cli.main import main
from support.servers import ROOT, program

ON_CPU = ["docker-compose.yml"]
ON_GPU = [*ON_CPU, "docker-compose.gpu.yml"]


def services_of(files):
    """As Compose itself reads them; it fails on a file that is not valid."""
    command = [program("docker-compose"), "--profile=feeds", *(f"--file={name}" for name in files)]
    resolved = subprocess.run(
        [*command, "config"], cwd=ROOT, env={}, stdout=subprocess.PIPE, check=True
    )
    return yaml.safe_load(resolved.stdout)["services"]


@pytest.fixture(scope="module", params=[ON_CPU, ON_GPU], ids=["cpu", "gpu"])
def services(request):
    return services_of(request.param)


def test_every_published_port_is_on_loopback(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert ports
    assert all("127.0.0.1" in str(port) for port in ports)


def test_no_service_runs_as_root(services):
    assert all(service["user"] not in ("0", "root") for service in services.values())


def test_every_image_is_pinned(services):
    images = [service["image"] for service in services.values() if "image" in service]
    for dockerfile in ROOT.glob("ops/docker/*.Dockerfile"):
        images += re.findall(r"^FROM (\S+)", dockerfile.read_text(), re.MULTILINE)
    assert [image for image in images if not re.search(r":v?\d+\.\d+", image)] == []


def test_lasting_services_have_a_health_check_and_restart(services):
    for name in services.keys() - {"create-topics"}:
        assert services[name]["healthcheck"]["test"], name
        assert services[name]["restart"] == "unless-stopped", name


def test_nothing_keeps_workers_from_scaling(services):
    assert not services["worker"].keys() & {"ports", "container_name"}


def test_newsieve_accepts_each_command_line(services):
    for service in services.values():
        if "newsieve.Dockerfile" in str(service.get("build")):
            command, arguments = main, list(service["command"])
            while hasattr(command, "get_command"):
                command = command.get_command(None, arguments.pop(0))
            command.make_context("newsieve", arguments)


def test_only_the_override_asks_for_a_gpu_and_it_gives_everyone_the_full_bundle():
    assert "deploy" not in services_of(ON_CPU)["triton"]
    on_gpu = services_of(ON_GPU)
    assert on_gpu["triton"]["deploy"]["resources"]["reservations"]["devices"]
    for name in ("triton", "worker", "learner", "review"):
        assert on_gpu[name]["environment"]["NEWSIEVE_BUNDLE"] == "full"
