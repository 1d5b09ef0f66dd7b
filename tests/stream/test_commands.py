"""The stream's commands, run as a user runs them."""

import asyncio
import json
import signal
import sys
from pathlib import Path
from subprocess import PIPE

import psutil

from newsieve.stream.demo import SAMPLE_FEED
from newsieve.stream.kafka.publisher import Message
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.messages import verdict_message
from support.kafka import read_all, send, wait_for_records, wait_for_verdicts
from support.ports import free_port
from support.worker_process import broker_flags, eventually, run_command

SAMPLE = [json.loads(line) for line in Path(SAMPLE_FEED).read_text().splitlines()]
SAMPLE_IDS = [row["id"] for row in SAMPLE]


def rows_of(output):
    return [json.loads(line) for line in output.splitlines()]


def labels_of(output):
    return {row["id"]: row["label"] for row in rows_of(output)}


async def test_kafka_s_own_consumer_reads_the_labels_that_classify_gives(
    kafka_server, real_kafka, start_worker
):
    worker = start_worker(real_kafka)
    replayed = await run_command("replay", SAMPLE_FEED, *broker_flags(real_kafka))
    assert (replayed.returncode, replayed.stdout) == (0, "")
    assert f"Sent {len(SAMPLE)} items" in replayed.stderr
    await wait_for_verdicts(real_kafka, SAMPLE_IDS)
    printed = kafka_server.run_tool(
        "org.apache.kafka.tools.consumer.ConsoleConsumer",
        *("--topic", real_kafka.topic(KafkaTopic.VERDICTS), "--from-beginning"),
        *("--max-messages", str(len(SAMPLE))),
    )
    assert labels_of(printed) == labels_of((await run_command("classify", SAMPLE_FEED)).stdout)
    assert await worker.terminate() == 0


async def test_a_worker_reports_on_loopback_only(kafka, start_worker):
    worker = start_worker(kafka)
    await send(kafka, KafkaTopic.NEWS, [*SAMPLE, b"not JSON"])
    await worker.wait_ready()
    await eventually(lambda: worker.metric("newsieve_batch_size_sum") == len(SAMPLE) + 1)
    assert worker.metric("newsieve_items_total") == len(SAMPLE)
    assert worker.metric("newsieve_latency_seconds_count") == len(SAMPLE)
    assert worker.metric("newsieve_dead_letters_total", reason="unreadable") == 1
    assert worker.metric("newsieve_stage_seconds_count", stage="bert") > 0
    assert worker.metric("newsieve_bundle_info") == worker.metric("newsieve_ready") == 1
    assert worker.get("/health")[0] == 200
    sockets = psutil.Process(worker.process.pid).net_connections()
    listening = [tuple(it.laddr) for it in sockets if it.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", worker.metrics_port)]


async def test_a_subscriber_in_a_group_goes_on_from_where_it_stopped(real_kafka, fresh_classifier):
    async def publish(text):
        (verdict,) = fresh_classifier.classify([text])
        await send(real_kafka, KafkaTopic.VERDICTS, [verdict_message(verdict)])

    flags = ["subscribe", *broker_flags(real_kafka)]
    await publish("Too early")
    first = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "newsieve", *flags, "--group", "desk", stdout=PIPE, stderr=PIPE
    )
    assert b"Listening" in await first.stderr.readline()
    await publish("Seen live")
    assert json.loads(await first.stdout.readline())["text"] == "Seen live"
    first.send_signal(signal.SIGINT)
    assert await first.wait() == 0

    await publish("Ferry service resumes after storm damage is repaired")
    await send(real_kafka, KafkaTopic.VERDICTS, [Message(b"gone", None)])
    second = await run_command(*flags, "--group", "desk", "--to-end")
    ferry, deletion = sorted(rows_of(second.stdout), key=len, reverse=True)
    assert ferry["text"].startswith("Ferry") and deletion == {"id": "gone", "deleted": True}
    short = await run_command(*flags, "--from-start", "--to-end", "--label", "uncertain")
    assert sorted(row["text"] for row in rows_of(short.stdout)) == ["Seen live", "Too early"]


async def test_dead_letters_are_listed_and_retried_once(kafka_server, real_kafka, start_worker):
    # A topic made by hand takes 1 MB, so the large letter has to be cut.
    topic = real_kafka.topic(KafkaTopic.DEAD_LETTERS)
    kafka_server.run_tool("org.apache.kafka.tools.TopicCommand", "--create", "--topic", topic)
    values = [b"\x1b[2J\xff", b"a" * 2_000_000]
    await send(real_kafka, KafkaTopic.SOCIAL, [Message(b"key", value) for value in values])
    worker = start_worker(real_kafka)
    await wait_for_records(real_kafka, KafkaTopic.DEAD_LETTERS, 2)
    await worker.terminate()

    flags = broker_flags(real_kafka)
    table = (await run_command("dead-letters", "list", "--format", "table", *flags)).stdout
    assert table.count(real_kafka.topic(KafkaTopic.SOCIAL)) == 2
    assert "\\xff" in table and "\x1b" not in table
    retried = await run_command("dead-letters", "retry", *flags)
    assert retried.returncode == 1 and "only its start was kept" in retried.stderr
    assert "Sent 0 back" in (await run_command("dead-letters", "retry", *flags)).stderr
    assert (await run_command("dead-letters", "list", *flags)).stdout == ""
    social = await read_all(real_kafka, KafkaTopic.SOCIAL)
    assert [record.value for record in social] == [*values, values[0]]


async def test_replay_without_a_broker_says_so_and_exits_2():
    nowhere = KafkaSettings(f"127.0.0.1:{free_port()}")
    result = await run_command("replay", SAMPLE_FEED, *broker_flags(nowhere))
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert nowhere.broker in line and "Connection refused" in line


async def test_the_demo_judges_its_sample_feed_and_ends(tmp_path):
    result = await run_command("demo", "--rate", "500", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert sorted(labels_of(result.stdout)) == SAMPLE_IDS
    assert "items a second" in result.stderr and "p99" in result.stderr
    assert not list(tmp_path.iterdir())


async def test_the_demo_loses_nothing_of_a_file_that_the_embedded_broker_cannot_hold(tmp_path):
    row = {"id": "one partition", "text": SAMPLE[0]["text"], "meta": {"notes": "a" * 100_000}}
    (tmp_path / "big.jsonl").write_text((json.dumps(row) + "\n") * 150)
    result = await run_command("demo", tmp_path / "big.jsonl")
    assert (result.returncode, len(rows_of(result.stdout))) == (0, 150)
