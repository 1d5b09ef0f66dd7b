"""The usual build: a Faust agent as the tutorial has it, calling BERT-base for each message.

python usual_build.py HOST:PORT TOPIC_PREFIX FOLDER
"""

import asyncio
import sys
from typing import Any

import faust
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BERT_BASE = "google-bert/bert-base-uncased"


class Headline(faust.Record):
    id: str
    text: str


class Score(faust.Record):
    id: str
    satire: float


async def main(broker: str, prefix: str, folder: str) -> None:
    # More threads would only lower its rate per CPU-second.
    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(BERT_BASE)
    model = AutoModelForSequenceClassification.from_pretrained(BERT_BASE).eval()
    app = faust.App(prefix, broker=f"kafka://{broker}", datadir=folder, web_enabled=False)
    verdicts = app.topic(f"{prefix}.verdicts", value_type=Score)

    @app.agent(app.topic(f"{prefix}.news", key_type=bytes, value_type=Headline))
    async def judge(headlines: faust.StreamT[Any]) -> None:
        async for headline in headlines:
            with torch.inference_mode():
                logits = model(**tokenizer(headline.text, return_tensors="pt")).logits
            score = Score(headline.id, logits.softmax(-1)[0, 1].item())
            await verdicts.send(key=headline.id, value=score)

    await app.start()
    await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
