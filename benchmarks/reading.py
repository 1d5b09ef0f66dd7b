"""Items per CPU-second for each input format, beside the usual way to read that format.

    python benchmarks/reading.py HEADLINES.jsonl
    python benchmarks/reading.py HEADLINES.jsonl --memory 1000000

The usual way is the format's best-known parser with its defaults, and an `Item` for each row.
"""

import argparse
import csv
import json
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, parsedate_to_datetime
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import feedparser
import openpyxl

from newsieve.feeds.messages import parse_message
from newsieve.feeds.reader import Reader
from newsieve.schemas import Item

Rows = Iterable[dict[str, str]]

ROWS = 20_000
ROWS_OF_SLOW_FORMATS = 3000
COLUMNS = ("id", "text", "url", "published")


def make_rows(headlines: list[str], count: int) -> Iterator[dict[str, str]]:
    start = datetime(2026, 1, 1, tzinfo=UTC)
    for number, text in enumerate(islice(cycle(headlines), count)):
        published = (start + timedelta(seconds=number)).isoformat()
        cells = (str(number), text, f"https://paper.example/{number}", published)
        yield dict(zip(COLUMNS, cells, strict=True))


def write_json_lines(path: Path, rows: Rows) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def write_json_array(path: Path, rows: Rows) -> None:
    with path.open("w") as file:
        file.writelines(("," if n else "[") + json.dumps(row) for n, row in enumerate(rows))
        file.write("]")


def write_csv(path: Path, rows: Rows) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(rows)


def write_xlsx(path: Path, rows: Rows) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for cells in (COLUMNS, *(tuple(row.values()) for row in rows)):
        sheet.append(cells)
    book.save(path)


def write_rss(path: Path, rows: Rows) -> None:
    entries = "".join(
        f"<item><title>{escape(row['text'])}</title><link>{row['url']}</link>"
        f"<description>{escape('<p>' + escape(row['text']) + ' <b>More</b></p>')}</description>"
        f"<pubDate>{format_datetime(datetime.fromisoformat(row['published']))}</pubDate></item>"
        for row in rows
    )
    path.write_text(f'<rss version="2.0"><channel>{entries}</channel></rss>', encoding="utf-8")


def usual_json_lines(path: Path) -> Iterator[Item]:
    with path.open("rb") as file:
        yield from (Item(**json.loads(line)) for line in file)


def usual_json_array(path: Path) -> Iterator[Item]:
    return (Item(**row) for row in json.loads(path.read_bytes()))


def usual_csv(path: Path) -> Iterator[Item]:
    with path.open(newline="", encoding="utf-8") as file:
        yield from map(Item.model_validate, csv.DictReader(file))


def usual_xlsx(path: Path) -> Iterator[Item]:
    rows = openpyxl.load_workbook(path).worksheets[0].values
    return (
        Item.model_validate(dict(zip(COLUMNS, row, strict=True))) for row in islice(rows, 1, None)
    )


def usual_rss(path: Path) -> Iterator[Item]:
    for entry in feedparser.parse(path).entries:
        published = parsedate_to_datetime(entry.published)
        yield Item(text=entry.title, body=entry.summary, url=entry.link, published=published)


def read_file(path: Path) -> Iterator[Item]:
    return Reader().items([path])


def read_messages(path: Path) -> Iterator[object]:
    with path.open("rb") as file:
        yield from map(parse_message, file)


def rate(read: Callable[[], Iterator[object]]) -> float:
    """The best of three runs, so that imports are not counted."""
    rates = []
    for _ in range(3):
        started = time.process_time()
        count = sum(1 for _ in read())
        rates.append(count / (time.process_time() - started))
    return max(rates)


def measure_speed(headlines: list[str], folder: Path) -> None:
    print(f"{'input':<14}{'newsieve':>10}{'usual':>10}{'ratio':>7}")
    for name, count, write, ours, usual in (
        ("messages", ROWS, write_json_lines, read_messages, usual_json_lines),
        ("a.jsonl", ROWS, write_json_lines, read_file, usual_json_lines),
        ("a.json", ROWS, write_json_array, read_file, usual_json_array),
        ("a.csv", ROWS, write_csv, read_file, usual_csv),
        ("a.xlsx", ROWS_OF_SLOW_FORMATS, write_xlsx, read_file, usual_xlsx),
        ("a.rss", ROWS_OF_SLOW_FORMATS, write_rss, read_file, usual_rss),
    ):
        write(folder / name, make_rows(headlines, count))
        our_rate, usual_rate = (rate(partial(read, folder / name)) for read in (ours, usual))
        shown = name.removeprefix("a.")
        print(f"{shown:<14}{our_rate:>10,.0f}{usual_rate:>10,.0f}{our_rate / usual_rate:>7.2f}")


def measure_memory(headlines: list[str], folder: Path, count: int) -> None:
    for name, write in (
        ("jsonl", write_json_lines),
        ("json", write_json_array),
        ("csv", write_csv),
    ):
        path = folder / f"a.{name}"
        write(path, make_rows(headlines, count))
        peaks_mb = [
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            for number, _ in enumerate(read_file(path), 1)
            if number in (count // 10, count)
        ]
        print(f"{name}: peak {peaks_mb[0]:.0f} MB after a tenth, {peaks_mb[-1]:.0f} MB at the end")
        path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headlines", type=Path)
    parser.add_argument("--memory", type=int, metavar="ROWS", help="measure memory, not speed")
    arguments = parser.parse_args()
    headlines = [item.text for item in islice(read_file(arguments.headlines), ROWS)]
    with TemporaryDirectory() as folder:
        if arguments.memory:
            measure_memory(headlines, Path(folder), arguments.memory)
        else:
            measure_speed(headlines, Path(folder))


if __name__ == "__main__":
    main()
