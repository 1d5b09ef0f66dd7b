import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from newsieve.models.bert.adapters import add_adapters, apply_weights, trained_weights
from newsieve.models.bert.config import TOKENIZER, EncoderConfig, Exit
from newsieve.models.bert.cpu import CpuEncoder
from newsieve.models.bert.export import export
from newsieve.models.bert.packing import PackedRows
from newsieve.models.bert.pretrained import load_pretrained
from newsieve.models.bert.tokenizer import Tokenizer, Tokens
from newsieve.models.bert.weights import load_encoder
from newsieve.models.bundle import Bundle
from support.labelled_text import write_tiny_encoder

TEXTS = [
    "council approves budget for two new libraries",
    "area man heroically waits full ten seconds before checking phone again",
    "the state has lost 40,000 jobs since the governor took office",
    "rail strike called off after unions accept pay offer",
    "naïve café's <s> [sep] owner—unmoved",
]


def random_tokens(lengths, vocabulary=range(5, 30)):
    ids = np.random.default_rng(0).integers(vocabulary.start, vocabulary.stop, sum(lengths))
    return Tokens(ids.astype(np.int32), np.array(lengths, np.int32))


@torch.no_grad()
def stage_logits(encoder, tokens):
    packed = PackedRows(tokens, encoder.config.max_tokens)
    return [logits.numpy() for logits in encoder(packed.ids, packed.positions, packed)]


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [("Bert", {}), ("Roberta", {}), ("MPNet", {}), ("DistilBert", {"hidden_dim": 64})],
)
@torch.no_grad()
def test_packed_texts_give_what_transformers_gives_each_alone(tmp_path, kind, sizes):
    folder = write_tiny_encoder(tmp_path, kind, initializer_range=0.3, **sizes)
    theirs, ours = transformers.AutoModel.from_pretrained(folder), load_pretrained(folder)
    tokens = random_tokens([7, 96, 3, 50, 41, 2])
    alone = np.split(tokens.ids, tokens.starts[1:])
    firsts = torch.stack([theirs(torch.tensor(ids)[None].long())[0][0, 0] for ids in alone])
    expected = ours.classifiers[-1](firsts).numpy()
    assert stage_logits(ours, tokens)[-1] == pytest.approx(expected, abs=1e-4)


def test_the_int8_graph_keeps_mpnets_attention_bias(tmp_path):
    encoder = load_pretrained(write_tiny_encoder(tmp_path, "MPNet", initializer_range=0.1))
    encoder.attention_bias *= 30
    tokens = random_tokens([7, 96, 3, 20])
    export(encoder, tmp_path)
    with_bias = stage_logits(encoder, tokens)[-1]
    encoder.attention_bias.zero_()
    its_effect = float(np.abs(stage_logits(encoder, tokens)[-1] - with_bias).max())
    assert CpuEncoder(tmp_path)(tokens) == pytest.approx(with_bias, abs=its_effect / 5)


def test_merged_adapters_answer_as_the_trained_ones_did(tmp_path):
    folder = write_tiny_encoder(tmp_path)
    tuned, merged, tokens = load_pretrained(folder), load_pretrained(folder), random_tokens([5, 9])
    add_adapters(tuned, rank=2)
    for name, parameter in tuned.named_parameters():
        if name.endswith(".widen"):
            torch.nn.init.normal_(parameter, std=0.3)
    apply_weights(merged, trained_weights(tuned))
    assert stage_logits(merged, tokens)[-1] == pytest.approx(
        stage_logits(tuned, tokens)[-1], abs=2e-3
    )


def test_one_weights_file_serves_onnx_runtime_and_torch_alike():
    part = Bundle.open("compact").parts["bert"]
    encoder = load_encoder(part)
    tokens = Tokenizer(part / TOKENIZER, encoder.config.max_tokens).encode(TEXTS)
    in_fp32 = torch.tensor(encoder.config.blend(stage_logits(encoder, tokens))).sigmoid()
    assert torch.tensor(CpuEncoder(part)(tokens)).sigmoid() == pytest.approx(in_fp32, abs=0.05)


@pytest.fixture(scope="module")
def on_the_cpu():
    return CpuEncoder(Bundle.open("compact").parts["bert"])


@settings(max_examples=15, deadline=None)
@given(st.lists(st.integers(2, 96), min_size=1, max_size=70))
def test_a_texts_answer_does_not_depend_on_the_lengths_beside_it(on_the_cpu, lengths):
    tokens = random_tokens(lengths, vocabulary=range(2000, 9000))
    alone = [on_the_cpu(tokens.take(np.array([row])))[0] for row in range(len(lengths))]
    assert on_the_cpu(tokens) == pytest.approx(np.array(alone), abs=1e-3)


def test_the_word_cache_gives_the_hub_tokenizers_own_ids():
    import tokenizers

    file = Bundle.open("compact").parts["bert"] / TOKENIZER
    theirs = tokenizers.Tokenizer.from_file(str(file))
    theirs.no_padding()
    theirs.enable_truncation(12)
    expected = [piece for text in TEXTS for piece in theirs.encode(text).ids]
    assert Tokenizer(file, 12).encode(TEXTS).ids.tolist() == expected


@given(st.floats(-6, 6))
def test_an_exit_never_makes_a_score_jump(early):
    exits = (Exit(after_layer=1, bounds={"satire": -2}),)
    config = EncoderConfig(vocabulary=1, width=1, layers=2, heads=1, feed_forward=1, exits=exits)
    exit_logits = np.array([[early] * 3, [early + 1e-3] * 3], np.float32)
    answer = config.blend([exit_logits, np.full((2, 3), 5, np.float32)])
    assert abs(answer[0, 0] - answer[1, 0]) < 0.05
    assert answer[0, 0] == pytest.approx(early if early <= -2 else 5) or -2 < early < -1.7
