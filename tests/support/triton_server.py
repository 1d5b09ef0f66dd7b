"""A real Triton server on free ports, which can be killed, frozen and started again."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

from support.ports import free_port
from support.servers import ROOT, wait_until_ready

INSTALLED = ROOT / ".local/triton/server/backends/python/triton_python_backend_stub"


class TritonServer:
    def __init__(self, folder):
        self._ports = {service: free_port() for service in ("grpc", "http", "metrics")}
        self.address = f"127.0.0.1:{self._ports['grpc']}"
        self.metrics_address = f"127.0.0.1:{self._ports['metrics']}"
        self.log = Path(folder) / "triton.log"
        self.bundle = None
        """What it serves now; None unless it runs, and with the usual flags."""
        self._process = None
        self._shared_memory = set()

    @property
    def pid(self):
        """Of the server, and of the process group that its models run in."""
        return self._process.pid

    def start(self, bundle="compact", *flags):
        self.kill()
        ports = [f"--{service}-port={port}" for service, port in self._ports.items()]
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                [ROOT / "ops/triton/run.sh", *ports, *flags],
                env=os.environ | {"NEWSIEVE_BUNDLE": str(bundle)},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        ready = f"http://127.0.0.1:{self._ports['http']}/v2/health/ready"
        wait_until_ready(self._process, ready, self.log)
        maps = Path(f"/proc/{self.pid}/maps").read_text()
        self._shared_memory = set(re.findall(r"/dev/shm/triton_python\S+", maps))
        self.bundle = None if flags else bundle

    def wait_exit(self):
        self._process.wait(timeout=120)

    def kill(self):
        if self._process is None:
            return
        self._signal(signal.SIGKILL)
        self._process.wait()
        self._process = self.bundle = None
        # A killed server leaves its shared memory behind, and enough of that fills /dev/shm.
        for region in self._shared_memory:
            Path(region).unlink(missing_ok=True)

    def freeze(self):
        self._signal(signal.SIGSTOP)

    def thaw(self):
        self._signal(signal.SIGCONT)

    def _signal(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, number)
