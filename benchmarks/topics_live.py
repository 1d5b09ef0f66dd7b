"""The live model: one pass against a batch fit, how soon a narrative rises, and its speed.

python benchmarks/topics_live.py DATA
"""

import argparse
import random
import time
from collections.abc import Callable
from copy import copy
from itertools import islice
from pathlib import Path

from newsieve.features.documents import Wording, spellings, to_documents
from newsieve.features.text import prepare
from newsieve.feeds.reader import Reader
from newsieve.models.topics.em import to_factors
from newsieve.models.topics.learning import fit
from newsieve.models.topics.live import ITEMS_PER_UPDATE, LiveTopics
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.scoring import TOPIC_SMOOTHING
from newsieve.models.topics.settings import TopicSettings
from newsieve.models.topics.tensor import CpuTensor
from newsieve.models.topics.trends import summarise_trends
from newsieve.stream.topics.settings import LearnerSettings

RARE = "ferry capsized lifeboats harbourmaster manifest smuggled coastguard sabotage".split()
COMMON = "bank voters army border phones tax secret hospital judge farm price week".split()
SHARE = 0.02
HISTORY = 5_000

Teller = Callable[[random.Random, list[str]], list[str]]
# Each makes one item of a narrative, given some ordinary words to pad it with.
NARRATIVES: dict[str, tuple[list[str], Teller]] = {
    "one text, repeated": (RARE, lambda rng, padding: RARE),
    "four of eight rare words, padded": (RARE, lambda rng, padding: rng.sample(RARE, 4) + padding),
    "two rare words, padded": (RARE[:2], lambda rng, padding: RARE[:2] + padding),
    "six of twelve common words": (COMMON, lambda rng, padding: rng.sample(COMMON, 6)),
}


def read(file: Path, most: int | None = None) -> list[Wording]:
    return [Wording(prepare(it.text).words, "en") for it in islice(Reader().items([file]), most)]


def taught(live: LiveTopics, wordings: list[Wording]) -> LiveTopics:
    live.learn(wordings, [False] * len(wordings))
    return live


def one_pass(training: list[Wording], held_out: list[Wording]) -> None:
    documents, spelled = to_documents(held_out), spellings(training + held_out)
    every_term = to_documents(training + held_out).terms

    def likelihood(model: TopicModel) -> float:
        model = model.with_terms(every_term, spelled)
        tensor = CpuTensor(documents.triples(model.rows(documents.terms)))
        return tensor.expect(to_factors(model.counts, TOPIC_SMOOTHING)).log_likelihood

    batch, flat = (
        likelihood(fit(to_documents(training), spelled, TopicSettings(rank))[0]) for rank in (20, 1)
    )
    live = taught(LiveTopics(TopicSettings(20)), training).model
    assert live
    print(
        f"held-out log probability of a triple: batch {batch:.3f}, one pass {likelihood(live):.3f} "
        f"({likelihood(live) / batch - 1:.2%} off), no topics {flat:.3f} ({flat / batch - 1:.2%})"
    )


def items_until_rising(
    live: LiveTopics, later: list[Wording], words: list[str], tell: Teller
) -> int | None:
    rng = random.Random(0)
    marks = to_documents([Wording(words, "en")]).terms
    for start in range(0, len(later), ITEMS_PER_UPDATE):
        batch = [
            Wording(tell(rng, list(it.words[:8])), "en") if rng.random() < SHARE else it
            for it in later[start : start + ITEMS_PER_UPDATE]
        ]
        assert taught(live, batch).model
        for summary in summarise_trends(live.model, live.window):
            top = to_documents([Wording(summary.words[:2], "en")]).terms
            if summary.rising and set(top) <= set(marks):
                return start + len(batch)
    return None


def narratives(name: str, stream: list[Wording]) -> None:
    before = taught(LiveTopics(LearnerSettings.topics), stream[:HISTORY])
    for kind, (words, tell) in NARRATIVES.items():
        found = items_until_rising(copy(before), stream[HISTORY : HISTORY + 5_000], words, tell)
        print(f"{name}, {kind}: rising after {found} items")

    live, alarms, seconds = LiveTopics(LearnerSettings.topics), set(), 0.0
    for start in range(0, len(stream), 1000):
        started = time.process_time()
        assert taught(live, stream[start : start + 1000]).model
        seconds += time.process_time() - started
        alarms |= {it.id for it in summarise_trends(live.model, live.window) if it.rising}
    print(
        f"{name}, no narrative: {len(alarms)} topics rose in {len(stream):,} items; "
        f"{len(stream) / seconds:,.0f} items learned per CPU-second"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    claims = read(data / "claims/politifact_train.jsonl")
    one_pass(claims, read(data / "claims/politifact_test.jsonl"))
    narratives("claims", claims)
    narratives("headlines", read(data / "satire/train.jsonl", 90_000)[40_000:])


if __name__ == "__main__":
    main()
