import pytest
import torch
from safetensors.torch import save_file

from newsieve.classifier import Classifier
from newsieve.models import full
from newsieve.models.bert.adapters import add_adapters, trained_weights
from newsieve.models.bert.pretrained import load_pretrained
from newsieve.models.bundle import Bundle, write_bundle
from support.labelled_text import write_tiny_encoder


@pytest.fixture
def tiny_full(tmp_path, monkeypatch):
    """Ships adapters for a local encoder in place of the hub's. They call everything satire."""
    pretrained = write_tiny_encoder(tmp_path / "pretrained")
    encoder = load_pretrained(pretrained)
    add_adapters(encoder, rank=2)
    torch.nn.init.constant_(encoder.classifiers[-1][-1].bias, 9)
    (part := tmp_path / "adapters").mkdir()
    save_file(trained_weights(encoder), part / full.ADAPTERS, {"pretrained": pretrained})
    manifest = Bundle.open("compact").manifest.model_copy(update={"name": "full"})
    write_bundle(tmp_path / "shipped/full", manifest, {"adapters": part})
    monkeypatch.setattr(full, "SHIPPED", tmp_path / "shipped")
    monkeypatch.setattr(full, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "pretrained"


def test_full_is_assembled_once_from_pretrained_weights_and_its_adapters(tiny_full):
    [verdict] = Classifier.load("full").classify(["The council votes on the budget tomorrow"])
    assert verdict.model.startswith("full-")
    assert verdict.signals["bert.satire"] > 0.99
    assert verdict.signals["terms.satire"] < 0.5

    tiny_full.rename(tiny_full.with_name("gone"))
    assert Bundle.open("full").version == verdict.model
