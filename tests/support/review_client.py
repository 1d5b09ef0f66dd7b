"""Talks to a review server, and stands in for the worker that fills its queue."""

import asyncio
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from newsieve.schemas import Item, Scores, Verdict
from newsieve.stream.kafka.reader import open_reader
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.messages import flagged_message
from support.known_things import CLAIM
from support.worker_process import PATIENCE_S


@dataclass
class ReviewClient:
    url: str
    http: Any

    async def get(self, path, **options):
        async with self.http.get(path, **options) as reply:
            await reply.read()
            return reply

    async def post(self, path, body, **options):
        async with self.http.post(path, json=body, **options) as reply:
            await reply.read()
            return reply

    async def decide(self, item_id, ruling, **details):
        return await self.post(
            "/decide", {"id": item_id, "ruling": ruling, "reviewer": "desk-1"} | details
        )

    async def listed(self, view="waiting"):
        page = await (await self.get("/queue", params={"view": view})).text()
        return [unquote(found) for found in re.findall(r'data-id="(.*?)"', page)]


def flagged(item_id, text=CLAIM, label="suspect", sampled=False, evidence=(), **fields):
    """A message of the flagged topic."""
    item = Item(id=item_id, text=text, **fields)
    verdict = Verdict(
        label=label,
        scores=Scores(),
        signals={},
        evidence=evidence,
        skipped={},
        model="test",
        decided_at=datetime.now(UTC),
        **item.model_dump(include={"id", "text", "url", "source", "meta"}),
    )
    return flagged_message(verdict, item, sampled)


async def verdicts_of(kafka, item_id, count):
    """The first verdicts for one item, in order, once there are this many."""
    found = []
    async with open_reader(kafka, KafkaTopic.VERDICTS) as reader, asyncio.timeout(PATIENCE_S):
        async for records in reader.live():
            found += [json.loads(it.value) for it in records if it.key == item_id.encode()]
            if len(found) >= count:
                break
    return found
