"""The worker, Kafka to Kafka, beside the usual build and BERT-base in ONNX Runtime.

    python benchmarks/worker.py DATA [--quick] [--json FILE]

It starts its own Apache Kafka. The first run also fetches and exports BERT-base, into .local/.
A rate per CPU-second counts every thread of the process that judges, and not the broker.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from uuid import uuid4

import psutil
from streaming import onnx_baseline
from streaming.headlines import HELD_OUT, TRAINED_ON, mixed_headlines
from streaming.traffic import Traffic

from newsieve.stream.kafka.settings import KafkaSettings
from newsieve.stream.kafka.topics import ensure_topics
from newsieve.stream.retry import until_available
from support.kafka_server import KafkaServer
from support.worker_process import WorkerProcess

HERE = Path(__file__).parent
NEWSIEVE = ("-m", "newsieve")
MODELLESS = (str(HERE / "streaming/modelless_worker.py"),)


@dataclass(frozen=True)
class Sizes:
    rounds: int
    warm_up: int
    usual_build: int
    onnx: int
    sustained: int
    latency_s: int


FULL = Sizes(rounds=5, warm_up=6000, usual_build=200, onnx=1536, sustained=40_000, latency_s=20)
QUICK = Sizes(rounds=1, warm_up=2000, usual_build=30, onnx=256, sustained=4000, latency_s=3)


class Bench:
    def __init__(self, broker: str, folder: Path, data: Path, sizes: Sizes) -> None:
        self._broker, self._folder, self._sizes = broker, folder, sizes
        # The models leave early more often on what they were trained on, so rates per CPU-second
        # are taken on the rest. There are too few of those for the longer runs.
        self.held_out = mixed_headlines(data, HELD_OUT)
        trained_on = mixed_headlines(data, TRAINED_ON)
        self._warm_up = trained_on[: sizes.warm_up]
        self._plenty = self.held_out + trained_on[sizes.warm_up :]

    def usual_build(self) -> float:
        kafka = self._new_topics()
        program = [sys.executable, HERE / "streaming/usual_build.py"]
        program += [kafka.broker, kafka.topic_prefix, self._folder / "faust"]
        with (
            (self._folder / "usual.log").open("wb") as log,
            subprocess.Popen(program, stderr=log) as process,
            closing(Traffic(kafka)) as traffic,
        ):
            try:
                traffic.seconds_for(self._warm_up[:5])
                return _per_cpu_second(
                    process.pid, traffic, self.held_out[: self._sizes.usual_build]
                )
            finally:
                process.kill()

    def per_cpu_second(self, program: Sequence[str]) -> float:
        """Of a new worker, so that none sees a headline twice."""
        with self._workers([None], program) as (traffic, pids):
            return _per_cpu_second(pids[0], traffic, self.held_out)

    def onnx_per_cpu_second(self) -> float:
        cache = HERE.parent / ".local/benchmarks"
        return onnx_baseline.headlines_per_cpu_second(self.held_out[: self._sizes.onnx], cache)

    def full_per_cpu_second(self) -> float:
        kafka = self._new_topics()
        worker = WorkerProcess(kafka, self._folder, "--bundle", "full")
        try:
            asyncio.run(worker.wait_ready())
            with closing(Traffic(kafka)) as traffic:
                traffic.seconds_for(self._warm_up[:200])
                headlines = self.held_out[: self._sizes.onnx]
                return _per_cpu_second(worker.process.pid, traffic, headlines)
        finally:
            worker.kill()

    def under_load(self, core: int | None) -> dict[str, float]:
        with self._workers([core]) as (traffic, pids):
            top_rate = self._sizes.sustained / traffic.seconds_for(
                self._plenty[: self._sizes.sustained]
            )
            count = round(top_rate / 2 * self._sizes.latency_s)
            # The broker's Java has not yet compiled its code for small requests.
            traffic.latencies_s(self._warm_up, top_rate / 2)
            latencies_s = traffic.latencies_s(self._plenty[-count:], top_rate / 2)
            megabytes = psutil.Process(pids[0]).memory_info().rss / 10**6
        percentiles = quantiles(latencies_s, n=100)
        return {
            "top_rate_per_second": top_rate,
            "p50_ms_at_half_rate": percentiles[49] * 1000,
            "p99_ms_at_half_rate": percentiles[98] * 1000,
            "memory_mb": megabytes,
        }

    def rate_on(self, cores: Sequence[int]) -> float:
        """With a worker pinned to each core. The broker and the sender need some of them too."""
        with self._workers(cores) as (traffic, _):
            return self._sizes.sustained / traffic.seconds_for(
                self._plenty[: self._sizes.sustained]
            )

    @contextmanager
    def _workers(
        self, cores: Sequence[int | None], program: Sequence[str] = NEWSIEVE
    ) -> Iterator[tuple[Traffic, list[int]]]:
        kafka = self._new_topics()
        with ExitStack() as stack:
            workers = []
            for core in cores:
                workers.append(WorkerProcess(kafka, self._folder, program=program))
                stack.callback(workers[-1].kill)
                if core is not None:
                    os.sched_setaffinity(workers[-1].process.pid, {core})
            for worker in workers:
                asyncio.run(worker.wait_ready())
            traffic = stack.enter_context(closing(Traffic(kafka)))
            traffic.seconds_for(self._warm_up)
            yield traffic, [worker.process.pid for worker in workers]

    def _new_topics(self) -> KafkaSettings:
        kafka = KafkaSettings(self._broker, f"bench-{uuid4().hex[:8]}")
        asyncio.run(until_available(lambda: ensure_topics(kafka)))
        return kafka


def _per_cpu_second(pid: int, traffic: Traffic, headlines: Sequence[str]) -> float:
    process = psutil.Process(pid)
    before = sum(process.cpu_times()[:2])
    traffic.seconds_for(headlines)
    return len(headlines) / (sum(process.cpu_times()[:2]) - before)


def measure(bench: Bench, sizes: Sizes) -> Iterator[tuple[str, float]]:
    yield "headlines", len(bench.held_out)
    # They take turns, so that a machine whose speed drifts favours none.
    rounds = [
        (
            bench.usual_build(),
            bench.onnx_per_cpu_second(),
            bench.per_cpu_second(NEWSIEVE),
            bench.per_cpu_second(MODELLESS),
        )
        for _ in range(sizes.rounds)
    ]
    usual, onnx, worker, modelless = map(median, zip(*rounds, strict=True))
    yield "usual_build_per_cpu_second", usual
    yield "onnx_int8_per_cpu_second", onnx
    yield "worker_per_cpu_second", worker
    yield "times_the_usual_build", worker / usual
    yield "times_onnx_int8", worker / onnx
    by_round = [ours / theirs for _, theirs, ours, _ in rounds]
    yield "lowest_round_times_onnx_int8", min(by_round)
    yield "highest_round_times_onnx_int8", max(by_round)
    yield "worker_with_full_per_cpu_second", bench.full_per_cpu_second()
    yield "all_but_the_models_per_cpu_second", modelless
    yield from bench.under_load(None).items()
    cores = sorted(os.sched_getaffinity(0))
    on_one_core = bench.under_load(cores[0])
    yield from ((f"one_core_{name}", figure) for name, figure in on_one_core.items())
    yield "two_single_core_workers_per_second", (two := bench.rate_on(cores[:2]))
    yield "two_workers_times_one", two / on_one_core["top_rate_per_second"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds satire/ and misra/")
    parser.add_argument("--quick", action="store_true", help="small sizes, to check that it runs")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    arguments = parser.parse_args()
    sizes = QUICK if arguments.quick else FULL

    figures = {}
    with TemporaryDirectory() as folder, KafkaServer(folder) as kafka:
        for name, figure in measure(
            Bench(kafka.address, Path(folder), arguments.data, sizes), sizes
        ):
            figures[name] = round(figure, 2)
            decimals = 0 if figure >= 100 else 2
            print(f"{name.replace('_', ' '):<36}{figure:>10,.{decimals}f}", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(figures, indent=2) + "\n")


if __name__ == "__main__":
    main()
