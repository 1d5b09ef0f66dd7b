"""An encoder whose layers are not BERT's, such as ModernBERT, as transformers runs it.

It has no early exit and no int8 path, and needs torch to serve.
"""

from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from newsieve.features.arrays import Floats
from newsieve.models.bert.config import WEIGHTS, EncoderConfig
from newsieve.models.bert.encoder import head_classifier
from newsieve.models.bert.packing import PackedRows
from newsieve.models.bert.pretrained import fetch
from newsieve.models.bert.tokenizer import Tokens

MODEL = "model"
BATCH_TEXTS = 32


class HubEncoder(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        theirs = model.config
        self.config = EncoderConfig(
            vocabulary=theirs.vocab_size,
            width=theirs.hidden_size,
            layers=theirs.num_hidden_layers,
            heads=theirs.num_attention_heads,
            feed_forward=getattr(theirs, "intermediate_size", 0),
            run_by_transformers=True,
        )
        self.model = model.float()
        self.classifier = head_classifier(self.config.width)

    def forward(self, ids: Tensor, positions: Tensor, layout: PackedRows) -> list[Tensor]:
        """As `Encoder.forward`, with one stage, which classifies the mean of the tokens."""
        padded, mask = layout.padded(ids)
        tokens = self.model(input_ids=padded, attention_mask=mask.long()).last_hidden_state
        return [self.classifier((tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))]

    @torch.no_grad()
    def encode(self, tokens: Tokens) -> Floats:
        order = tokens.lengths.argsort()
        logits = []
        for start in range(0, len(order), BATCH_TEXTS):
            batch = tokens.take(order[start : start + BATCH_TEXTS])
            packed = PackedRows(batch, self.config.max_tokens, self.model.device)
            logits += self(packed.ids, packed.positions, packed)
        answer: Floats = torch.cat(logits).cpu().numpy()[order.argsort()]
        return answer

    def save(self, folder: Path) -> None:
        self.config.write(folder)
        self.model.save_pretrained(folder / MODEL)
        save_file(self.classifier.state_dict(), folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "HubEncoder":
        encoder = cls(fetch(transformers.AutoModel, str(folder / MODEL)))
        encoder.classifier.load_state_dict(load_file(folder / WEIGHTS))
        return encoder.eval()
