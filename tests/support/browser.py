"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import asynccontextmanager

from support.worker_process import PATIENCE_S

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@asynccontextmanager
async def browser_page(**context):
    from playwright.async_api import async_playwright, expect

    expect.set_options(timeout=PATIENCE_S * 1000)
    async with async_playwright() as playwright:
        # No name resolves, so neither the page nor the browser can reach another host.
        flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        try:
            page = await browser.new_page(**context)
            page.set_default_timeout(PATIENCE_S * 1000)
            yield page
        finally:
            await browser.close()
