"""The GPU path beside compiled transformers and the matrix-rate bound, then a bundle end to end.

    python benchmarks/gpu_encoder.py [HEADLINES.jsonl]

It needs no network. BERT-base has seeded random weights, which take as long as trained ones.
Without a file, the texts are random tokens in headlines' lengths.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from newsieve.features.arrays import Floats
from newsieve.features.text import normalise
from newsieve.models.bert.config import TOKENIZER, EncoderConfig
from newsieve.models.bert.pretrained import from_transformers
from newsieve.models.bert.tokenizer import Tokenizer, Tokens
from newsieve.models.bundle import Bundle
from newsieve.models.gpu.encoder import GpuEncoder
from newsieve.models.network import Network, load_network

TEXTS = 32_768
TEXTS_CHECKED = 2048
BASE_BATCHES = (4096, 1024, 256, 64)
BUNDLE_BATCHES = (1, 8, 64, 512, 4096)
PAD_TO_MULTIPLE = 8


class Transformers(nn.Module):
    """The usual way: transformers' BERT on a padded batch, and a classifier on its first token."""

    def __init__(self, bert: nn.Module, classifier: nn.Module) -> None:
        super().__init__()
        self.bert, self.classifier = bert, classifier

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.classifier(self.bert(ids, mask).last_hidden_state[:, 0])
        return logits


class Replayed:
    """A compiled model with a CUDA graph for each shape, so that launches cost it nothing."""

    def __init__(self, model: nn.Module) -> None:
        self._compiled = torch.compile(model, dynamic=True)
        self._graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, Tensor, Tensor]] = {}
        self._pool = torch.cuda.graph_pool_handle()

    def __call__(self, ids: Tensor, mask: Tensor) -> Tensor:
        if ids.shape not in self._graphs:
            inputs, graph = (ids.clone(), mask.clone()), torch.cuda.CUDAGraph()
            self._compiled(*inputs)
            with torch.cuda.graph(graph, self._pool):
                self._graphs[ids.shape] = (graph, *inputs, self._compiled(*inputs))
        graph, given_ids, given_mask, logits = self._graphs[ids.shape]
        given_ids.copy_(ids)
        given_mask.copy_(mask)
        graph.replay()
        return logits.clone()


def random_headlines(config: EncoderConfig) -> Tokens:
    random = np.random.default_rng(0)
    lengths = random.gamma(9, 15 / 9, TEXTS).round().clip(3, config.max_tokens).astype(np.int32)
    return Tokens(random.integers(config.vocabulary, size=lengths.sum(), dtype="i4"), lengths)


def read_texts(file: Path | None, bundle: Bundle) -> Tokens:
    folder = bundle.parts["bert"]
    config = EncoderConfig.read(folder)
    if file is None:
        return random_headlines(config)
    with file.open(encoding="utf-8") as lines:
        texts = [normalise(json.loads(line)["text"]) for line in islice(lines, TEXTS)]
    return Tokenizer(folder / TOKENIZER, config.max_tokens).encode(texts)


def batches_of(tokens: Tokens, size: int, most: int = TEXTS) -> Iterator[Tokens]:
    rows = np.arange(min(len(tokens.lengths), most))
    return (tokens.take(rows[start : start + size]) for start in range(0, len(rows), size))


