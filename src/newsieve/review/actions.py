"""What can be posted: a ruling, and items to classify."""

import asyncio
from typing import Annotated

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from newsieve.classifier import Classifier
from newsieve.review.desk import ConflictError, Desk, RulingRequest
from newsieve.review.rendering import render
from newsieve.schemas import Item
from newsieve.schemas.errors import NewsieveError, describe

MOST_ITEMS = 512

_Given = Annotated[Item, BeforeValidator(lambda it: {"text": it} if isinstance(it, str) else it)]
_ONE: TypeAdapter[Item] = TypeAdapter(_Given)
_MANY: TypeAdapter[list[Item]] = TypeAdapter(
    Annotated[list[_Given], Field(max_length=MOST_ITEMS, fail_fast=True)]
)


class Actions:
    def __init__(self, desk: Desk, classifier: Classifier) -> None:
        self._desk = desk
        self._classifier = classifier

    def routes(self) -> list[web.AbstractRouteDef]:
        return [web.post("/decide", self._decide), web.post("/classify", self._classify)]

    async def _decide(self, request: web.Request) -> web.Response:
        ruling = RulingRequest.model_validate_json(await request.read())
        return web.json_response({"items": await self._desk.decide(ruling)})

    async def _classify(self, request: web.Request) -> web.Response:
        """One item gives one verdict, and a list gives a list. Nothing is published."""
        body = await request.read()
        is_list = body.lstrip().startswith(b"[")
        items = _MANY.validate_json(body) if is_list else [_ONE.validate_json(body)]
        verdicts = await asyncio.to_thread(self._classifier.classify, items)
        if request.headers.get(hdrs.ACCEPT) == "text/html":
            return render("tried.html", verdicts=verdicts)
        reply = to_json(verdicts if is_list else verdicts[0])
        return web.Response(body=reply, content_type="application/json")


@web.middleware
async def report_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        status, reason = 400, describe(error)
    except web.HTTPRequestEntityTooLarge:
        status, reason = 413, f"the limit on a request is {request.client_max_size:,} bytes"
    except ConflictError as error:
        status, reason = 409, str(error)
    except NewsieveError as error:
        status, reason = 503 if error.retriable else 400, str(error)
    return web.json_response({"error": reason}, status=status)
