"""One head's ViLBERT as a folder: its shape, its tokenizer and its trained weights."""

from pathlib import Path

from safetensors.torch import load_file, save_file

from newsieve.models.bert.config import WEIGHTS
from newsieve.models.bert.pretrained import load_pretrained, save_tokenizer
from newsieve.models.vilbert.config import VilbertConfig
from newsieve.models.vilbert.model import Vilbert


def save_vilbert(model: Vilbert, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.config.write(folder)
    save_tokenizer(model.config.size.text_model, folder)
    trained = {
        key: tensor.half().cpu()
        for key, tensor in model.state_dict().items()
        if not (model.config.frozen_text and key.startswith("text."))
    }
    save_file(trained, folder / WEIGHTS)


def load_vilbert(folder: Path) -> Vilbert:
    model = Vilbert(VilbertConfig.read(folder))
    weights = load_file(folder / WEIGHTS)
    if model.config.frozen_text:
        model.text.start_from(load_pretrained(model.config.size.text_model))
        weights |= model.text.state_dict(prefix="text.")
    model.load_state_dict(weights)
    return model.requires_grad_(False).eval()
