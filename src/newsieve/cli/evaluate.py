"""`newsieve evaluate`: a bundle's figures on labelled rows."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click

from newsieve.classifier.settings import ClassifierSettings
from newsieve.cli.classifier_options import classifier_options
from newsieve.cli.input_options import files_argument, finish_reading, input_options
from newsieve.cli.label_options import label_options
from newsieve.cli.output import OutputFormat, RowWriter, format_option
from newsieve.cli.picture_options import picture_options
from newsieve.feeds.download_settings import DownloadSettings
from newsieve.feeds.reader import Reader
from newsieve.schemas import LabelledItem
from newsieve.training.evaluation import tables
from newsieve.training.evaluation.figures import EvaluationSettings, HeadFigures, evaluate
from newsieve.training.evaluation.outcomes import judge
from newsieve.training.evaluation.ranking import FLAG_BUDGET
from newsieve.training.labels import LabelSettings
from newsieve.training.text.seen import seen_keys

BATCH_ROWS = 256


def _page_path(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    # Written as `--report a.jsonl b.jsonl`, the flag would otherwise overwrite someone's labels.
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("the report is a web page: end its name with .html")
    return path


@click.command("evaluate")
@files_argument
@click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_page_path,
    metavar="OUT.html",
    help="Also write a page with plots, outlets and the worst mistakes.",
)
@click.option(
    "--flag-rate",
    type=click.FloatRange(0, 1, max_open=True),
    default=FLAG_BUDGET,
    show_default=True,
    metavar="R",
    help="The flag budget: report recall with this share of genuine rows flagged.",
)
@label_options
@input_options(labelled=True, pictures=True)
@classifier_options
@picture_options
@format_option
def command(
    files: tuple[str, ...],
    report: Path | None,
    flag_rate: float,
    label_settings: LabelSettings,
    reader: Reader,
    classifier_settings: ClassifierSettings,
    download_settings: DownloadSettings | None,
    output_format: OutputFormat,
) -> None:
    """Measure a bundle on labelled rows, beside shortcuts that read nothing.

    The rows of all FILES are pooled. The list of satirical outlets is off, since it would give
    the answer away.
    """
    from newsieve.classifier import Classifier
    from newsieve.training.evaluation.report import Report, render

    batches = _batches(reader.labelled(files), download_settings)
    with closing(Classifier(replace(classifier_settings, outlet_list=False))) as classifier:
        bundle, classify = classifier.bundle, classifier.classify_batches
        outcomes = list(judge(classify, batches, label_settings, seen_keys(bundle)))
    settings = EvaluationSettings(label_settings, bundle.manifest.base_rate, flag_rate)
    results = evaluate(outcomes, settings)
    if output_format == "table":
        click.echo(f"Bundle {bundle.version}")
        for result in results:
            _print_tables(result, settings)
    else:
        RowWriter(output_format).write(row for result in results for row in tables.records(result))
    if report:
        names = [Path(file).name for file in files]
        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_text(
            render(Report(bundle.version, names, settings, results)), "utf-8", "replace"
        )
        click.echo(f"Wrote {report}", err=True)
    finish_reading(reader)


def _batches(
    rows: Iterator[LabelledItem], downloads: DownloadSettings | None
) -> Iterator[Sequence[LabelledItem]]:
    batches = iter(lambda: list(islice(rows, BATCH_ROWS)), [])
    if downloads is None:
        return batches
    from newsieve.feeds.picture_download import with_pictures

    return with_pictures(batches, downloads)


def _print_tables(result: HeadFigures, settings: EvaluationSettings) -> None:
    click.echo(f"\n{tables.describe_rows(result)}\n")
    RowWriter("table").write(tables.figure_table(result, settings))
    click.echo()
    RowWriter("table").write(tables.verdict_table(result))
    if result.outlets:
        click.echo()
        RowWriter("table").write(tables.outlet_table(result))
    if (more := len(result.outlets) - tables.OUTLETS_SHOWN) > 0:
        click.echo(f"and {more:,} smaller ones, which --format csv lists")
