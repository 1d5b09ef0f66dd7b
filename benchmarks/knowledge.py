"""How well fact checks and known pictures are matched, and what 100,000 checks cost the worker.

    python benchmarks/knowledge.py DATA [--only matching|pictures|worker]

data/paraphrases.jsonl is model-labelled: reposts of 200 false claims of claims/snopes.jsonl,
drawn at random, less the obscene and the cut-off ones. Nothing was fitted or chosen on them.
"""

import argparse
import asyncio
import io
import json
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from PIL import Image
from streaming.headlines import HELD_OUT, mixed_headlines
from streaming.traffic import Traffic

from newsieve.classifier import Classifier, ClassifierSettings
from newsieve.features.fingerprint import fingerprint
from newsieve.features.picture import read_picture
from newsieve.feeds.picture_files import data_uri
from newsieve.schemas import Item, Label, Verdict
from newsieve.schemas.knowledge import CLAIM_CHARACTERS, FactCheck, Finding, KnownPicture
from newsieve.stream.kafka.publisher import open_publisher
from newsieve.stream.kafka.reader import open_reader
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic
from newsieve.stream.knowledge import entry_message
from newsieve.stream.messages import item_message
from support.kafka import send
from support.kafka_server import KafkaServer
from support.worker_process import WorkerProcess

Figures = Iterator[tuple[str, str]]

PARAPHRASES = Path(__file__).parent / "data/paraphrases.jsonl"
CHECKS = 100_000
SAMPLED_CLAIMS = 2_000
SEEDED = random.Random(0)
EXCLAMATIONS = [
    "WOW!",
    "OMG!!!",
    "BREAKING:",
    "Unbelievable!",
    "Share this before they delete it!",
    "Wake up, people!",
    "You won't believe this!",
    "Holy cow!",
    "This is insane!",
    "🚨 URGENT 🚨",
]
DENIALS = [
    "It is not true that {}",
    "FALSE: {}",
    "Fact check: {}",
    "No, {}",
    "{} #fakenews",
    "{} This is a hoax.",
    "Is it true that {}?",
    "Nonsense! {}",
    "Experts debunk the claim that {}",
]
FILLERS = ("really", "just", "actually", "literally", "apparently", "totally", "now", "indeed")


def swap(pattern: str, replacement: Callable[[str], str]) -> Callable[[str], str | None]:
    """Changes one random match in a claim; gives None for a claim that has none."""

    def change(claim: str) -> str | None:
        if not (matches := list(re.finditer(pattern, claim))):
            return None
        match = SEEDED.choice(matches)
        return claim[: match.start()] + replacement(match[0]) + claim[match.end() :]

    return change


CHANGES: dict[str, Callable[[str], str | None]] = {
    "another case": lambda claim: SEEDED.choice((str.upper, str.lower, str.title))(claim),
    "hashtags after": lambda claim: f"{claim.rstrip('.')} #WakeUp #truth #news2020",
    "a word made a hashtag": swap(r"\b[A-Z][a-z]+\b", "#{}".format),
    "a link": lambda claim: f"RT @user: {claim} https://short.example/x7?ref=1",
    "an exclamation in front": lambda claim: f"{SEEDED.choice(EXCLAMATIONS)} {claim}",
    "a filler added": swap(" ", lambda _: f" {SEEDED.choice(FILLERS)} "),
    "a filler dropped": swap(r"\b(?:[Tt]he|[Aa]n?|that|has|of|to|in) ", lambda _: ""),
    "negated": swap(r"\b(?:is|are|was|were|has|have|will|can)\b", "{} not".format),
    "denied or questioned": lambda claim: SEEDED.choice(DENIALS).format(claim),
    "a name swapped": swap(r"(?<= )[A-Z][a-z]{2,}", lambda _: "Thornbury"),
    "a number swapped": swap(r"\d+", lambda number: str(int(number) + 3)),
}


