import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.gpu.slots import SLOT_TOKENS, TOKEN_BUDGET, fill_slots, split_slot


@given(st.integers(1, 5000), st.integers(1, 96))
@example(TOKEN_BUDGET, 1)
def test_slots_hold_every_text_once_whole_and_in_order(texts, longest):
    lengths = np.random.default_rng(texts).integers(1, longest + 1, texts, np.int32)
    tokens = Tokens(np.arange(1, lengths.sum() + 1, dtype=np.int32), lengths)
    ids, found = [], []
    for values, held in fill_slots(tokens):
        room, offsets = split_slot(values)
        sizes = np.diff(offsets)
        assert len(room) in SLOT_TOKENS
        assert offsets[0] == 0 and not sizes[held:].any()
        ids.append(room[: offsets[-1]])
        found.append(sizes[:held])
    assert np.array_equal(np.concatenate(ids), tokens.ids)
    assert np.array_equal(np.concatenate(found), lengths)


@given(st.integers(20, 5000))
def test_at_most_a_fifth_of_the_room_for_headlines_is_spare(texts):
    tokens = Tokens(np.ones(15 * texts, np.int32), np.full(texts, 15, np.int32))
    room = sum(len(split_slot(slot.values)[0]) for slot in fill_slots(tokens))
    assert len(tokens.ids) >= 0.8 * room
