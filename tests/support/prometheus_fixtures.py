import json
import subprocess
import time
from urllib.parse import urlencode

import pytest

from support.ports import free_port
from support.servers import fetch, program, wait_until_ready


class Prometheus:
    """A real server that scrapes each job's target four times a second."""

    def __init__(self, executable, folder, targets):
        jobs = [
            {"job_name": job, "static_configs": [{"targets": [target]}]}
            for job, target in targets.items()
        ]
        config = folder / "prometheus.yml"
        config.write_text(
            json.dumps({"global": {"scrape_interval": "250ms"}, "scrape_configs": jobs})
        )
        self.address = f"127.0.0.1:{free_port()}"
        self.log = folder / "prometheus.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [
                    executable,
                    f"--config.file={config}",
                    f"--storage.tsdb.path={folder / 'data'}",
                    f"--web.listen-address={self.address}",
                ],
                stderr=log,
            )

    def query(self, promql):
        """The series that have a value now. NaN, as from 0/0, is no value."""
        reply = fetch(f"http://{self.address}/api/v1/query?{urlencode({'query': promql})}")
        return [row for row in json.loads(reply)["data"]["result"] if row["value"][1] != "NaN"]

    def wait_for(self, promql, timeout_s=180):
        deadline = time.monotonic() + timeout_s
        while not (series := self.query(promql)):
            assert time.monotonic() < deadline, f"no data for {promql}"
            time.sleep(0.1)
        return series


@pytest.fixture
def start_prometheus(tmp_path_factory):
    executable = program("prometheus")
    servers = []

    def start(targets):
        server = Prometheus(executable, tmp_path_factory.mktemp("prometheus"), targets)
        servers.append(server)
        wait_until_ready(server.process, f"http://{server.address}/-/ready", server.log)
        return server

    yield start
    for server in servers:
        server.process.kill()
        server.process.wait()
