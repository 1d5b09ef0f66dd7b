"""Rebuilds `compact` and `full` from the data sets. A step resumes, and is not done twice."""

import json
import logging
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.torch import load_file, save_file

from newsieve.classifier.parallel import map_in_order
from newsieve.features.arrays import Floats
from newsieve.features.passages import lead
from newsieve.features.text import Text
from newsieve.models.bert.config import TOKENIZER, EncoderConfig
from newsieve.models.bert.export import export
from newsieve.models.bert.pretrained import save_tokenizer
from newsieve.models.bert.serving import open_encoder
from newsieve.models.bert.tokenizer import Tokenizer
from newsieve.models.bundle import write_bundle
from newsieve.models.full import ADAPTERS
from newsieve.models.lexicon.model import LexiconModel
from newsieve.models.manifest import Language, Manifest
from newsieve.training.meaning import shipped as meaning
from newsieve.training.pictures import shipped as pictures
from newsieve.training.shipped import networks
from newsieve.training.shipped.bodies import fit_body_fusion
from newsieve.training.shipped.english import TRAINING_SETS, English, kept_out, load_english
from newsieve.training.shipped.judging import judge_english, set_exits
from newsieve.training.shipped.networks import STUDENT, TEACHER, TRAINED
from newsieve.training.shipped.turkish import train_turkish
from newsieve.training.text.examples import Examples
from newsieve.training.text.lengths import LENGTHS_TRIED
from newsieve.training.text.lexicon import fit_lexicon_model
from newsieve.training.text.loop import predict
from newsieve.training.text.models import read_with
from newsieve.training.text.seen import fingerprint
from newsieve.training.topics import shipped as topics

log = logging.getLogger(__name__)

TEXTS_AT_ONCE = 2048
ANSWERS = "logits.npy"


class Build:
    def __init__(self, data: Path, work: Path) -> None:
        self._data, self._work = data, work

    def write_compact(self, folder: Path) -> None:
        parts = {
            "bert": self._step(self._compact_encoder),
            "lexicon": self._step(self._lexicons) / "lexicon",
            "topics": self._step(self._topics),
            "meaning": self._step(self._meaning),
            "ela": self._step(self._splice_finder) / "ela",
        }
        manifest = self._manifest("compact", parts["bert"])
        log.info("Wrote %s", write_bundle(folder, manifest, parts).version)

    def write_full(self, folder: Path) -> None:
        """Only what `compact` and the hub do not hold."""
        parts = {"adapters": self._step(self._adapters), "vilbert": self._step(self._vilbert)}
        manifest = self._manifest("full", self._step(self._full_encoder))
        log.info("Wrote %s", write_bundle(folder, manifest, parts).version)

    @cached_property
    def _english(self) -> English:
        return load_english(self._data)

    @cached_property
    def _distillation_rows(self) -> Examples:
        return networks.distillation_rows(self._english, self._answers(self._student_answers))

    def _answers(self, fill: Callable[[Path], None]) -> Floats:
        logits: Floats = np.load(self._step(fill) / ANSWERS)
        return logits

    def _step(self, fill: Callable[[Path], None]) -> Path:
        """The folder that `fill` has filled."""
        done = self._work / fill.__name__.lstrip("_")
        if not done.exists():
            log.info("building %s", done.name)
            partial = done.with_suffix(".partial")
            partial.mkdir(parents=True, exist_ok=True)
            fill(partial)
            partial.rename(done)
        return done

    def _student(self, folder: Path) -> None:
        networks.train_student(self._english, folder)

    def _student_answers(self, folder: Path) -> None:
        STUDENT.export(folder, self._step(self._student))
        _save_answers(folder, self._english.training.texts, folder)

    def _teacher(self, folder: Path) -> None:
        networks.train_teacher(self._english, self._answers(self._student_answers), folder)

    def _teacher_answers(self, folder: Path) -> None:
        _save_answers(self._step(self._full_encoder), self._distillation_rows.texts, folder)

    def _distilled(self, folder: Path) -> None:
        answers = self._answers(self._teacher_answers)
        networks.distil(self._distillation_rows, answers, self._step(self._student), folder)

    def _compact_encoder(self, folder: Path) -> None:
        # A blend does better than either.
        encoder = STUDENT.load({self._step(self._student): 0.25, self._step(self._distilled): 0.75})
        save_tokenizer(STUDENT.pretrained, folder)
        tokenizer = Tokenizer(folder / TOKENIZER, encoder.config.max_tokens)
        tokens = tokenizer.encode(map(lead, self._english.held_out.texts))
        encoder.config = set_exits(encoder.config, self._english, predict(encoder, tokens))
        export(encoder, folder)

    def _full_encoder(self, folder: Path) -> None:
        TEACHER.export(folder, self._step(self._teacher))

    def _adapters(self, folder: Path) -> None:
        trained = load_file(self._step(self._teacher) / TRAINED)
        save_file(trained, folder / ADAPTERS, {"pretrained": TEACHER.pretrained})

    def _lexicons(self, folder: Path) -> None:
        (folder / "lexicon").mkdir(exist_ok=True)
        fit_lexicon_model("en", self._english.training).save(folder / "lexicon")
        turkish = train_turkish(self._data, folder / "lexicon")
        (folder / "tr.json").write_text(turkish.model_dump_json(), encoding="utf-8")

    def _topics(self, folder: Path) -> None:
        topics.build(self._data, folder)

    def _meaning(self, folder: Path) -> None:
        meaning.build(self._data, folder)

    def _splice_finder(self, folder: Path) -> None:
        threshold = pictures.build_splice_finder(self._data, folder / "ela")
        (folder / "threshold.json").write_text(json.dumps(threshold))

    def _vilbert(self, folder: Path) -> None:
        pictures.build_vilbert(self._data, folder)

    def _manifest(self, name: str, encoder: Path) -> Manifest:
        english, lexicons, read = self._english, self._step(self._lexicons), read_with(encoder)
        inline = LexiconModel.load(lexicons / "lexicon", "en").read(english.held_out.texts)
        judging = judge_english(english, inline.signals | read(english.held_out.texts))
        known = kept_out(self._data) | set(map(fingerprint, english.training.texts))
        by_encoder, by_all = judging.heads["satire"]
        body = fit_body_fusion(self._data, known, read, by_encoder, judging.thresholds.satire)
        in_english = Language(
            heads=judging.heads | {"satire": [body, by_all]},
            encoder=True,
            thresholds=judging.thresholds,
            min_words=LENGTHS_TRIED[0],
        )
        in_turkish = Language.model_validate_json((lexicons / "tr.json").read_bytes())
        tampered = json.loads((self._step(self._splice_finder) / "threshold.json").read_bytes())
        return Manifest(
            name=name,
            languages={"en": in_english, "tr": in_turkish},
            tampered_threshold=tampered,
            training_data=list(TRAINING_SETS),
            figures=judging.figures,
        )


def _save_answers(encoder: Path, texts: Sequence[Text], folder: Path) -> None:
    tokenizer = Tokenizer(encoder / TOKENIZER, EncoderConfig.read(encoder).max_tokens)
    starts = range(0, len(texts), TEXTS_AT_ONCE)
    parts = (tokenizer.encode(map(lead, texts[at : at + TEXTS_AT_ONCE])) for at in starts)
    np.save(folder / ANSWERS, np.concatenate([*map_in_order(open_encoder(encoder), parts)]))
