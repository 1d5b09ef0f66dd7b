import asyncio
import json
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import numpy as np
import pytest

from newsieve.models.topics.settings import TopicSettings
from newsieve.models.topics.snapshot import decode, digest_of
from newsieve.schemas import Item
from newsieve.schemas.errors import BundleError, SettingsError
from newsieve.schemas.knowledge import Decision, Ruling
from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.reader import open_reader
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.knowledge import entry_message
from newsieve.stream.lifetime import alongside
from newsieve.stream.settings import WorkerSettings
from newsieve.stream.topics.metrics import TopicMetrics
from newsieve.stream.topics.settings import LearnerSettings
from newsieve.stream.topics.snapshots import KEY
from support.kafka import read_all, send, wait_for_verdicts
from support.planted_topics import Theme, planted_snapshot, texts_of, themes, with_narrative
from support.worker_process import PATIENCE_S, broker_flags, eventually, run_command

NEW = Theme(50)


def learner(kafka, metrics=None, **options):
    from newsieve.stream.topics.learner import learn

    settings = LearnerSettings(kafka, TopicSettings(rank=12), interval_s=0.1, **options)
    return learn(settings, planted_snapshot(), metrics or TopicMetrics())


async def send_verdicts(kafka, texts):
    labels = ["suspect" if text.split()[0] in NEW.words else "unflagged" for text in texts]
    verdicts = [
        {"id": f"v{number}", "text": text, "label": label, "language": "en"}
        for number, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    await send(kafka, KafkaTopic.VERDICTS, verdicts)


@asynccontextmanager
async def snapshots(kafka):
    """Gives a function that waits for the next snapshot with some property."""
    async with open_reader(kafka, KafkaTopic.TOPIC_MODEL) as reader:

        async def next_with(condition):
            found = (
                decode(records[-1].value, "test") async for records in reader.live() if records
            )
            return await asyncio.wait_for(
                anext(it async for it in found if condition(it)), PATIENCE_S
            )

        yield next_with


def has_seen(items):
    return lambda snapshot: snapshot.progress and snapshot.progress.window.seen >= items


async def test_a_narrative_in_a_backlog_rises_in_watch_and_in_the_metrics(kafka):
    await send_verdicts(kafka, texts_of(themes(10), 3000))
    await send_verdicts(kafka, with_narrative(texts_of(themes(10), 3000, seed=1), NEW))
    metrics = TopicMetrics()

    async with snapshots(kafka) as next_with, alongside(learner(kafka, metrics)):
        await next_with(has_seen(6000))
        watched = await run_command("topics", "watch", "--once", "--rising", *broker_flags(kafka))

    [row] = map(json.loads, watched.stdout.splitlines())
    assert set(row["words"]) <= set(NEW.words)
    assert (row["flagged"], row["items_seen"]) == (1, 6000)
    labels = {"topic": row["topic"], "words": " ".join(row["words"][:4])}
    assert metrics.registry.get_sample_value("newsieve_topic_rising", labels) == 1
    assert metrics.registry.get_sample_value("newsieve_topic_flagged_share", labels) == 1


async def test_a_restart_keeps_the_topics_and_counts_each_item_once(kafka):
    await send_verdicts(kafka, texts_of(themes(12), 1000))
    async with snapshots(kafka) as next_with:
        async with alongside(learner(kafka)):
            before = await next_with(has_seen(1000))
        await send_verdicts(kafka, texts_of(themes(12), 700, seed=1))
        revision = {"id": "v1", "text": "seen before", "label": "satire", "revision": 1}
        await send(kafka, KafkaTopic.VERDICTS, [b"\xff", Message(b"v2", None), revision])

        async with alongside(learner(kafka)):
            after = await next_with(has_seen(1700))

    assert after.progress.window.seen == 1700
    for theme in themes(12):
        assert theme.cosines(after.model).argmax() == theme.cosines(before.model).argmax()


@pytest.mark.parametrize("undo", ["undone", "withdrawn"])
async def test_class_models_learn_from_standing_decisions_and_never_from_verdicts(kafka, undo):
    [text] = texts_of([NEW], 1)
    decision = Decision(
        item=Item(text=text),
        ruling=Ruling.FALSE,
        revision=1,
        reviewer="desk",
        decided_at=datetime.now(UTC),
    )
    undone = decision.model_copy(update={"ruling": Ruling.UNDONE, "revision": 2})
    reversal = entry_message(undone) if undo == "undone" else Message(decision.key.encode(), None)

    def knows(label):
        return lambda snapshot: text.split()[0] in snapshot.classes[label].words

    await send_verdicts(kafka, texts_of([NEW, *themes(3)], 300))
    async with snapshots(kafka) as next_with, alongside(learner(kafka)):
        untaught = await next_with(has_seen(300))
        await send(kafka, KafkaTopic.KNOWLEDGE, [entry_message(decision)])
        taught = await next_with(knows("false"))
        await send(kafka, KafkaTopic.KNOWLEDGE, [reversal])
        restored = await next_with(lambda snapshot: not knows("false")(snapshot))

    assert not knows("false")(untaught)
    assert not knows("true")(taught)
    np.testing.assert_array_equal(
        restored.classes["false"].counts, untaught.classes["false"].counts
    )


async def test_a_worker_uses_the_newest_snapshot_and_outlives_a_damaged_one(
    kafka, fresh_classifier, caplog
):
    from newsieve.stream.worker import running_worker

    await send_verdicts(kafka, texts_of(themes(12), 500))
    async with snapshots(kafka) as next_with, alongside(learner(kafka)):
        await next_with(has_seen(500))
    newest = (await read_all(kafka, KafkaTopic.TOPIC_MODEL))[-1].value

    async with running_worker(WorkerSettings(kafka), fresh_classifier):
        await send(kafka, KafkaTopic.TOPIC_MODEL, [Message(KEY, newest[:-50])])
        await eventually(lambda: "damaged" in caplog.text)
        await send(kafka, KafkaTopic.NEWS, [{"id": "new", "text": texts_of(themes(1), 1)[0]}])
        verdict = (await wait_for_verdicts(kafka, ["new"]))["new"]

    assert verdict["topic_snapshot"] == digest_of(newest)
    assert verdict["topic"]["id"].startswith("live-")


async def test_of_two_learners_one_stops_and_says_why(kafka):
    async with snapshots(kafka) as next_with:
        with pytest.raises(SettingsError, match="another learner is publishing"):
            async with alongside(learner(kafka), learner(kafka, sample_every=2)):
                for rounds in range(1, 20):
                    await send_verdicts(kafka, texts_of(themes(12), 600))
                    await next_with(has_seen(250 * rounds))


async def test_an_unreadable_snapshot_is_replaced_only_on_request(kafka):
    await send(kafka, KafkaTopic.TOPIC_MODEL, [Message(KEY, b"not a snapshot")])
    with pytest.raises(BundleError, match="--fresh"):
        await learner(kafka)

    await send_verdicts(kafka, texts_of(themes(12), 300))
    metrics = TopicMetrics()
    async with alongside(learner(kafka, metrics, fresh=True)):
        await eventually(lambda: next(metrics.collect()).samples)
    assert decode((await read_all(kafka, KafkaTopic.TOPIC_MODEL))[-1].value, "test").progress


async def test_watch_without_a_learner_says_what_to_start(kafka):
    watched = await run_command("topics", "watch", "--once", *broker_flags(kafka))
    assert watched.returncode == 2
    assert "newsieve topics learn" in watched.stderr
