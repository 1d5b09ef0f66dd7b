"""`newsieve replay` into Apache Kafka, beside the script that one would write in its place.

    python benchmarks/replay.py DATA [--rows N]

Rates count the whole process, with its start. It runs at a tenth of the rows and at all of them.
"""

import argparse
import asyncio
import json
import sys
from itertools import cycle, islice
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from time import process_time, sleep

import psutil
from aiokafka import AIOKafkaProducer
from streaming.headlines import TRAINED_ON

from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.kafka.topics import ensure_topics
from newsieve.stream.retry import until_available
from support.kafka_server import KafkaServer


def write_rows(path: Path, data: Path, count: int) -> None:
    rows = [json.loads(line) for line in (data / TRAINED_ON[0]).read_bytes().splitlines()]
    with path.open("w") as file:
        for number, row in enumerate(islice(cycle(rows), count)):
            print(json.dumps(row | {"id": f"row-{number}"}), file=file)


async def usual_script(path: Path, kafka: KafkaSettings) -> float:
    """CPU-seconds to send each line under its id, with no checks and without its start."""
    await until_available(lambda: ensure_topics(kafka))
    topic, started = kafka.topic(KafkaTopic.NEWS), process_time()
    async with AIOKafkaProducer(bootstrap_servers=kafka.broker, acks="all") as producer:
        for line in path.read_bytes().splitlines():
            await producer.send(topic, line, key=json.loads(line)["id"].encode())
    return process_time() - started


def replay(path: Path, kafka: KafkaSettings) -> tuple[float, int]:
    """CPU-seconds, and the most bytes in memory."""
    command = [sys.executable, "-m", "newsieve", "replay", path, "--broker", kafka.broker]
    process, peak = psutil.Popen(command, stderr=DEVNULL), 0
    while process.status() != psutil.STATUS_ZOMBIE:
        peak = max(peak, process.memory_info().rss)
        sleep(0.05)
    seconds = sum(process.cpu_times()[:2])
    assert process.wait() == 0
    return seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds satire/")
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()

    with TemporaryDirectory() as folder, KafkaServer(folder) as server:
        kafka, path = KafkaSettings(server.address), Path(folder) / "rows.jsonl"
        print(f"{'rows':>10}{'usual script':>14}{'replay':>10}{'its MB':>8}  (rows per CPU-second)")
        for rows in (arguments.rows // 10, arguments.rows):
            write_rows(path, arguments.data, rows)
            usual_s = asyncio.run(usual_script(path, kafka))
            replay_s, peak = replay(path, kafka)
            print(f"{rows:>10,}{rows / usual_s:>14,.0f}{rows / replay_s:>10,.0f}{peak / 1e6:>8.0f}")


if __name__ == "__main__":
    main()
