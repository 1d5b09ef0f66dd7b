import asyncio
from dataclasses import replace

from newsieve.models.bundle import Bundle
from newsieve.models.topics.snapshot import bundled_snapshot, encode
from newsieve.models.topics.summary import TopicSummary
from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.knowledge import current_entries, publish_entries
from newsieve.stream.topics.snapshots import KEY
from support.kafka import send
from support.known_things import CLAIM, LINK, check, decision
from support.picture_samples import jpeg_uri, scene
from support.review_client import flagged, verdicts_of
from support.worker_process import PATIENCE_S


def outline(verdicts):
    return [(verdict["label"], verdict["revision"]) for verdict in verdicts]


async def test_a_ruling_revises_every_copy_and_undoing_it_restores_them(kafka, open_desk):
    await publish_entries(kafka, [check()])
    copies = [flagged("a", meta={"row": 7}), flagged("b", f"Wow! {CLAIM}")]
    await send(kafka, KafkaTopic.FLAGGED, copies)
    async with open_desk(kafka) as desk:
        assert await (await desk.decide("a", "clear", note="a lease")).json() == {"items": 2}
        assert (await desk.listed(), len(await desk.listed("decided"))) == ([], 1)
        assert (await desk.decide("b", "satire")).status == 409
        await desk.decide("b", "undone")
        assert len(await desk.listed()) == 1
    for item_id in "ba":
        verdicts = await verdicts_of(kafka, item_id, 2)
        assert outline(verdicts) == [("unflagged", 1), ("debunked", 2)]
    assert verdicts[0]["meta"] == {"row": 7}
    assert "cleared by desk-1" in verdicts[0]["evidence"][0]["summary"]


async def test_a_decision_is_stored_whole_and_survives_a_restart(kafka, open_desk):
    await send(kafka, KafkaTopic.FLAGGED, [flagged("a", "", image=jpeg_uri(scene()))])
    async with open_desk(kafka) as desk:
        await desk.decide("a", "false", note="an old flood", url=LINK)
    [stored] = await current_entries(kafka)
    assert (stored.reviewer, stored.note, stored.url) == ("desk-1", "an old flood", LINK)
    assert stored.pdq and not stored.item.image
    async with open_desk(kafka) as desk:
        assert (await desk.listed(), await desk.listed("decided")) == ([], ["a"])
        repeat = await desk.post("/classify", {"image": jpeg_uri(scene(), quality=50)})
        assert (await repeat.json())["label"] == "debunked"
    assert outline(await verdicts_of(kafka, "a", 1)) == [("debunked", 1)]


async def test_a_decision_cut_short_or_overtaken_is_published_again(kafka, open_desk):
    await send(kafka, KafkaTopic.FLAGGED, [flagged("a1")])
    await publish_entries(kafka, [decision("satire")])
    async with open_desk(kafka):
        assert outline(await verdicts_of(kafka, "a1", 1)) == [("satire", 1)]
        # As from a worker that judged a replay just before the decision reached it.
        await send(kafka, KafkaTopic.FLAGGED, [flagged("a1")])
        assert outline(await verdicts_of(kafka, "a1", 2)) == [("satire", 1)] * 2


async def test_a_deleted_post_leaves_the_queue(kafka, open_desk):
    await send(kafka, KafkaTopic.FLAGGED, [flagged("a"), Message(b"a", None)])
    async with open_desk(kafka) as desk:
        assert await desk.listed() == []
        assert (await desk.decide("a", "clear")).status == 409


async def test_rising_topics_appear_live(kafka, open_desk):
    topic = TopicSummary(id="t", words=["salmon", "parks"], items=9, share=0.1, rising=True)
    snapshot = replace(bundled_snapshot(Bundle.open()), summaries=[topic])
    async with open_desk(kafka) as desk, asyncio.timeout(PATIENCE_S):
        assert "salmon" not in await (await desk.get("/")).text()
        await send(kafka, KafkaTopic.TOPIC_MODEL, [Message(KEY, encode(snapshot))])
        while "salmon · parks" not in await (await desk.get("/topics")).text():
            await asyncio.sleep(0.1)
