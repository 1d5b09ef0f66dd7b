"""Loads pretrained ViLBERT weights that have the published key layout."""

import pickle
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from torch import Tensor

from newsieve.models.bert.pretrained import BERT_KEYS
from newsieve.models.vilbert.model import Vilbert
from newsieve.schemas.errors import SettingsError

_SINGLE_MODULES = {
    "text.embeddings.words": "embeddings.word_embeddings",
    "text.embeddings.positions": "embeddings.position_embeddings",
    "text.embeddings.norm": "embeddings.LayerNorm",
    "regions.features": "v_embeddings.image_embeddings",
    "regions.boxes": "v_embeddings.image_location_embeddings",
    "regions.norm": "v_embeddings.LayerNorm",
    "text_pooler": "t_pooler.dense",
    "picture_pooler": "v_pooler.dense",
}


def load_published(model: Vilbert, file: Path) -> None:
    """Fill all of the model but its classifier, which belongs to the checkpoint's own task."""
    theirs, ours = _read(file), model.state_dict()
    try:
        # Every token is of the first segment, so that segment's vector joins the positions'.
        positions = theirs["embeddings.position_embeddings.weight"][: model.config.text.max_tokens]
        segment = theirs["embeddings.token_type_embeddings.weight"][0]
        theirs["embeddings.position_embeddings.weight"] = positions + segment
        for key, sources in _key_sources(model):
            weight = torch.cat([theirs[source] for source in sources])
            if weight.shape != ours[key].shape:
                raise SettingsError(
                    f"{file}: {sources[0]} does not fit this size of ViLBERT. "
                    "Published checkpoints are of the size `paper`."
                )
            ours[key] = weight
    except KeyError as error:
        raise SettingsError(f"{file} has no bert.{error.args[0]}: not a ViLBERT?") from error
    model.load_state_dict(ours)


def _read(file: Path) -> dict[str, Tensor]:
    try:
        stored = torch.load(file, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, SafetensorError, RuntimeError, EOFError) as error:
        raise SettingsError(
            f"{file} is not a safetensors or torch file of weights alone"
        ) from error
    # MMF keeps the weights under `model`, beside the state of its training run.
    return {
        re.sub(r"^(module\.|model\.)*bert\.", "", key): tensor
        for key, tensor in stored.get("model", stored).items()
    }


def _key_sources(model: Vilbert) -> Iterator[tuple[str, list[str]]]:
    """Each of our keys, with the published keys whose tensors it holds end to end."""
    modules = {ours: [theirs] for ours, theirs in _SINGLE_MODULES.items()}
    visual = {
        name: [source.replace(".layer.", ".v_layer.") for source in sources]
        for name, sources in BERT_KEYS.items()
    }
    stacks: Mapping[str, Mapping[str, list[str]]] = {
        "text.layers.{}": BERT_KEYS,
        "picture_layers.{}": visual,
        "co_attention.{}.picture": _co_attention_keys(1, "v"),
        "co_attention.{}.text": _co_attention_keys(2, "t"),
    }
    for stack, layer_keys in stacks.items():
        for index in range(len(model.text.layers)):
            for name, sources in layer_keys.items():
                modules[f"{stack.format(index)}.{name}"] = [each.format(index) for each in sources]
    for key in model.state_dict():
        module, _, kind = key.rpartition(".")
        if not module.startswith("classifier"):
            yield key, [f"{source}.{kind}" for source in modules[module]]


def _co_attention_keys(number: int, letter: str) -> dict[str, list[str]]:
    block = "encoder.c_layer.{}"
    return {
        "qkv": [f"{block}.biattention.{part}{number}" for part in ("query", "key", "value")],
        "mix": [f"{block}.biOutput.dense{number}"],
        "mix_norm": [f"{block}.biOutput.LayerNorm{number}"],
        "up": [f"{block}.{letter}_intermediate.dense"],
        "down": [f"{block}.{letter}_output.dense"],
        "down_norm": [f"{block}.{letter}_output.LayerNorm"],
    }
