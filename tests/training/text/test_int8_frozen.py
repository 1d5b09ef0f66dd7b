import copy

import numpy as np
import torch

from newsieve.models.bert.adapters import add_adapters, trained_weights
from newsieve.models.bert.packing import PackedRows
from newsieve.models.bert.pretrained import load_pretrained
from newsieve.models.bert.tokenizer import Tokens
from newsieve.training.text.int8_frozen import freeze_in_int8
from support.labelled_text import write_tiny_encoder


def adapter_gradients(encoder):
    packed = PackedRows(Tokens(np.arange(5, 30), np.array([10, 15])), encoder.config.max_tokens)
    with torch.autocast("cpu", torch.bfloat16):
        encoder(packed.ids, packed.positions, packed)[-1].sum().backward()
    return {name: it.grad.flatten() for name, it in encoder.named_parameters() if "widen" in name}


@torch.compiler.set_stance("force_eager")
def test_int8_matrices_give_the_adapters_nearly_the_same_gradients(tmp_path):
    plain = load_pretrained(write_tiny_encoder(tmp_path, initializer_range=0.1))
    add_adapters(plain, rank=2)
    freeze_in_int8(frozen := copy.deepcopy(plain))
    assert trained_weights(frozen).keys() == trained_weights(plain).keys()
    expected = adapter_gradients(plain)
    for name, gradient in adapter_gradients(frozen).items():
        assert torch.cosine_similarity(gradient, expected[name], dim=0) > 0.99, name
