"""Each kind of input through each way of calling newsieve, in-process and through Triton.

    python benchmarks/interfaces.py DATA [--bundle full] [--share 0.2]

Rates are items per CPU-second, Triton's server included and the broker not. Every cell starts a new
classifier, so no word or picture is in a cache. The command's rate includes its start.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

import psutil
from streaming.headlines import HELD_OUT, mixed_headlines
from streaming.traffic import Traffic
from triton_overhead import server_cpu_s

from newsieve.classifier import Classifier
from newsieve.feeds.reader import Reader
from newsieve.feeds.settings import ReadSettings
from newsieve.schemas import Item
from newsieve.stream.kafka.reader import open_reader
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.messages import item_message
from support.kafka import send
from support.kafka_server import KafkaServer
from support.triton_server import TritonServer
from support.worker_process import WorkerProcess

ONE_HEADLINE = "Rail strike called off after unions accept pay offer"


def inputs(data: Path) -> dict[str, list[Item]]:
    def read(name: str) -> list[Item]:
        return list(Reader(ReadSettings(pictures=True)).items([data / f"{name}.jsonl"]))

    return {
        "headlines": [Item(text=text) for text in mixed_headlines(data, HELD_OUT)],
        "long articles": read("articles/horne"),
        "Turkish articles": read("turkish/test"),
        "posts with pictures": read("fakeddit/test"),
    }


class Callers:
    """Each method judges the items, and returns the CPU-seconds that its side spent."""

    def __init__(self, bundle: str, triton: str | None, broker: str, folder: Path) -> None:
        self._bundle, self._triton, self._broker, self._folder = bundle, triton, broker, folder
        self._flags = ["--bundle", bundle, *(["--triton", triton] if triton else [])]

    def python(self, items: Sequence[Item]) -> float:
        with closing(Classifier.load(self._bundle, triton=self._triton)) as classifier:
            classifier.classify([ONE_HEADLINE])
            started = time.process_time()
            classifier.classify(items)
            return time.process_time() - started

    def command(self, items: Sequence[Item]) -> float:
        file = self._folder / "items.jsonl"
        file.write_bytes(b"\n".join(item_message(item).value or b"" for item in items))
        before = sum(os.times()[2:4])
        self._classify(str(file))
        return sum(os.times()[2:4]) - before

    def stream(self, items: Sequence[Item]) -> float:
        with self._worker() as (kafka, process):
            before = sum(process.cpu_times()[:2])
            asyncio.run(_through_kafka(kafka, items))
            return sum(process.cpu_times()[:2]) - before

    def one_item_ms(self) -> list[float]:
        """By the clock: from Python, as a new command, and from producer to consumer."""
        with closing(Classifier.load(self._bundle, triton=self._triton)) as classifier:
            in_python = _median_ms(lambda: classifier.classify([ONE_HEADLINE]), 200)
        as_command = _median_ms(lambda: self._classify("--text", ONE_HEADLINE), 5)
        with self._worker() as (kafka, _), closing(Traffic(kafka)) as traffic:
            streamed = 1000 * median(traffic.latencies_s([ONE_HEADLINE] * 60, rate=20))
        return [in_python, as_command, streamed]

    def _classify(self, *arguments: str) -> None:
        command = [sys.executable, "-m", "newsieve", "classify", *arguments, *self._flags]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)

    @contextmanager
    def _worker(self) -> Iterator[tuple[KafkaSettings, psutil.Process]]:
        kafka = KafkaSettings(self._broker, f"bench-{uuid4().hex[:8]}")
        worker = WorkerProcess(kafka, self._folder, *self._flags)
        try:
            asyncio.run(worker.wait_ready())
            yield kafka, psutil.Process(worker.process.pid)
        finally:
            worker.kill()


async def _through_kafka(kafka: KafkaSettings, items: Sequence[Item]) -> None:
    waiting = {item.id.encode() for item in items}
    await send(kafka, KafkaTopic.NEWS, map(item_message, items))
    async with open_reader(kafka, KafkaTopic.VERDICTS) as reader:
        async for records in reader.live():
            waiting -= {record.key for record in records}
            if not waiting:
                return


def _median_ms(call: Callable[[], object], times: int) -> float:
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return 1000 * median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--bundle", default="compact")
    parser.add_argument("--share", type=float, default=1, help="of each input, for a slow bundle")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, KafkaServer(folder) as kafka:
        triton = TritonServer(folder)
        try:
            triton.start(arguments.bundle)
            for name, address in (("in-process", None), ("through Triton", triton.address)):
                callers = Callers(arguments.bundle, address, kafka.address, Path(folder))
                print(f"{name:<22}{'Python':>9}{'command':>9}{'stream':>9}")
                print(f"{'one headline, ms':<22}", *(f"{ms:8.1f}" for ms in callers.one_item_ms()))
                for kind, items in inputs(arguments.data).items():
                    items, rates = items[: round(arguments.share * len(items))], []
                    for call in (callers.python, callers.command, callers.stream):
                        before = server_cpu_s(triton)
                        seconds = call(items)
                        seconds += server_cpu_s(triton) - before if address else 0
                        rates.append(len(items) / seconds)
                    print(f"{kind:<22}", *(f"{rate:8,.0f}" for rate in rates), flush=True)
        finally:
            triton.kill()


if __name__ == "__main__":
    main()
