"""`newsieve topics`, and its commands that work on files."""

import json
import logging
from pathlib import Path

import click

from newsieve.cli import live_topics
from newsieve.cli.input_options import files_argument, finish_reading, input_options
from newsieve.cli.label_options import label_options
from newsieve.cli.output import OutputFormat, RowWriter, format_option
from newsieve.feeds.reader import Reader
from newsieve.models.network import Device
from newsieve.models.topics.comparison import counterparts
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.settings import UNIQUE_DISTANCE, TopicSettings
from newsieve.models.topics.snapshot import Snapshot, read_snapshot, write_snapshot
from newsieve.models.topics.summary import SHOWN_WORDS, TopicSummary
from newsieve.schemas.errors import InputError
from newsieve.training.labels import LabelSettings

log = logging.getLogger(__name__)

_HIGHEST_RANK = 256
_fitted_folder = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group("topics", commands=[live_topics.learn, live_topics.watch])
def command() -> None:
    """Find the topics of files and of the stream, and see which are rising."""


@command.command()
@files_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the models and their HTML page.",
)
@click.option(
    "--rank",
    type=click.IntRange(1, _HIGHEST_RANK),
    default=TopicSettings.rank,
    show_default=True,
    help="The number of topics in each model.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Picks the random start.")
@click.option(
    "--device",
    envvar="NEWSIEVE_DEVICE",
    type=click.Choice(["cpu", "cuda"]),
    default="cpu",
    show_default=True,
)
@input_options(labelled=True)
@label_options
@format_option
def fit(
    files: tuple[str, ...],
    out: Path,
    rank: int,
    seed: int,
    device: Device,
    reader: Reader,
    label_settings: LabelSettings,
    output_format: OutputFormat,
) -> None:
    """Fit topics to FILES and, if their rows have labels, to each class."""
    from newsieve.training.topics.corpus import Corpus
    from newsieve.training.topics.fitting import fit_corpus
    from newsieve.training.topics.report import render_page

    corpus = Corpus.of(reader.optionally_labelled(files))
    if not corpus.ids:
        raise InputError("there are no items to fit topics to.")
    snapshot, steps = fit_corpus(corpus, TopicSettings(rank, seed, device), label_settings)
    write_snapshot(out, snapshot)
    page = render_page(snapshot, ", ".join(Path(file).name for file in files))
    (out / "topics.html").write_text(page, encoding="utf-8", errors="replace")
    (out / "fit.json").write_text(json.dumps({"log_likelihoods": steps}) + "\n", encoding="utf-8")
    log.info("Fitted %s items. The page is %s.", f"{len(corpus.ids):,}", out / "topics.html")
    _write_topics(snapshot.summaries_of(snapshot.model), output_format)
    finish_reading(reader)


@command.command()
@click.argument("folder", type=_fitted_folder)
@click.option("--label", help="Show this class's topics, not those of all items.")
@format_option
def show(folder: Path, label: str | None, output_format: OutputFormat) -> None:
    """List the topics that `fit` wrote to FOLDER."""
    snapshot = read_snapshot(folder)
    model = snapshot.model if label is None else _classes(snapshot, folder).get(label.lower())
    if model is None:
        raise InputError(f"{folder} has no class {label!r}. It has {', '.join(snapshot.classes)}.")
    _write_topics(snapshot.summaries_of(model), output_format)


@command.command()
@click.argument("folder", type=_fitted_folder)
@click.argument("other", type=_fitted_folder, required=False)
@click.option(
    "--distance",
    type=click.FloatRange(0, 1),
    default=UNIQUE_DISTANCE,
    show_default=True,
    help="A topic is unique if no topic of another model is within this cosine distance.",
)
@format_option
def diff(folder: Path, other: Path | None, distance: float, output_format: OutputFormat) -> None:
    """Find the topics unique to each class in FOLDER, or to FOLDER and to OTHER."""
    if other is None:
        models = _classes(read_snapshot(folder), folder)
    else:
        other_name = f"{other} again" if other == folder else str(other)
        models = {str(folder): read_snapshot(folder).model, other_name: read_snapshot(other).model}
    RowWriter(output_format).write(
        {
            "model": name,
            "topic": models[name].ids[topic],
            "unique": nearest.distance > distance,
            "nearest": nearest.id,
            "distance": round(nearest.distance, 4),
            "words": list(models[name].top_words(topic, SHOWN_WORDS)),
        }
        for name, found in counterparts(models).items()
        for topic, nearest in sorted(enumerate(found), key=lambda pair: -pair[1].distance)
    )


@command.command()
@click.argument("folder", type=_fitted_folder)
@files_argument
@input_options(labelled=True)
@label_options
@format_option
def predict(
    folder: Path,
    files: tuple[str, ...],
    reader: Reader,
    label_settings: LabelSettings,
    output_format: OutputFormat,
) -> None:
    """Give each item of FILES a class of FOLDER: by likelihood, and by the nearest topic."""
    from newsieve.training.topics.corpus import Corpus
    from newsieve.training.topics.prediction import describe_accuracy, predict_classes

    classes = _classes(read_snapshot(folder), folder)
    corpus = Corpus.of(reader.optionally_labelled(files))
    predictions = list(predict_classes(classes, corpus.documents))
    RowWriter(output_format).write(
        {"id": item_id, **prediction._asdict(), "text": text}
        for item_id, prediction, text in zip(corpus.ids, predictions, corpus.excerpts, strict=True)
    )
    if any(corpus.labels):
        try:
            truths = corpus.classes(label_settings, "satire" if "satire" in classes else "false")
            log.info("%s", describe_accuracy(predictions, truths))
        except InputError as error:
            log.warning("No accuracy: %s", error)
    finish_reading(reader)


def _classes(snapshot: Snapshot, folder: Path) -> dict[str, TopicModel]:
    if not snapshot.classes:
        raise InputError(f"{folder} has no class models. Fit it on rows with two or more labels.")
    return dict(snapshot.classes)


def _write_topics(summaries: list[TopicSummary], output_format: OutputFormat) -> None:
    rows = [
        {"topic": it.id, "items": it.items, "share": round(it.share, 4), "words": it.words}
        | ({} if output_format == "table" else {"examples": it.examples})
        for it in summaries
    ]
    RowWriter(output_format).write(rows)
