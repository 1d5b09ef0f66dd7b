"""CPU time per item through Triton, client and server together, beside the same work in-process.

    python benchmarks/triton_overhead.py HEADLINES.jsonl

It starts a Triton server of its own (ops/triton/install.sh) on free ports.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from newsieve.classifier import Classifier
from newsieve.feeds.reader import Reader
from newsieve.feeds.settings import ReadSettings
from newsieve.schemas import Item

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.triton_server import TritonServer

# The items of one round, by batch size. The back ends take turns, so that both meet the same load.
ROUND_ITEMS = {512: 1024, 128: 1024, 32: 512, 8: 256, 1: 64}
ROUNDS = 8
WARM_UP_ITEMS = 2048


def server_cpu_s(server: TritonServer) -> float:
    """Of the server and of its models' processes."""
    return sum(sum(process.cpu_times()[:4]) for process in server.processes("triton"))


def own_cpu_s(classifier: Classifier, items: Sequence[Item], size: int) -> float:
    started = time.process_time()
    for start in range(0, len(items), size):
        classifier.classify(items[start : start + size])
    return time.process_time() - started


def measure(bundle: str, server: TritonServer, source: Iterator[Item]) -> None:
    local, remote = Classifier.load(bundle), Classifier.load(bundle, triton=server.address)
    warm_up = list(islice(source, WARM_UP_ITEMS))
    for classifier in (local, remote):
        own_cpu_s(classifier, warm_up, 512)
    print(f"{local.bundle.version}: microseconds of CPU per item")
    print("batch  in-process  client  server  more through Triton")
    for size, count in ROUND_ITEMS.items():
        spent = dict.fromkeys((local, remote), 0.0)
        # The server is also charged for its idle time while the other back end has its turn.
        server_s = -server_cpu_s(server)
        for turn in range(ROUNDS):
            items = list(islice(source, count))
            # Whichever goes second finds the words of these items in the caches.
            for classifier in (local, remote) if turn % 2 else (remote, local):
                spent[classifier] += own_cpu_s(classifier, items, size)
        server_s += server_cpu_s(server)
        each = [1e6 * total / (ROUNDS * count) for total in (*spent.values(), server_s)]
        more = (spent[remote] + server_s) / spent[local] - 1
        print("{:5} {:11.0f} {:7.0f} {:7.0f} {:20.0%}".format(size, *each, more))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("headlines", type=Path)
    parser.add_argument("--bundle", default="compact")
    arguments = parser.parse_args()
    needed = WARM_UP_ITEMS + ROUNDS * sum(ROUND_ITEMS.values())
    items = list(islice(Reader(ReadSettings()).items([arguments.headlines]), needed))
    if len(items) < needed:
        parser.error(f"this takes {needed:,} items, and the file has {len(items):,}")
    with tempfile.TemporaryDirectory() as folder:
        server = TritonServer(folder)
        try:
            server.start(arguments.bundle)
            measure(arguments.bundle, server, iter(items))
        finally:
            server.kill()


if __name__ == "__main__":
    main()
