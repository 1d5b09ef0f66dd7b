import numpy as np
import pytest
import torch

from newsieve.models.bert.tokenizer import Tokens
from newsieve.models.gpu.packed import Precision
from newsieve.models.vilbert.gpu import GpuVilbert, PackedVilbert
from newsieve.models.vilbert.regions import Regions
from newsieve.models.vilbert.weights import load_vilbert


@pytest.fixture
def model(vilbert_bundle):
    return load_vilbert(vilbert_bundle.parts["vilbert"] / "false")


def random_pairs(model, lengths):
    torch.manual_seed(0)
    ids = torch.randint(model.config.text.vocabulary, (sum(lengths),), dtype=torch.int32)
    features = torch.randn(len(lengths), 5, model.config.region_features)
    texts = Tokens(ids.numpy(), np.array(lengths, np.int32))
    return texts, Regions(features, torch.rand(len(lengths), 5, 5))


def test_packed_tokens_give_the_answers_of_padded_ones(model, kernel_device):
    texts, regions = random_pairs(model, [3, 18])
    packed = PackedVilbert(model, kernel_device, Precision(torch.float32, torch.float32))
    arrays = (texts.ids, texts.positions, [0, 3, 21])
    logits = packed(
        *(torch.tensor(array, dtype=torch.int32, device=kernel_device) for array in arrays),
        Regions(*(each.to(kernel_device) for each in regions)),
    )
    torch.testing.assert_close(logits.cpu(), model(texts, regions), atol=2e-3, rtol=0)


@pytest.mark.gpu
def test_graph_replay_gives_the_same_answers_at_every_batch_size(model):
    on_gpu = GpuVilbert(model)
    for lengths in ([96] * 128, [2], [5, 30, 9], [14] * 33):
        texts, regions = random_pairs(model, lengths)
        torch.testing.assert_close(on_gpu(texts, regions), model(texts, regions), atol=0.02, rtol=0)
