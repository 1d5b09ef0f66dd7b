"""`newsieve classify`: verdicts for files, a pipe or a text, with no broker."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from newsieve.classifier.settings import ClassifierSettings
from newsieve.cli.classifier_options import classifier_options
from newsieve.cli.input_options import finish_reading, input_file, input_options
from newsieve.cli.output import OutputFormat, VerdictWriter, format_option
from newsieve.cli.picture_options import picture_options
from newsieve.feeds.download_settings import DownloadSettings
from newsieve.feeds.events import validated
from newsieve.feeds.reader import Reader
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError

if TYPE_CHECKING:
    from newsieve.classifier import Classifier


@click.command("classify")
@click.argument("files", nargs=-1, type=input_file)
@click.option("--text", "texts", multiple=True, help="A headline or post. May be repeated.")
@click.option(
    "--knowledge",
    envvar="NEWSIEVE_KNOWLEDGE",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Fact checks, known pictures or outlets to judge against. May be repeated.",
)
@click.option(
    "--heatmaps",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Draw the region that looks doctored in each picture, as DIR/<id>.jpg.",
)
@format_option
@input_options(pictures=True)
@picture_options
@classifier_options
def command(
    files: tuple[str, ...],
    texts: tuple[str, ...],
    knowledge: tuple[Path, ...],
    heatmaps: Path | None,
    output_format: OutputFormat,
    reader: Reader,
    download_settings: DownloadSettings | None,
    classifier_settings: ClassifierSettings,
) -> None:
    """Judge files, standard input (-) or --text, in input order.

    FILES may be JSON Lines, JSON, CSV, TSV, xlsx, a headline a line, RSS, Atom, pictures, or
    dumps of Bluesky, Mastodon, X, Reddit and NewsAPI. Text formats may be packed with gzip.
    """
    from newsieve.classifier import Classifier

    if bool(files) == bool(texts):
        raise click.UsageError("Give either files (- for standard input) or --text.")
    batches: Iterable[Sequence[Item]]
    batches = [_text_items(texts)] if texts else reader.batches(files)
    if download_settings is not None:
        from newsieve.feeds.picture_download import with_pictures

        batches = with_pictures(batches, download_settings)
    writer = VerdictWriter(output_format)
    with closing(Classifier(classifier_settings)) as classifier:
        classifier.knowledge.add_files(knowledge)
        if heatmaps is not None:
            batches = _drawing(batches, heatmaps, classifier)
        for verdicts in classifier.classify_batches(batches):
            writer.write(verdicts)
    if files:
        finish_reading(reader)


def _drawing(
    batches: Iterable[Sequence[Item]], folder: Path, classifier: "Classifier"
) -> Iterator[Sequence[Item]]:
    from newsieve.classifier.heat_maps import save_heat_maps

    for batch in batches:
        yield batch
        save_heat_maps(batch, folder, classifier.bundle, classifier.backend)


def _text_items(texts: Sequence[str]) -> list[Item]:
    try:
        return [validated(Item, {"text": text}) for text in texts]
    except InputError as error:
        raise InputError(f"--text: {error}") from error
