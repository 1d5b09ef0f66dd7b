"""Serves a worker's metrics, health and readiness."""

import asyncio
import errno
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from newsieve.schemas.errors import SettingsError, UnavailableError

logger = logging.getLogger(__name__)

_CHECK_EVERY_S = 1
_CHECK_TIMEOUT_S = 5


class Readiness:
    """The worker is ready when none of its parts has a reason not to be."""

    def __init__(self, *parts: str) -> None:
        self.reasons = dict.fromkeys(parts, "starting")
        self.first_ready = asyncio.Event()

    async def watch(self, part: str, check: Callable[[], Awaitable[None]]) -> None:
        """Keep checking, so that an outage shows also while no items come."""
        while True:
            try:
                await asyncio.wait_for(check(), _CHECK_TIMEOUT_S)
            except (UnavailableError, TimeoutError) as error:
                reason = str(error) or "no answer"
                if part not in self.reasons:
                    logger.warning("Not ready: %s: %s", part, reason)
                self.reasons[part] = reason
                await asyncio.sleep(_CHECK_EVERY_S / 10)
            else:
                if self.reasons.pop(part, None) and not self.reasons:
                    logger.info("Ready.")
                    self.first_ready.set()
                await asyncio.sleep(_CHECK_EVERY_S)


@asynccontextmanager
async def serving_status(
    host: str, ports: range, registry: CollectorRegistry, readiness: Readiness
) -> AsyncIterator[None]:
    async def metrics(_: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_LATEST}
        return web.Response(body=generate_latest(registry), headers=headers)

    async def health(_: web.Request) -> web.Response:
        return web.Response(text="alive\n")

    async def ready(_: web.Request) -> web.Response:
        reasons = "".join(f"{part}: {reason}\n" for part, reason in readiness.reasons.items())
        return web.Response(status=503 if reasons else 200, text=reasons or "ready\n")

    app = web.Application()
    app.add_routes(
        [web.get("/metrics", metrics), web.get("/health", health), web.get("/ready", ready)]
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, host, ports)
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, ports: range) -> None:
    for port in ports:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            if error.errno != errno.EADDRINUSE or port == ports[-1]:
                raise SettingsError(
                    f"Cannot serve metrics on {host}:{port}: {error.strerror}. "
                    "Choose another --metrics-port or --metrics-host."
                ) from error
        else:
            logger.info("Metrics are at http://%s:%d/metrics", host, port)
            return
