import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.gpu.slots import SLOT_TOKENS, TOKEN_BUDGET, fill_slots, slot_values


@given(st.integers(1, 5000), st.integers(1, 96))
@example(TOKEN_BUDGET, 1)
def test_slots_hold_every_text_once_whole_and_in_order(texts, longest):
    lengths = np.random.default_rng(texts).integers(1, longest + 1, texts, np.int32)
    tokens = Tokens(np.arange(1, lengths.sum() + 1, dtype=np.int32), lengths)
    ids, found = [], []
    for slot, values, held in fill_slots(tokens):
        assert slot in SLOT_TOKENS and len(values) == slot_values(slot)
        sizes = np.diff(values[slot:])
        assert values[slot] == 0 and not sizes[held:].any()
        ids.append(values[: values[-1]])
        found.append(sizes[:held])
    assert np.array_equal(np.concatenate(ids), tokens.ids)
    assert np.array_equal(np.concatenate(found), lengths)


@given(st.integers(20, 5000))
def test_at_most_a_fifth_of_the_room_for_headlines_is_spare(texts):
    tokens = Tokens(np.ones(15 * texts, np.int32), np.full(texts, 15, np.int32))
    assert len(tokens.ids) >= 0.8 * sum(filled.slot_tokens for filled in fill_slots(tokens))
