import asyncio
import json
import sys
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

from newsieve.stream.kafka.settings import KafkaTopic
from support.browser import CHROMIUM, browser_page
from support.kafka import send
from support.known_things import LINK
from support.worker_process import PATIENCE_S, broker_flags

MARKUP = "<img src=x onerror=alert(1)> Mayor sells <b>parks</b> to </h2><script>alert(2)</script>"
ITEM = {"id": 'a/1 "&<é>', "text": MARKUP, "source": "theonion.com", "url": "javascript:alert(3)"}


@asynccontextmanager
async def subscriber(kafka):
    """Gives a function that awaits the next verdict that `newsieve subscribe` prints."""
    command = [sys.executable, "-m", "newsieve", "subscribe", "--from-start", *broker_flags(kafka)]
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)

    async def next_verdict():
        return json.loads(await asyncio.wait_for(process.stdout.readline(), PATIENCE_S))

    try:
        yield next_verdict
    finally:
        process.kill()
        await process.wait()


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
async def test_one_key_takes_a_flagged_item_to_a_revised_verdict(kafka, start_worker, open_desk):
    start_worker(kafka)
    async with open_desk(kafka) as desk, subscriber(kafka) as next_verdict, browser_page() as page:
        mishaps, requested = [], []
        page.on("dialog", mishaps.append)
        page.on("pageerror", mishaps.append)
        page.on("request", lambda request: requested.append(request.url))
        await page.goto(desk.url)
        await expect(page.locator("main")).to_contain_text("Nothing here")

        await send(kafka, KafkaTopic.NEWS, [ITEM])
        assert (await next_verdict())["label"] == "satire"
        await expect(page.locator("main h2")).to_have_text(MARKUP)
        await expect(page.locator(".row .title")).to_have_text(MARKUP)
        assert await page.locator("main img, main script, main a, h2 b").count() == 0

        await page.fill("#reviewer", "night desk")
        await page.keyboard.press("Escape")
        for key, typed in (("n", "<i>safe</i> fc"), ("l", LINK)):
            await page.keyboard.press(key)
            await page.keyboard.type(f"{typed}\n")
        await page.keyboard.press("Control+c")
        await page.keyboard.press("f")
        revised = await next_verdict()
        cited = revised["evidence"][0]
        assert (revised["id"], revised["label"], revised["revision"]) == (ITEM["id"], "debunked", 1)
        assert (cited["kind"], cited["url"]) == ("review", LINK)
        assert "night desk" in cited["summary"] and cited["summary"].endswith("<i>safe</i> fc")

        await send(kafka, KafkaTopic.NEWS, [ITEM])
        replayed = await next_verdict()
        assert (replayed["label"], replayed["revision"]) == ("debunked", 1)

        await expect(page.locator("main")).to_contain_text("Nothing here")
        await page.keyboard.press("u")
        undone = await next_verdict()
        assert (undone["label"], undone["revision"]) == ("satire", 2)
        await expect(page.locator("main h2")).to_have_text(MARKUP)

        await page.keyboard.press("t")
        await page.keyboard.type("The council votes on the new library budget tomorrow\n")
        await expect(page.locator("#tried .badge")).to_be_visible()
        assert not mishaps
        assert all(url.startswith(desk.url) for url in requested)
