"""Puts the review page together: the followers, the desk and the web server."""

import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from aiohttp import web

from newsieve.classifier import Classifier
from newsieve.review.actions import Actions, report_errors
from newsieve.review.desk import Desk
from newsieve.review.guard import add_safety_headers, guard, is_loopback
from newsieve.review.pages import Pages
from newsieve.review.settings import ReviewSettings
from newsieve.schemas.errors import SettingsError
from newsieve.schemas.limits import MESSAGE_BYTES
from newsieve.stream.kafka.publisher import open_publisher
from newsieve.stream.kafka.reader import Record, following
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.knowledge import apply_knowledge
from newsieve.stream.lifetime import alongside
from newsieve.stream.topics.snapshots import apply_snapshots, newest_snapshot


@asynccontextmanager
async def serving_review(
    kafka: KafkaSettings, classifier: Classifier, settings: ReviewSettings
) -> AsyncIterator[str]:
    """Gives the page's link, once the queue and all that is known have been read."""
    token = settings.token
    made_up = None if token or is_loopback(settings.host) else secrets.token_urlsafe(24)
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        desk = Desk(classifier, await enter(open_publisher(kafka)))
        pages = Pages(desk.queue, classifier)

        def take_snapshots(records: list[Record]) -> None:
            apply_snapshots(classifier, records)
            if snapshot := newest_snapshot(records):
                pages.rising = snapshot.rising()

        # Decisions come before the queue, which is checked against them as it is read.
        await enter(following(kafka, KafkaTopic.KNOWLEDGE, partial(apply_knowledge, classifier)))
        await enter(following(kafka, KafkaTopic.TOPIC_MODEL, take_snapshots, newest_only=True))
        await enter(following(kafka, KafkaTopic.FLAGGED, desk.take_flagged))
        await enter(alongside(desk.keep_repairing()))

        app = web.Application(
            middlewares=[guard(token or made_up), report_errors], client_max_size=MESSAGE_BYTES
        )
        app.on_response_prepare.append(add_safety_headers)
        app.add_routes([*pages.routes(), *Actions(desk, classifier).routes()])
        # An access log would hold the token.
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        url = await _listen(runner, settings)
        # A token of the user's own choosing stays out of the logs.
        yield f"{url}?token={made_up}" if made_up else url


async def _listen(runner: web.AppRunner, settings: ReviewSettings) -> str:
    try:
        await web.TCPSite(runner, settings.host, settings.port).start()
    except OSError as error:
        raise SettingsError(
            f"Cannot serve the review page on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another --port or --host."
        ) from error
    host, port = runner.addresses[0][:2]
    host = "localhost" if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
