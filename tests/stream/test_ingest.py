import asyncio
import json
import math
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from email.utils import formatdate

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from newsieve.feeds import polling
from newsieve.schemas.errors import InputError, NewsieveError
from newsieve.stream.ingest import IngestSettings, feed_name, open_ingester, pause_after
from newsieve.stream.ingest_state import open_state
from newsieve.stream.kafka.publisher import Publisher
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.lifetime import alongside
from support.feed_samples import JSON_FEED, rss_of
from support.kafka import read_all, wait_for_records
from support.ports import free_port
from support.servers import fetch
from support.worker_process import PATIENCE_S, broker_flags, eventually, run_command


@pytest.fixture
async def site():
    """Serves `site.pages[name]`: a text, with its ETag, or a handler."""
    pages, answers = {}, Counter()

    async def serve(request):
        page = pages.get(request.match_info["name"])
        if callable(page):
            response = await page(request)
        elif page is None:
            response = web.Response(status=404)
        elif request.headers.get("If-None-Match") == f'"{hash(page)}"':
            response = web.Response(status=304)
        else:
            response = web.Response(text=page, headers={"ETag": f'"{hash(page)}"'})
        answers[response.status] += 1
        return response

    app = web.Application()
    app.router.add_get("/{name}", serve)
    async with TestServer(app) as server:
        server.pages, server.answers = pages, answers
        server.url = lambda name: str(server.make_url(f"/{name}"))
        yield server


@pytest.fixture
def poll(embedded_kafka, site, tmp_path):
    """Starts afresh each time, as after a restart."""

    async def run(*names, rounds=1, timeout_s=PATIENCE_S):
        settings = IngestSettings(embedded_kafka, tmp_path / "state", 0.05, timeout_s)
        async with open_ingester(settings) as ingester:
            await ingester.run(map(site.url, names), rounds)
        return ingester

    return run


async def published(kafka):
    records = await read_all(kafka, KafkaTopic.NEWS)
    return sorted(json.loads(record.value)["text"] for record in records)


async def hang(_):
    await asyncio.Event().wait()


async def test_no_entry_is_published_twice_across_restarts_or_feeds(poll, site, embedded_kafka):
    site.pages.update(a=rss_of("Fees", "Ferry"), b=rss_of("Ferry"), c=json.dumps(JSON_FEED))
    await poll("a", "b", "c")
    site.pages["a"] = rss_of("Mayor", "Fees")
    await poll("a", "b", "c")
    assert await published(embedded_kafka) == ["Fees", "Ferry", "Ferry fees rise", "Mayor"]
    assert site.answers == {200: 4, 304: 2}


async def test_an_entry_that_the_broker_did_not_take_is_sent_later(poll, site, embedded_kafka):
    async def refuse(*_):
        raise InputError("refused")

    site.pages["a"] = rss_of("Fees")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Publisher, "publish", refuse)
        assert (await poll("a")).failing
    await poll("a")
    assert await published(embedded_kafka) == ["Fees"]


async def test_a_stop_in_the_middle_of_publishing_repeats_nothing(poll, site, embedded_kafka):
    publish = Publisher.publish

    async def stopped_before_the_reply(*arguments):
        await publish(*arguments)
        running.cancel()
        await asyncio.sleep(0.05)

    site.pages["a"] = rss_of("Fees")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Publisher, "publish", stopped_before_the_reply)
        running = asyncio.create_task(poll("a"))
        await asyncio.wait([running])
    await poll("a")
    assert await published(embedded_kafka) == ["Fees"]


async def test_dead_feeds_do_not_hold_up_a_live_one(poll, site):
    site.pages.update(hangs=hang, page="<html></html>", live=rss_of("Fees"))
    async with alongside(poll("hangs", "gone", "page", "live", rounds=math.inf, timeout_s=3600)):
        await eventually(lambda: site.answers[304] >= 3)


async def test_failures_and_silence_show_in_the_metrics(poll, site):
    site.pages.update(hangs=hang, a=rss_of("Fees"))
    await poll("a")
    restarted = time.time()
    sample = (await poll("a")).metrics.registry.get_sample_value
    feed = {"feed": site.url("a")}
    assert sample("newsieve_feed_last_entry_timestamp_seconds", feed) < restarted
    assert sample("newsieve_feed_last_success_timestamp_seconds", feed) > restarted
    sample = (await poll("hangs", timeout_s=0.05)).metrics.registry.get_sample_value
    assert (
        sample("newsieve_feed_polls_total", {"feed": site.url("hangs"), "outcome": "failed"}) == 1
    )


@pytest.mark.parametrize("as_date", [False, True])
async def test_retry_after_is_obeyed_also_across_a_restart(poll, site, as_date):
    async def busy(_):
        when = formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"
        return web.Response(status=429, headers={"Retry-After": when})

    site.pages["a"] = busy
    await poll("a", rounds=2)
    await poll("a")
    assert site.answers == {429: 1}


async def test_a_redirect_may_not_lead_to_another_private_host(site):
    async def moved(request):
        host = request.query["to"]
        return web.Response(status=301, headers={"Location": f"http://{host}:{site.port}/a"})

    site.pages.update(moved=moved, a=rss_of("Fees"))
    async with polling.FeedClient(PATIENCE_S) as client:
        assert b"Fees" in (await client.poll(site.url("moved?to=127.0.0.1"), ("", ""))).data
        with pytest.raises(InputError, match="a private address"):
            await client.poll(site.url("moved?to=localhost"), ("", ""))


async def test_a_download_past_the_limit_is_refused(site, monkeypatch):
    monkeypatch.setattr(polling, "FEED_BYTES", 100)
    site.pages["a"] = rss_of("Fees")
    async with polling.FeedClient(PATIENCE_S) as client:
        with pytest.raises(InputError, match="over the limit"):
            await client.poll(site.url("a"), ("", ""))


def test_each_failure_doubles_the_pause_up_to_an_hour():
    pauses = [pause_after(failures, 300) for failures in (0, 1, 2, 5000)]
    assert pauses == pytest.approx([315, 630, 1260, 3780], rel=0.051)


def test_a_feeds_name_keeps_secrets_out_and_feeds_apart():
    first, second = (feed_name(f"https://me:word@a.example/feed?key={key}") for key in "xy")
    assert first != second
    assert first.partition("#")[0] == "https://a.example/feed"


def test_state_of_a_newer_format_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "state")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(NewsieveError, match="has format 99"), open_state(tmp_path / "state"):
        pass


async def test_the_command_follows_an_opml_file_until_it_is_stopped(kafka, site, tmp_path):
    site.pages["a"] = rss_of("Fees")
    outlines = "".join(f'<outline xmlUrl="{site.url(name)}"/>' for name in ("a", "gone"))
    (tmp_path / "feeds.opml").write_text(f"<opml><body>{outlines}</body></opml>")
    arguments = [
        "ingest",
        tmp_path / "feeds.opml",
        "--state",
        tmp_path / "state",
        *broker_flags(kafka),
    ]
    port = free_port()
    process = subprocess.Popen(
        [sys.executable, "-m", "newsieve", *arguments, f"--metrics-port={port}"]
    )
    try:
        await wait_for_records(kafka, KafkaTopic.NEWS, 1)
        assert site.url("a") in fetch(f"http://127.0.0.1:{port}/metrics")
    finally:
        process.terminate()
    assert await asyncio.to_thread(process.wait, PATIENCE_S) == 0
    again = await run_command(*arguments, "--once")
    assert (again.returncode, again.stderr) == (1, f"{site.url('gone')}: HTTP status 404\n")
    assert await published(kafka) == ["Fees"]
