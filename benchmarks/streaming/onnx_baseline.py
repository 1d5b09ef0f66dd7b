"""BERT-base alone: ONNX Runtime, int8, one thread, batches sorted by length, and no Kafka."""

from collections.abc import Sequence
from pathlib import Path
from time import process_time

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

BERT_BASE = "google-bert/bert-base-uncased"
BATCH_SIZES = (16, 64)


def headlines_per_cpu_second(headlines: Sequence[str], cache: Path) -> float:
    """At its best batch size. All are sorted at once, and tokenising is not counted."""
    graph = cache / "bert-base-int8.onnx"
    if not graph.exists():
        _export(graph)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_pretrained(BERT_BASE)
    texts = sorted((tokenizer.encode(headline).ids for headline in headlines), key=len)

    def seconds_for(texts: Sequence[list[int]], size: int) -> float:
        started = process_time()
        for start in range(0, len(texts), size):
            batch = texts[start : start + size]
            ids = np.array([text + [0] * (len(batch[-1]) - len(text)) for text in batch])
            session.run(None, {"input_ids": ids, "attention_mask": (ids > 0).astype(np.int64)})
        return process_time() - started

    seconds_for(texts[-32:], 32)
    return len(texts) / min(seconds_for(texts, size) for size in BATCH_SIZES)


def _export(graph: Path) -> None:
    """Fusing is left to the session: ONNX Runtime's offline BERT optimiser made it slower."""
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification

    graph.parent.mkdir(parents=True, exist_ok=True)
    model = AutoModelForSequenceClassification.from_pretrained(
        BERT_BASE, attn_implementation="eager"
    )
    example = torch.tensor([[101, 2739, 2739, 102], [101, 2739, 102, 0]])
    names = ["input_ids", "attention_mask"]
    draft = graph.with_suffix(".draft")
    torch.onnx.export(
        model.eval(),
        (example, (example > 0).long()),
        draft,
        input_names=names,
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names},
        dynamo=False,
    )
    quantize_dynamic(draft, draft)
    draft.rename(graph)
