from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from newsieve.models.bert.config import Exit
from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.gpu.slots import fill_slots, split_slot
from newsieve.schemas.errors import InputError, SettingsError

pytest.importorskip("triton", reason="torch has its kernel compiler on Linux only")

from newsieve.models.gpu.encoder import GpuEncoder, check_tokens
from newsieve.models.gpu.packed import PackedEncoder, Precision

VOCABULARY = 200


@pytest.fixture(scope="module", params=["Bert", "MPNet"])
def theirs(request):
    import transformers

    torch.manual_seed(0)
    config = getattr(transformers, f"{request.param}Config")(
        vocab_size=VOCABULARY,
        hidden_size=96,
        num_hidden_layers=3,
        num_attention_heads=3,
        intermediate_size=160,
    )
    model = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    # As made, biases are all zero and attention is flat, which would hide mistakes in both.
    for weights in model.parameters():
        weights += 0.08 * torch.randn_like(weights)
    return model


@pytest.fixture(scope="module")
def ours(theirs):
    from newsieve.models.bert.pretrained import from_transformers

    encoder = from_transformers(theirs, exit_layers=[1]).requires_grad_(False)
    exits = (Exit(after_layer=1, bounds={"satire": -0.1}),)
    encoder.config = encoder.config.model_copy(update={"exits": exits})
    return encoder


@pytest.fixture(scope="module")
def on_gpu(ours):
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    return GpuEncoder(ours)


def texts_of(lengths):
    ids = np.random.default_rng(0).integers(2, VOCABULARY, size=sum(lengths), dtype=np.int32)
    return Tokens(ids, np.array(lengths, np.int32))


def mixed_texts(count, longest=40):
    return texts_of(np.random.default_rng(count).integers(1, longest + 1, count))


def by_transformers(theirs, ours, tokens):
    """Each stage's log-odds, from transformers' fp32 hidden states on a padded batch."""
    mask = torch.from_numpy(np.arange(tokens.lengths.max()) < tokens.lengths[:, None])
    ids = torch.zeros(mask.shape, dtype=torch.int32).masked_scatter(mask, torch.tensor(tokens.ids))
    hidden = theirs(ids, mask, output_hidden_states=True).hidden_states
    means = (hidden[1] * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
    return [ours.classifiers[0](means).numpy(), ours.classifiers[1](hidden[-1][:, 0]).numpy()]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Spare rows hold arbitrary numbers.
@pytest.mark.parametrize("lengths", [[2], [15, 1, 33, 16], [15, 17]], ids=["one", "mixed", "full"])
def test_the_packed_path_answers_as_transformers_does(theirs, ours, kernel_device, lengths):
    tokens = texts_of(lengths)
    [(values, texts)] = fill_slots(tokens)
    given = torch.from_numpy(values).to(kernel_device)
    packed = PackedEncoder(ours, kernel_device, Precision(torch.float32, torch.float32))
    stage_logits = packed(*split_slot(given))[:, :texts].cpu()
    tolerance = 1e-5 if kernel_device == "cpu" else 2e-3
    np.testing.assert_allclose(stage_logits, by_transformers(theirs, ours, tokens), atol=tolerance)


@pytest.mark.parametrize(
    ("ids", "lengths"),
    [([VOCABULARY], [1]), ([-1], [1]), ([1, 1], [3]), ([1], [1, 0]), ([1] * 97, [97])],
)
def test_a_request_that_would_fault_the_gpu_is_refused(ours, ids, lengths):
    with pytest.raises(InputError, match="must be"):
        check_tokens(Tokens(np.array(ids), np.array(lengths)), ours.config)


def test_without_a_gpu_the_message_names_the_way_out(ours, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SettingsError, match="--device cpu"):
        GpuEncoder(ours)


@pytest.mark.gpu
@pytest.mark.parametrize(("count", "longest"), [(1, 9), (7, 96), (300, 40), (2500, 30), (5000, 2)])
def test_bf16_graphs_agree_with_fp32_at_any_batch_size(theirs, ours, on_gpu, count, longest):
    tokens = mixed_texts(count, longest)
    expected = ours.config.blend(by_transformers(theirs, ours, tokens))
    np.testing.assert_allclose(on_gpu(tokens), expected, atol=0.02)


@pytest.mark.gpu
def test_an_empty_batch_has_an_empty_answer(on_gpu):
    assert on_gpu(texts_of([])).shape == (0, 3)


@pytest.mark.gpu
def test_an_answer_does_not_depend_on_its_batch(on_gpu):
    tokens = mixed_texts(2000)
    alone = [on_gpu(tokens.take(np.array([row])))[0] for row in range(0, 2000, 20)]
    np.testing.assert_allclose(alone, on_gpu(tokens)[::20], atol=0.01)


@pytest.mark.gpu
def test_threads_never_get_one_anothers_answers(on_gpu):
    batches = [mixed_texts(count) for count in (1, 2, 3, 60, 61, 62, 900, 3000)]
    expected = [on_gpu(tokens) for tokens in batches]
    with ThreadPoolExecutor(8) as threads:
        for answer, wanted in zip(threads.map(on_gpu, batches * 30), expected * 30, strict=True):
            np.testing.assert_array_equal(answer, wanted)
