"""A real Triton server on free ports, which can be killed, frozen and started again."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import psutil

from support.ports import free_port
from support.servers import ROOT, wait_until_ready

INSTALLED = ROOT / ".local/triton/server/backends/python/triton_python_backend_stub"
BERT_ALONE = ("--model-control-mode=explicit", "--load-model=bert")


class TritonServer:
    def __init__(self, folder):
        self._ports = {service: free_port() for service in ("grpc", "http", "metrics")}
        self.address = f"127.0.0.1:{self._ports['grpc']}"
        self.metrics_address = f"127.0.0.1:{self._ports['metrics']}"
        self.log = Path(folder) / "triton.log"
        self.bundle = None
        """What it serves now; None unless it runs, and with the usual flags."""
        self._process = None

    @property
    def pid(self):
        """Of the script that watches the server, and of the process group that all run in."""
        return self._process.pid

    def processes(self, name):
        below = psutil.Process(self.pid).children(recursive=True)
        return [process for process in below if _name(process).startswith(name)]

    def shared_memory(self):
        return set(Path("/dev/shm").glob(f"newsieve_triton_{self.pid}_*"))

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
        self.wait_ready()
        self.bundle = None if flags else bundle

    def wait_ready(self):
        ready = f"http://127.0.0.1:{self._ports['http']}/v2/health/ready"
        wait_until_ready(self._process, ready, self.log)

    def end_watcher(self, number):
        """Send the script this signal, and return its exit code."""
        self.bundle = None
        self._process.send_signal(number)
        return self._process.wait(timeout=120)

    def kill(self):
        if self._process is None:
            return
        self._signal(signal.SIGKILL)
        self._process.wait()
        # A killed server leaves its shared memory behind, and enough of that fills /dev/shm.
        for region in self.shared_memory():
            region.unlink(missing_ok=True)
        self._process = self.bundle = None

    def freeze(self):
        self._signal(signal.SIGSTOP)

    def thaw(self):
        self._signal(signal.SIGCONT)

    def _signal(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, number)


def _name(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.name()
    return ""


def is_alive(process):
    """An orphan stays a zombie where nothing reaps it, as in some containers."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