def padded(tokens: Tokens) -> tuple[Tensor, Tensor]:
    """To the batch's own longest text, and already on the GPU."""
    length = -(-tokens.lengths.max() // PAD_TO_MULTIPLE) * PAD_TO_MULTIPLE
    mask = np.arange(length) < tokens.lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = tokens.ids
    return torch.from_numpy(ids).cuda(), torch.from_numpy(mask).cuda()


def seconds(run: Callable[..., object], calls: Sequence[tuple[Any, ...]]) -> float:
    """The median wall time of three passes over the calls, after one to warm up."""
    passes = []
    for _ in range(4):
        start = time.perf_counter()
        for arguments in calls:
            run(*arguments)
        torch.cuda.synchronize()
        passes.append(time.perf_counter() - start)
    return float(np.median(passes[1:]))


def gap(logits: Floats, reference: Floats) -> str:
    gaps = (torch.tensor(logits).sigmoid() - torch.tensor(reference).sigmoid()).abs()
    return f"at most {gaps.max():.4f}, mean {gaps.mean():.4f}"


def matrix_rate() -> float:
    """Operations a second, in a burst too short for the power limit to slow it."""
    left, right = torch.randn(2, 8192, 8192, dtype=torch.bfloat16, device="cuda")
    return 5 * 2 * 8192**3 / seconds(torch.mm, [(left, right)] * 5)


def measure_base(tokens: Tokens) -> None:
    torch.manual_seed(0)
    bert = transformers.BertModel(transformers.BertConfig(), add_pooling_layer=False).eval()
    encoder = from_transformers(bert)
    # As made, the classifier answers 0.5 to everything, and no rounding error could show.
    for linear in encoder.classifiers[-1][::2]:
        nn.init.kaiming_normal_(linear.weight)
    ours = GpuEncoder(encoder)
    theirs = Transformers(bert, encoder.classifiers[-1]).cuda()
    checked = next(batches_of(tokens, TEXTS_CHECKED))
    in_fp32 = theirs(*padded(checked)).cpu().numpy()
    compiled = Replayed(theirs.bfloat16())
    in_bf16 = compiled(*padded(checked)).float().cpu().numpy()
    print(f"\nBERT-base, scores from fp32: newsieve {gap(ours(checked), in_fp32)}; ", end="")
    print(f"transformers in bf16 {gap(in_bf16, in_fp32)}")

    texts = len(tokens.lengths)
    weights = sum(matrix.numel() for matrix in encoder.layers.parameters() if matrix.ndim == 2)
    rate = matrix_rate()
    bound = rate / (2 * weights * tokens.lengths.mean())
    print(f"Matrix rate {rate / 1e12:.0f} TFLOP/s, so the bound is {bound:,.0f} texts a second")
    print("batch  newsieve  transformers, padded  transformers, whole file sorted")
    by_length = tokens.take(np.argsort(tokens.lengths))
    table = []
    for size in BASE_BATCHES:
        rates = [texts / seconds(ours, [(batch,) for batch in batches_of(tokens, size)])]
        for ordered in (tokens, by_length):
            rates.append(texts / seconds(compiled, list(map(padded, batches_of(ordered, size)))))
        print("{:5} {:9,.0f} {:21,.0f} {:32,.0f}".format(size, *rates))
        table.append(rates)
    best, best_padded, best_sorted = np.max(table, axis=0)
    print(f"Each at its best: {best / best_padded:.2f} times padded, ", end="")
    print(f"{best / best_sorted:.2f} times sorted, {best / bound:.0%} of the bound")


def logits_of(network: Network, tokens: Tokens) -> Floats:
    return network({"ids": tokens.ids, "lengths": tokens.lengths})["logits"]


def measure_bundle(bundle: Bundle, tokens: Tokens) -> None:
    start = time.perf_counter()
    on_gpu = partial(logits_of, load_network("bert", bundle, "cuda"))
    print(f"\n{bundle.version}, host to host; loaded in {time.perf_counter() - start:.1f} s")
    print("batch  ms a call  texts a second")
    for size in BUNDLE_BATCHES:
        calls = [(batch,) for batch in batches_of(tokens, size, most=256 * size)]
        taken = seconds(on_gpu, calls)
        texts = sum(len(batch.lengths) for (batch,) in calls)
        print(f"{size:5} {1000 * taken / len(calls):10.3f} {texts / taken:15,.0f}")
    checked = next(batches_of(tokens, TEXTS_CHECKED))
    together = on_gpu(checked)
    alone = np.concatenate([on_gpu(text) for text in batches_of(checked, 1)])
    in_int8 = logits_of(load_network("bert", bundle, "cpu"), checked)
    print(f"Scores from the CPU's int8: {gap(together, in_int8)}")
    print(f"Scores alone, from those in one batch: {gap(alone, together)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("headlines", type=Path, nargs="?", help="JSON Lines, with `text`")
    parser.add_argument("--bundle", default="compact")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("torch finds no NVIDIA GPU")
    bundle = Bundle.open(arguments.bundle)
    tokens = read_texts(arguments.headlines, bundle)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    print(f"{len(tokens.lengths):,} texts of {tokens.lengths.mean():.1f} tokens on average")
    with torch.no_grad():
        measure_bundle(bundle, tokens)
        measure_base(tokens)


if __name__ == "__main__":
    main()
