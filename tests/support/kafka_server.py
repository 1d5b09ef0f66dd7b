"""Apache Kafka as a child process that a test may kill, freeze and start again."""

import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

from support.ports import free_port
from support.servers import ROOT

# Small and quick to start.
JAVA_OPTIONS = "-Xmx400m -XX:+UseSerialGC -XX:TieredStopAtLevel=1"


def why_kafka_cannot_run():
    if not shutil.which("java"):
        return "Apache Kafka needs Java"
    if not (ROOT / ".local/kafka/libs/pom.xml").exists():
        return "Apache Kafka is not installed: run ops/kafka/fetch.sh"
    return None


class KafkaServer:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.port = free_port()
        self.controller_port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.properties = []
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        environment = {
            "KAFKA_PORT": str(self.port),
            "KAFKA_CONTROLLER_PORT": str(self.controller_port),
            "KAFKA_DATA": str(self.folder),
            "KAFKA_OPTS": JAVA_OPTIONS,
        }
        log = self.folder / "kafka.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                [ROOT / "ops/kafka/run.sh", *self.properties],
                env=os.environ | environment,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + 240
        while not self._listens():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Kafka did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def restore(self):
        """Undo whatever a test did to it."""
        if self.process.poll() is not None:
            self.start()
        self.thaw()

    def run_tool(self, name, *arguments):
        """Run one of Kafka's own command-line tools, and return what it printed."""
        command = ["java", *JAVA_OPTIONS.split(), "-cp", f"{ROOT}/.local/kafka/libs/*", name]
        command += ["--bootstrap-server", self.address, *arguments]
        return subprocess.run(command, capture_output=True, check=True, timeout=240).stdout

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
