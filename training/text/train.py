"""Labelled rows in, a bundle out."""

import hashlib
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from newsieve.models.bundle import Bundle, check_destination, write_bundle
from newsieve.models.manifest import Head, Manifest
from newsieve.schemas import LabelledItem
from newsieve.training.evaluation.ranking import Ranking
from newsieve.training.text import seen
from newsieve.training.text.corpus import Corpus, build_corpus
from newsieve.training.text.language import HeldOutScores, TrainedLanguage, train_language
from newsieve.training.text.settings import TrainSettings


@dataclass(frozen=True)
class Trained:
    bundle: Bundle
    rows: Sequence[LabelledItem]
    held_out: dict[Head, HeldOutScores]


def train(
    rows: Sequence[LabelledItem], tests: Sequence[LabelledItem], out: Path, settings: TrainSettings
) -> Trained:
    """`tests` are only checked for rows that are also in training.

    Checkpoints lie beside `out` until the bundle is written, so the same call resumes.
    """
    check_destination(out)
    base = Bundle.open(settings.base) if settings.base else None
    corpus = build_corpus(rows, tests, settings)
    out = out.resolve()
    checkpoints = out.with_name(f".{out.name}.training")
    work = checkpoints / _run_name(corpus, base, settings)
    staged = work / "parts"
    for left_over in (staged, work / "vilbert"):
        shutil.rmtree(left_over, ignore_errors=True)

    # Pictures, topics and meaning need no labels of the user's, so a new bundle takes compact's.
    source = base or Bundle.open("compact")
    kept = {
        name: folder
        for name, folder in source.parts.items()
        if base or name not in ("lexicon", "bert")
    }
    if settings.model == "vilbert" and "vilbert" in kept:
        shutil.copytree(kept["vilbert"], work / "vilbert")
    trained = train_language(corpus, base, settings, work)

    new = _stage_parts(trained, corpus, base, staged)
    if settings.model == "vilbert":
        new["vilbert"] = work / "vilbert"
    before = base.manifest if base else Manifest(name="", languages={})
    manifest = Manifest(
        name=re.sub(r"[^\w.-]+", "-", out.name),
        languages=before.languages | {corpus.language: trained.language},
        tampered_threshold=source.manifest.tampered_threshold,
        training_data=[*before.training_data, f"{len(corpus.rows)} rows in {corpus.language}"],
        figures={
            f"held_out.{head}.auc": round(Ranking.of(held.positive, held.scores).auc(), 4)
            for head, held in trained.held_out.items()
        },
        built_from={name: digest for name, digest in before.built_from.items() if name not in new},
    )
    bundle = write_bundle(out, manifest, kept | new)
    shutil.rmtree(checkpoints)
    return Trained(bundle, corpus.rows, trained.held_out)


def _stage_parts(
    trained: TrainedLanguage, corpus: Corpus, base: Bundle | None, staged: Path
) -> dict[str, Path]:
    names = ["lexicon", seen.PART, *(["bert"] if trained.models.tuned else [])]
    parts = {name: staged / name for name in names}
    for folder in parts.values():
        folder.mkdir(parents=True)
    if base:
        shutil.copytree(
            base.parts["lexicon"],
            parts["lexicon"],
            copy_function=shutil.copyfile,
            dirs_exist_ok=True,
        )
    trained.models.lexicon.save(parts["lexicon"])
    seen.save_seen(parts[seen.PART], corpus.examples.texts[: len(corpus.rows)], base)
    if trained.models.tuned:
        trained.models.tuned.save(parts["bert"])
    return parts


def _run_name(corpus: Corpus, base: Bundle | None, settings: TrainSettings) -> str:
    """Differs if the rows or the settings do, so that no run resumes from another's checkpoint."""
    digest = hashlib.sha256(f"{settings} {base and base.version}".encode())
    for text in corpus.examples.texts:
        digest.update(f"{text.headline}\n{text.body}\n".encode())
    digest.update(corpus.examples.targets.tobytes() + corpus.folds.tobytes())
    return digest.hexdigest()[:16]
