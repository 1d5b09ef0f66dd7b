"""`newsieve train`: a bundle from labelled rows."""

import json
import re
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any, get_args

import click

from newsieve.cli.input_options import files_argument, finish_reading, input_file, input_options
from newsieve.cli.label_options import label_options
from newsieve.cli.output import OutputFormat, RowWriter, format_option
from newsieve.feeds.reader import Reader
from newsieve.schemas import LabelledItem
from newsieve.training.labels import LabelSettings
from newsieve.training.text.settings import SMALL_ENCODER, Model, SplitBy, TrainSettings


def _language_code(_: click.Context, __: click.Parameter, code: str | None) -> str | None:
    if code is not None and not re.fullmatch("[a-z]{2,3}", code):
        raise click.BadParameter("give an ISO 639 code in lower case, such as de or tr")
    return code


@click.command("train")
@files_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The new bundle's folder.",
)
@click.option(
    "--model",
    type=click.Choice(get_args(Model)),
    help="What to train. By default lexicon, or bert with --encoder or a bundle that has one.",
)
@click.option(
    "--from", "base", metavar="NAME_OR_DIR", help="Adapt this bundle, keeping its other heads."
)
@click.option(
    "--encoder", metavar="NAME_OR_DIR", help=f"A hub model or a folder.  [default: {SMALL_ENCODER}]"
)
@click.option(
    "--language", callback=_language_code, metavar="CODE", help="Detected from the rows by default."
)
@click.option(
    "--split",
    "split_by",
    type=click.Choice(get_args(SplitBy)),
    help="What is held out together. By default the first of event, outlet and random to fit.",
)
@click.option(
    "--test",
    "tests",
    multiple=True,
    type=input_file,
    help="Labelled rows to report on, and for nothing else. May be repeated.",
)
@click.option("--epochs", type=click.IntRange(1), help="By default 2 to 4, by the number of rows.")
@click.option(
    "--flag-rate",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=TrainSettings.flag_rate,
    show_default=True,
    metavar="R",
    help="The share of held-out genuine rows to flag.",
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
@label_options
@input_options(labelled=True, pictures=True)
@format_option
def command(
    files: tuple[str, ...],
    out: Path,
    tests: tuple[str, ...],
    label_settings: LabelSettings,
    reader: Reader,
    output_format: OutputFormat,
    **chosen: Any,
) -> None:
    """Train a bundle on labelled rows, and print its figures on rows held out.

    After an interruption, the same command resumes.
    """
    from newsieve.models.bundle import Bundle
    from newsieve.training.text.summary import file_figures, held_out_figures
    from newsieve.training.text.train import train

    settings = TrainSettings(labels=label_settings, **chosen)
    rows = list(reader.labelled(files))
    test_sets = {Path(file).name: list(reader.labelled([file])) for file in tests}
    base = Bundle.open(settings.base) if settings.base else None
    if base and base.folder.resolve() == out.resolve():
        raise click.UsageError("--out must differ from --from, so that the two can be compared")
    trained = train(rows, [row for test in test_sets.values() for row in test], out, settings)
    click.echo(f"Wrote {trained.bundle.version} to {out}. Use it with --bundle {out}", err=True)

    figures = list(held_out_figures(trained, base))
    for name, test in test_sets.items():
        figures += file_figures(name, test, label_settings, trained.bundle, base)
    if base:
        figures += file_figures(
            "sample feed", _sample_feed(), LabelSettings(), trained.bundle, base
        )
    RowWriter(output_format).write(figures)
    finish_reading(reader)


def _sample_feed() -> list[LabelledItem]:
    """The demo's invented rows: a check on what the user's own rows do not cover."""
    lines = (package_files("newsieve.stream") / "sample_feed.jsonl").read_text("utf-8").splitlines()
    rows = map(json.loads, lines)
    labelled = [LabelledItem(text=row["text"], label=row["meta"]["model_label"]) for row in rows]
    return [row for row in labelled if row.label in ("satire", "news", "false", "true")]
