"""Rebuilds `compact` and `full` from the data sets. A finished step is not redone."""

import json
import logging
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from safetensors.torch import load_file, save_file

from newsieve.features.arrays import Floats
from newsieve.models.bert.adapters import apply_weights
from newsieve.models.bert.config import EncoderConfig
from newsieve.models.bert.export import export
from newsieve.models.bert.pretrained import load_pretrained, save_tokenizer
from newsieve.models.bundle import write_bundle
from newsieve.models.full import ADAPTERS
from newsieve.models.manifest import Language, Manifest
from newsieve.training.meaning import shipped as meaning
from newsieve.training.pictures import shipped as pictures
from newsieve.training.shipped import lexicons
from newsieve.training.shipped.bodies import fit_body_fusion
from newsieve.training.shipped.english import FOLDS, TRAINING_SETS, kept_out, load_english
from newsieve.training.shipped.judging import judge_english, set_exits
from newsieve.training.shipped.networks import Plan, Run, train_student, train_teacher
from newsieve.training.text.lengths import LENGTHS_TRIED
from newsieve.training.text.models import read_with
from newsieve.training.text.seen import fingerprint
from newsieve.training.topics import shipped as topics

log = logging.getLogger(__name__)


class Build:
    def __init__(self, data: Path, work: Path) -> None:
        self._data, self._work = data, work
        self._plan = Plan()
        self._english = load_english(data)

    def write(self, out: Path) -> None:
        self._train_encoders()
        text = self._step("text", self._train_lexicons)
        seen = self._step("pictures", lambda folder: pictures.build(self._data, folder))
        shared = {
            "lexicon": text / "lexicon",
            "topics": self._step("topics", lambda folder: topics.build(self._data, folder)),
            "meaning": self._step("meaning", lambda folder: meaning.build(self._data, folder)),
            "ela": seen / "ela",
        }
        student = self._step("student", self._export_student)
        teacher = self._step("teacher", self._export_teacher)
        adapters = self._step("adapters", self._save_adapters)
        for name, role, encoder, parts in (
            ("compact", "student", student, shared | {"bert": student}),
            ("full", "teacher", teacher, {"adapters": adapters, "vilbert": seen / "vilbert"}),
        ):
            english, figures = self._judge_english(role, encoder, text)
            manifest = Manifest(
                name=name,
                languages={
                    "en": english,
                    "tr": Language.model_validate_json((text / "tr.json").read_bytes()),
                },
                tampered_threshold=json.loads((seen / "ela" / pictures.THRESHOLD).read_bytes()),
                training_data=list(TRAINING_SETS),
                figures=figures,
            )
            log.info("Wrote %s", write_bundle(out / name, manifest, parts).version)

    def _step(self, name: str, fill: Callable[[Path], None]) -> Path:
        done, partial = self._work / name, self._work / f"{name}.partial"
        if not done.exists():
            log.info("building %s", name)
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            fill(partial)
            partial.rename(done)
        return done

    def _train_encoders(self) -> None:
        for fold in (*range(FOLDS), None):
            teacher, student = Run(self._work, "teacher", fold), Run(self._work, "student", fold)
            if not teacher.logits.exists():
                train_teacher(self._english, self._plan, teacher)
            if not student.logits.exists():
                train_student(self._english, self._plan, teacher, student)

    def _train_lexicons(self, folder: Path) -> None:
        (folder / "lexicon").mkdir()
        signals = lexicons.train_english(self._english, folder / "lexicon")
        np.savez(folder / "left_out.npz", allow_pickle=False, **signals)
        turkish = lexicons.train_turkish(self._data, folder / "lexicon")
        (folder / "tr.json").write_text(turkish.model_dump_json(), encoding="utf-8")

    def _export_student(self, folder: Path) -> None:
        encoder = load_pretrained(self._plan.student, self._plan.exit_layers)
        apply_weights(encoder, load_file(Run(self._work, "student", None).weights))
        encoder.config = set_exits(encoder.config, self._english, self._left_out("student"))
        export(encoder, folder)
        save_tokenizer(self._plan.student, folder)

    def _export_teacher(self, folder: Path) -> None:
        encoder = load_pretrained(self._plan.teacher)
        apply_weights(encoder, load_file(Run(self._work, "teacher", None).weights))
        export(encoder, folder)
        save_tokenizer(self._plan.teacher, folder)

    def _save_adapters(self, folder: Path) -> None:
        trained = load_file(Run(self._work, "teacher", None).weights)
        save_file(trained, folder / ADAPTERS, {"pretrained": self._plan.teacher})

    def _left_out(self, role: str) -> Floats:
        """Each row's [stages, heads] log-odds from the model that was trained without its fold."""
        by_fold = [np.load(Run(self._work, role, fold).logits) for fold in range(FOLDS)]
        return np.asarray(np.choose(self._english.folds[:, None], by_fold), np.float32)

    def _judge_english(
        self, role: str, encoder: Path, text: Path
    ) -> tuple[Language, dict[str, float]]:
        inline: Mapping[str, Floats] = dict(np.load(text / "left_out.npz"))
        logits = EncoderConfig.read(encoder).blend(list(self._left_out(role)))
        judging = judge_english(self._english, inline, logits)
        known = kept_out(self._data) | set(map(fingerprint, self._english.examples.texts))
        threshold = judging.thresholds.satire
        body = fit_body_fusion(self._data, known, read_with(encoder), threshold)
        language = Language(
            heads=judging.heads | {"satire": [body, judging.heads["satire"][-1]]},
            encoder=True,
            thresholds=judging.thresholds,
            min_words=LENGTHS_TRIED[0],
        )
        return language, judging.figures