def rows_of(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def share(hits: Sequence[object]) -> str:
    return f"{sum(map(bool, hits)) / len(hits):.2%} of {len(hits):,}"


def links(verdict: Verdict) -> list[str | None]:
    return [it.url for it in verdict.evidence if it.kind in ("related", "fact_check")]


def matching(data: Path) -> Figures:
    classifier = Classifier(ClassifierSettings(outlet_list=False))
    classifier.knowledge.add_files([data / "claims/snopes.jsonl"])
    checks = {row["id"]: row for row in rows_of(data / "claims/snopes.jsonl")}
    false_claims = [row["text"] for row in checks.values() if row["label"] == "false"]
    for name, change in CHANGES.items():
        reposts = filter(None, map(change, SEEDED.sample(false_claims, SAMPLED_CLAIMS)))
        verdicts = classifier.classify(reposts)
        yield f"debunked: {name}", share([it.label is Label.DEBUNKED for it in verdicts])

    def closeness(name: str, texts: list[str]) -> Figures:
        close = classifier.assess([Item(text=text) for text in texts]).findings
        yield f"{name}: close enough to be suspect", share(close.resembles_false_claim.tolist())
        yield f"{name}: with any related check", share([bool(it) for it in close.evidence])

    pairs = rows_of(PARAPHRASES)
    verdicts = classifier.classify(pair["text"] for pair in pairs)
    found = [
        (checks[p["fact_check"]]["url"], links(v)) for p, v in zip(pairs, verdicts, strict=True)
    ]
    yield "paraphrases: the right check attached", share([url in urls for url, urls in found])
    yield "paraphrases: the right check first", share([url in urls[:1] for url, urls in found])
    yield from closeness("paraphrases", [pair["text"] for pair in pairs])

    files = ("satire/dev.jsonl", "satire/unseen_outlets.jsonl")
    news = [row["text"] for name in files for row in rows_of(data / name) if row["label"] == "news"]
    yield "news: debunked", share([it.label is Label.DEBUNKED for it in classifier.classify(news)])
    yield from closeness("news", news)


def pictures(data: Path) -> Figures:
    classifier = Classifier.load()
    originals = []
    for path in sorted((data / "pairs/images").iterdir()):
        pixels = read_picture(path.read_bytes()).pixels
        if pdq := fingerprint(pixels):
            known = KnownPicture(
                pdq=pdq.hex(), finding=Finding.FALSE, rating="Altered", url="https://checks.example"
            )
            classifier.knowledge.add([known])
            originals.append(Image.fromarray(pixels))

    def debunked(images: Sequence[Image.Image], scale: float, quality: int) -> str:
        items = []
        for image in images:
            resized = image.resize((round(image.width * scale), round(image.height * scale)))
            resized.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
            items.append(Item(image=data_uri(jpeg.getvalue())))
        return share([it.label is Label.DEBUNKED for it in classifier.classify(items)])

    yield "known pictures at JPEG quality 30", debunked(originals, 1, 30)
    yield "known pictures at half size, quality 60", debunked(originals, 0.5, 60)
    others = [data / "casia1" / row["image"] for row in rows_of(data / "casia1/train.jsonl")]
    yield "other pictures", debunked([Image.open(it).convert("RGB") for it in others], 1, 90)


def many_checks(data: Path) -> list[FactCheck]:
    """Every claim in the data, made up to the number with satirical headlines."""
    texts = [row["text"] for path in sorted(data.glob("claims/*.jsonl")) for row in rows_of(path)]
    texts += [it["text"] for it in rows_of(data / "satire/train.jsonl") if it["label"] == "satire"]
    texts = [text[:CLAIM_CHARACTERS] for text in texts * 2][:CHECKS]
    return [false_check(text, number) for number, text in enumerate(texts)]


def false_check(claim: str, number: int) -> FactCheck:
    url = f"https://checks.example/fact-check/{number}"
    return FactCheck(claim=claim, finding=Finding.FALSE, rating="False", url=url)


async def seconds_to_take_effect(kafka: KafkaSettings, number: int) -> float:
    """From publishing a check until a repeat of its claim comes back debunked."""
    claim = f"The harbour at Thornbury was drained {number} times to hide a submarine"
    async with (
        open_publisher(kafka) as publisher,
        open_reader(kafka, KafkaTopic.VERDICTS, from_start=False) as reader,
    ):
        started = time.perf_counter()
        await publisher.publish(KafkaTopic.KNOWLEDGE, [entry_message(false_check(claim, number))])
        await publisher.publish(KafkaTopic.NEWS, [item_message(Item(text=claim))])
        async for records in reader.live():
            if any(json.loads(it.value or b"{}").get("label") == "debunked" for it in records):
                break
            await publisher.publish(KafkaTopic.NEWS, [item_message(Item(text=claim))])
    return time.perf_counter() - started


def worker(data: Path) -> Figures:
    """Two workers, one with the checks, take turns on the same headlines."""
    headlines = mixed_headlines(data, HELD_OUT)
    with TemporaryDirectory() as folder, KafkaServer(folder) as broker, ExitStack() as stack:
        bare, loaded = (KafkaSettings(broker.address, prefix) for prefix in ("bare", "loaded"))
        asyncio.run(send(loaded, KafkaTopic.KNOWLEDGE, map(entry_message, many_checks(data))))
        sides = []
        for kafka in (bare, loaded):
            running = WorkerProcess(kafka, Path(folder))
            stack.callback(running.kill)
            asyncio.run(running.wait_ready())
            process = psutil.Process(running.process.pid)
            yield f"{kafka.topic_prefix}: CPU-seconds to start", f"{_cpu_s(process):.1f}"
            traffic = stack.enter_context(closing(Traffic(kafka)))
            traffic.seconds_for(headlines[:1000])
            sides.append((process, traffic, -_cpu_s(process)))
        for start in range(1000, len(headlines), 2000):
            for _, traffic, _ in sides:
                traffic.seconds_for(headlines[start : start + 2000])
        rates = [(len(headlines) - 1000) / (_cpu_s(it) + before) for it, _, before in sides]
        yield "headlines per CPU-second, bare and loaded", f"{rates[0]:,.0f} and {rates[1]:,.0f}"
        yield f"throughput kept with {CHECKS:,} checks", f"{rates[1] / rates[0]:.0%}"
        megabytes = [f"{process.memory_info().rss / 10**6:.0f}" for process, _, _ in sides]
        yield "memory in MB, bare and loaded", " and ".join(megabytes)
        delays = [asyncio.run(seconds_to_take_effect(loaded, number)) for number in range(5)]
        yield "seconds until a new check counts, worst of 5", f"{max(delays):.2f}"


def _cpu_s(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))


def main() -> None:
    parts = {part.__name__: part for part in (matching, pictures, worker)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds claims/ and satire/")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        for measure, figure in parts[name](arguments.data):
            print(f"{measure:<48}{figure}", flush=True)


if __name__ == "__main__":
    main()
