"""Invented headlines whose class can be learnt from a few words, and tiny encoders to learn it."""

import json
import random
from itertools import chain

WORDS = {
    "en": (
        "the a of in after with for city people week report plan street school year".split(),
        "goose wizard trousers sandwich heroically ghost puddle dragon biscuit".split(),
        "council budget inflation minister railway election hospital tariff court".split(),
    ),
    "de": (
        "der die das und nach mit für stadt leute woche bericht straße schule jahr".split(),
        "gans zauberer hose butterbrot heldenhaft gespenst pfütze drache keks".split(),
        "stadtrat haushalt teuerung ministerin eisenbahn wahl krankenhaus zoll gericht".split(),
    ),
}


def headline(positive, chance, language="en"):
    plain, odd, sober = WORDS[language]
    words = chance.sample(plain, 7) + chance.sample(odd if positive else sober, 3)
    chance.shuffle(words)
    return " ".join(words)


def labelled_rows(count, labels=("satire", "news"), language="en", seed=0):
    chance = random.Random(seed)
    return [
        {"text": headline(place % 2 == 0, chance, language), "label": labels[place % 2]}
        for place in range(count)
    ]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return str(path)


def write_tiny_encoder(folder, kind="Bert", **sizes):
    """A folder in the hub's layout, with random weights."""
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *chain(*WORDS["en"])]
    tokenizer = transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)})
    tokenizer.save_pretrained(folder)
    sizes = {
        "vocab_size": len(words),
        "hidden_size": 32,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "max_position_embeddings": 128,
        "pad_token_id": 0,
    } | sizes
    torch.manual_seed(0)
    model = getattr(transformers, f"{kind}Model")(getattr(transformers, f"{kind}Config")(**sizes))
    model.save_pretrained(folder)
    return str(folder)
