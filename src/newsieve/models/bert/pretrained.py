"""Pretrained weights from the Hugging Face hub, or a folder in its layout, into an `Encoder`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from newsieve.models.bert.config import TOKENIZER, EncoderConfig, Exit
from newsieve.models.bert.encoder import Encoder
from newsieve.schemas.errors import SettingsError

BERT_KEYS = {
    "qkv": [f"encoder.layer.{{}}.attention.self.{part}" for part in ("query", "key", "value")],
    "mix": ["encoder.layer.{}.attention.output.dense"],
    "mix_norm": ["encoder.layer.{}.attention.output.LayerNorm"],
    "up": ["encoder.layer.{}.intermediate.dense"],
    "down": ["encoder.layer.{}.output.dense"],
    "down_norm": ["encoder.layer.{}.output.LayerNorm"],
}
_DISTILBERT = {
    "qkv": [f"transformer.layer.{{}}.attention.{part}_lin" for part in "qkv"],
    "mix": ["transformer.layer.{}.attention.out_lin"],
    "mix_norm": ["transformer.layer.{}.sa_layer_norm"],
    "up": ["transformer.layer.{}.ffn.lin1"],
    "down": ["transformer.layer.{}.ffn.lin2"],
    "down_norm": ["transformer.layer.{}.output_layer_norm"],
}
_MPNET = BERT_KEYS | {
    "qkv": [f"encoder.layer.{{}}.attention.attn.{part}" for part in "qkv"],
    "mix": ["encoder.layer.{}.attention.attn.o"],
    "mix_norm": ["encoder.layer.{}.attention.LayerNorm"],
}
# These number positions from just after the padding token's id.
_ROBERTAS = ("roberta", "xlm-roberta", "camembert", "mpnet")
_LAYER_KEYS = dict.fromkeys(("bert", "electra", *_ROBERTAS), BERT_KEYS) | {
    "distilbert": _DISTILBERT,
    "mpnet": _MPNET,
}


def load_pretrained(name: str, exit_layers: Sequence[int] = ()) -> Encoder:
    """An encoder with the named model's weights and untrained classifiers."""
    return from_transformers(fetch(transformers.AutoModel, name), exit_layers)


def save_tokenizer(name: str, folder: Path) -> None:
    tokenizer = fetch(transformers.AutoTokenizer, name).backend_tokenizer
    tokenizer.save(str(folder / TOKENIZER), pretty=False)


def has_bert_layers(model: Any) -> bool:
    theirs = model.config
    return (
        theirs.model_type in _LAYER_KEYS
        and getattr(theirs, "hidden_act", "gelu") == "gelu"
        and getattr(theirs, "embedding_size", theirs.hidden_size) == theirs.hidden_size
    )


def from_transformers(model: Any, exit_layers: Sequence[int] = ()) -> Encoder:
    theirs, weights = model.config, model.state_dict()
    if not has_bert_layers(model):
        raise SettingsError(f"{theirs.name_or_path}: its layers are not BERT's.")
    keys = _LAYER_KEYS[theirs.model_type]
    first_position = model.embeddings.padding_idx + 1 if theirs.model_type in _ROBERTAS else 0
    positions = weights["embeddings.position_embeddings.weight"][first_position:]
    config = EncoderConfig(
        vocabulary=theirs.vocab_size,
        width=theirs.hidden_size,
        layers=theirs.num_hidden_layers,
        heads=theirs.num_attention_heads,
        feed_forward=len(weights[keys["up"][0].format(0) + ".bias"]),
        norm_epsilon=getattr(theirs, "layer_norm_eps", 1e-12),
        max_tokens=min(len(positions), EncoderConfig.model_fields["max_tokens"].default),
        attention_bias=theirs.model_type == "mpnet",
        exits=tuple(Exit(after_layer=at) for at in exit_layers if at < theirs.num_hidden_layers),
    )
    # Every token is of the first segment, so that segment's vector joins the positions'.
    segment = weights.get("embeddings.token_type_embeddings.weight", torch.zeros(1))[0]
    ours: dict[str, Tensor] = {
        "embeddings.words.weight": weights["embeddings.word_embeddings.weight"],
        "embeddings.positions.weight": positions[: config.max_tokens] + segment,
    }
    if config.attention_bias:
        [ours["attention_bias"]] = model.encoder.compute_position_bias(
            torch.zeros(1, config.max_tokens, 1)
        )
    for kind in ("weight", "bias"):
        ours[f"embeddings.norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
        for layer in range(config.layers):
            for name, sources in keys.items():
                parts = [weights[f"{source.format(layer)}.{kind}"] for source in sources]
                ours[f"layers.{layer}.{name}.{kind}"] = torch.cat(parts)
    encoder = Encoder(config)
    encoder.load_state_dict(encoder.state_dict() | ours)
    return encoder.eval()


def fetch(kind: Any, name: str) -> Any:
    # Its report of unused pretraining heads would only alarm.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return kind.from_pretrained(name)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise SettingsError(f"cannot load {name}: {cause}") from error
