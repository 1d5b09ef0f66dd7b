from aiokafka import TopicPartition
from hypothesis import given
from hypothesis import strategies as st

from newsieve.stream.kafka.ledger import Ledger

PARTITIONS = [TopicPartition("news", 0), TopicPartition("news", 1), TopicPartition("social", 0)]

# For some partitions: the hole that comes before the batch's run, and the run's length.
batches = st.dictionaries(
    st.sampled_from(PARTITIONS), st.tuples(st.integers(0, 3), st.integers(1, 5)), min_size=1
)
# A batch is fetched, or an open one (chosen by the number) finishes.
steps = st.lists(batches | st.integers(0, 10), max_size=40)


def play(steps):
    """Yield the ledger, the unfinished entries and each partition's end, after every step."""
    ledger, unfinished, ends = Ledger(), [], {}
    for step in [*steps, *[0] * len(steps)]:
        if isinstance(step, dict):
            spans = {}
            for partition, (hole, length) in step.items():
                start = ends.get(partition, 0) + hole
                ends[partition] = start + length
                spans[partition] = range(start, start + length)
            unfinished.append(ledger.enter(spans))
        elif unfinished:
            ledger.finish(unfinished.pop(step % len(unfinished)))
        yield ledger, unfinished, ends


@given(steps)
def test_no_commit_passes_an_unfinished_message(steps):
    for ledger, unfinished, _ in play(steps):
        for entry in unfinished:
            for partition, span in entry.spans.items():
                assert ledger.committable.get(partition, 0) <= span.start
                assert ledger.unsettled(partition) >= len(span)


@given(steps)
def test_commits_never_go_back(steps):
    before = {}
    for ledger, _, _ in play(steps):
        assert all(ledger.committable[partition] >= offset for partition, offset in before.items())
        before = dict(ledger.committable)


@given(steps)
def test_once_all_is_finished_all_is_committable_whatever_the_holes(steps):
    for ledger, unfinished, ends in play(steps):
        if not unfinished:
            assert ledger.committable == ends
            assert len(ledger) == 0
