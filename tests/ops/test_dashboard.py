"""The dashboard and the alerts, against a real Prometheus that scrapes a real run."""

import asyncio
import json
import re
import subprocess
import sys
from itertools import product

import pytest
import yaml
from aiohttp import web
from aiohttp.test_utils import TestServer

from newsieve.stream.kafka.settings import KafkaTopic
from support.kafka import send
from support.ports import free_port
from support.servers import ROOT
from support.worker_process import broker_flags

PANELS = json.loads((ROOT / "ops/grafana/dashboards/newsieve.json").read_text())["panels"]
GPU_METRIC = "nv_gpu_"

HEADLINES = [
    " ".join(words)
    for words in product(
        ["Area man", "City council", "Health minister", "Local farmer", "Union leader", "Senate"],
        ["rejects", "defends", "delays", "praises", "questions", "forgets", "approves", "funds"],
        ["new bridge toll", "school meal plan", "river flood wall", "income tax rise", "bus fare"],
        ["after long debate", "before winter election"],
    )
]


@pytest.fixture
async def feed_url():
    async def feed(_):
        entries = "".join(f"<item><title>{headline}</title></item>" for headline in HEADLINES)
        return web.Response(text=f'<rss version="2.0"><channel>{entries}</channel></rss>')

    app = web.Application()
    app.router.add_get("/feed", feed)
    async with TestServer(app, host="127.0.0.1") as server:
        yield str(server.make_url("/feed"))


@pytest.fixture
def start_command(real_kafka):
    """Returns the address of the command's metrics."""
    processes = []

    def start(*arguments):
        port = free_port()
        flags = [*broker_flags(real_kafka), "--metrics-port", str(port)]
        processes.append(subprocess.Popen([sys.executable, "-m", "newsieve", *arguments, *flags]))
        return f"127.0.0.1:{port}"

    yield start
    for process in processes:
        process.kill()
        process.wait()


def dashboard_queries():
    queries = [target["expr"] for panel in PANELS for target in panel.get("targets", [])]
    return [query.replace("$__rate_interval", "5m") for query in queries if GPU_METRIC not in query]


def metrics_of_alerts():
    return set(re.findall(r"\bnewsieve_\w+", (ROOT / "ops/prometheus/alerts.yml").read_text()))


async def test_every_query_returns_data(
    real_kafka, triton, start_worker, start_command, start_prometheus, feed_url, tmp_path
):
    worker = start_worker(real_kafka, "--triton", triton.address)
    targets = {
        "newsieve-worker": f"127.0.0.1:{worker.metrics_port}",
        "newsieve-learner": start_command("topics", "learn", "--interval=0.5"),
        "triton": triton.metrics_address,
    }
    await worker.wait_ready()
    targets["newsieve-ingest"] = start_command("ingest", feed_url, f"--state={tmp_path / 'state'}")
    prometheus = await asyncio.to_thread(start_prometheus, targets)
    # A rate needs a scrape from before the items came.
    await asyncio.to_thread(prometheus.wait_for, "count(up == 1) == 4")
    await send(real_kafka, KafkaTopic.NEWS, [b"no JSON", *({"text": text} for text in HEADLINES)])

    for query in [*dashboard_queries(), *metrics_of_alerts()]:
        await asyncio.to_thread(prometheus.wait_for, query)


def test_panels_use_the_provisioned_data_source():
    provisioned = yaml.safe_load((ROOT / "ops/grafana/datasources/prometheus.yml").read_text())
    used = {panel["datasource"]["uid"] for panel in PANELS if panel["type"] != "row"}
    assert used == {provisioned["datasources"][0]["uid"]}
