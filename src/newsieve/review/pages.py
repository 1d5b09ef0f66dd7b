"""What can be fetched: the page, the parts of it that change, and pictures."""

import asyncio
import io
from pathlib import Path

from aiohttp import web
from PIL import Image

from newsieve.classifier import Classifier
from newsieve.classifier.heat_maps import draw_heat_map
from newsieve.features.picture import fit_within, picture_bytes, read_picture
from newsieve.models.topics.summary import TopicSummary
from newsieve.review.guard import HEALTH_PATH
from newsieve.review.queue import ReviewQueue
from newsieve.review.rendering import render
from newsieve.schemas import Item

_LISTED_GROUPS = 100
_PICTURE_SIDE = 1024


class Pages:
    def __init__(self, queue: ReviewQueue, classifier: Classifier) -> None:
        self.rising: list[TopicSummary] = []
        self._queue = queue
        self._classifier = classifier

    def routes(self) -> list[web.AbstractRouteDef]:
        return [
            web.get("/", self._page),
            web.get("/queue", self._queue_part),
            web.get("/item", self._item_part),
            web.get("/topics", self._topics_part),
            web.get("/picture", self._picture),
            web.get("/heat-map", self._heat_map),
            web.get(HEALTH_PATH, self._health),
            web.static("/static", Path(__file__).with_name("static")),
        ]

    async def _page(self, request: web.Request) -> web.Response:
        queue = await asyncio.to_thread(self._queue_values, request)
        return render("page.html", rising=self.rising, **queue)

    async def _queue_part(self, request: web.Request) -> web.Response:
        return render("queue.html", **await asyncio.to_thread(self._queue_values, request))

    async def _item_part(self, request: web.Request) -> web.Response:
        return render("item.html", **await asyncio.to_thread(self._item_values, request))

    async def _topics_part(self, _: web.Request) -> web.Response:
        return render("topics.html", rising=self.rising)

    async def _picture(self, request: web.Request) -> web.Response:
        return _jpeg_reply(await asyncio.to_thread(_redrawn, self._item(request)))

    async def _heat_map(self, request: web.Request) -> web.Response:
        models = self._classifier.bundle, self._classifier.backend
        return _jpeg_reply(await asyncio.to_thread(draw_heat_map, self._item(request), *models))

    async def _health(self, _: web.Request) -> web.Response:
        return web.Response(text="alive\n")

    def _queue_values(self, request: web.Request) -> dict[str, object]:
        decided = request.query.get("view") == "decided"
        listing = self._queue.listing(decided, _LISTED_GROUPS)
        return {"decided": decided, "listing": listing}

    def _item_values(self, request: web.Request) -> dict[str, object]:
        members = self._queue.alike(request.query.get("id", ""))
        return {"members": members, "flagged": members[0].read() if members else None}

    def _item(self, request: web.Request) -> Item:
        if member := self._queue.member(request.query.get("id", "")):
            return member.read().item
        raise web.HTTPNotFound


def _redrawn(item: Item) -> bytes:
    """A browser never gets the sender's own bytes, nor a link to the sender's host."""
    pixels = fit_within(read_picture(picture_bytes(item.image or "")).pixels, _PICTURE_SIDE)
    Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG", quality=90)
    return jpeg.getvalue()


def _jpeg_reply(jpeg: bytes | None) -> web.Response:
    if jpeg is None:
        raise web.HTTPNotFound
    return web.Response(body=jpeg, content_type="image/jpeg")
