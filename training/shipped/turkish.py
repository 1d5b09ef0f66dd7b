"""The Turkish model that both shipped bundles share."""

from pathlib import Path

from newsieve.models.manifest import Language
from newsieve.training.shipped.english import read_set
from newsieve.training.text.corpus import build_corpus
from newsieve.training.text.language import train_language
from newsieve.training.text.settings import TrainSettings

# Under the usual 3%, since there is only one Turkish news outlet to set it on.
TURKISH_BUDGET = 0.02


def train_turkish(data: Path, part: Path) -> Language:
    """By the same code as `newsieve train --model lexicon`, with tweets as further negatives."""
    tests = {row.text for row in read_set(data, "turkish/test")}
    articles = [row for row in read_set(data, "turkish/train") if row.text not in tests]
    posts = [row.model_copy(update={"label": "news"}) for row in read_set(data, "claims/mide22_tr")]
    settings = TrainSettings("lexicon", language="tr", split_by="random", flag_rate=TURKISH_BUDGET)
    trained = train_language(build_corpus(articles + posts, [], settings), None, settings, part)
    trained.models.lexicon.save(part)
    return trained.language
