"""`newsieve worker`, and the commands around it, as child processes."""

import asyncio
import subprocess
import sys
import time
from urllib.error import HTTPError

from support.ports import free_port
from support.servers import fetch

PATIENCE_S = 180


def broker_flags(settings):
    return ["--broker", settings.broker, "--topic-prefix", settings.topic_prefix]


async def run_command(*arguments, **options):
    """Run `newsieve` to its end, while the test's own tasks go on."""
    command = [sys.executable, "-m", "newsieve", *map(str, arguments)]
    return await asyncio.to_thread(
        subprocess.run, command, capture_output=True, text=True, timeout=PATIENCE_S, **options
    )


async def eventually(condition, patience_s=PATIENCE_S):
    """Wait until the condition gives something true, and return that."""
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition did not come about in time"
        await asyncio.sleep(0.1)
    return result


class WorkerProcess:
    def __init__(self, settings, folder, *flags, program=("-m", "newsieve")):
        self.metrics_port = free_port()
        self._log = folder / f"worker-{self.metrics_port}.log"
        command = [sys.executable, *program, "worker", *broker_flags(settings)]
        command += ["--metrics-port", str(self.metrics_port), *map(str, flags)]
        with self._log.open("wb") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output)

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path):
        """The status and text of a page; no status while nothing listens."""
        url = f"http://127.0.0.1:{self.metrics_port}{path}"
        try:
            return 200, fetch(url)
        except HTTPError as reply:
            return reply.code, reply.read().decode()
        except OSError:
            return None, ""

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        from prometheus_client.parser import text_string_to_metric_families

        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def is_ready(self):
        assert self.process.poll() is None, f"the worker has exited:\n{self.log}"
        return self.get("/ready")[0] == 200

    async def wait_ready(self):
        await eventually(self.is_ready)

    async def wait_not_ready(self):
        await eventually(lambda: not self.is_ready())

    async def wait_busy(self):
        """Until it has published more verdicts."""
        await self.wait_ready()
        before = self.metric("newsieve_items_total")
        await eventually(lambda: self.is_ready() and self.metric("newsieve_items_total") > before)

    async def wait_exit(self):
        await eventually(lambda: self.process.poll() is not None)
        return self.process.returncode

    async def terminate(self):
        """Send SIGTERM, and return the exit code."""
        self.process.terminate()
        return await self.wait_exit()

    def kill(self):
        self.process.kill()
        self.process.wait()
