"""Paper-size ViLBERT on the GPU path, beside the same model run eagerly, padded, in bf16.

    python benchmarks/gpu_vilbert.py

It needs no network: the weights, the headline-length texts and the regions are seeded and random.
Region features are already on the GPU for both, as the picture backbone leaves them.
"""

import numpy as np
import torch
from gpu_encoder import gap, random_headlines, seconds

from newsieve.models.bert.config import EncoderConfig
from newsieve.models.vilbert.config import SIZES, VilbertConfig
from newsieve.models.vilbert.gpu import MOST_PAIRS, GpuVilbert
from newsieve.models.vilbert.model import Vilbert
from newsieve.models.vilbert.regions import Regions

BERT_BASE = EncoderConfig(vocabulary=30_522, width=768, layers=12, heads=12, feed_forward=3072)
BATCHES = (1, 8, 32, MOST_PAIRS)
CALLS = 16


@torch.no_grad()
def main() -> None:
    torch.manual_seed(0)
    config = VilbertConfig(size=SIZES["paper"], text=BERT_BASE)
    model = Vilbert(config).eval()
    ours = GpuVilbert(model)
    texts = random_headlines(BERT_BASE)
    shape = (MOST_PAIRS, config.size.grid_side**2 + 1)
    regions = Regions(torch.randn(*shape, 2048).cuda(), torch.rand(*shape, 5).cuda())
    checked = texts.take(np.arange(MOST_PAIRS))
    in_fp32 = model.cuda()(checked, regions).cpu().numpy()
    print(torch.cuda.get_device_name())
    print(f"Scores from fp32: {gap(ours(checked, regions).numpy(), in_fp32)}")

    eager = model.bfloat16()
    print("batch  newsieve, pairs a second  eager  ratio")
    for size in BATCHES:
        pictures = Regions(*(each[:size].bfloat16() for each in regions))
        calls = [(texts.take(np.arange(size) + call * size), pictures) for call in range(CALLS)]
        fast, slow = (
            size * CALLS / seconds(run, calls) for run in (ours, lambda *it: eager(*it).cpu())
        )
        print(f"{size:5} {fast:25,.0f} {slow:6,.0f} {fast / slow:6.1f}")


if __name__ == "__main__":
    main()
