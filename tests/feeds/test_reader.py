import gzip
import json
import threading
import tracemalloc

import pytest

from newsieve.feeds import json_rows, lines
from newsieve.feeds.batching import in_batches
from newsieve.feeds.reader import Reader
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError

ROWS = [{"id": 1, "Headline": "Fees rise"}, {"id": 2, "Headline": "Ferry [late]"}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
PICTURE = b"\x89PNG and so on"


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.replace("\n", ",\r\n\r\n").encode("utf-16"),
        gzip.compress(LINES.encode()),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        json.dumps(ROWS[:1]) + "\n" + json.dumps(ROWS[1:]),
        "".join(json.dumps(row, indent=1) for row in ROWS),
        json.dumps({"count": 2, "tags": [{"a": 1}], "results": ROWS}, indent=1),
        json.dumps({"data": ROWS}),
        json.dumps({"title": "Export", "items": ROWS}),
        json.dumps({"title": {"0": "Fees rise", "1": "Ferry [late]"}, "id": {"0": 1, "1": 2}}),
        json.dumps(["Fees rise", "Ferry [late]"]),
        "Fees rise  \n\nFerry [late]",
    ],
    ids=range(13),
)
def test_the_format_is_told_from_the_content(read, content):
    result = read(content)
    assert (result.texts, result.rejected) == (["Fees rise", "Ferry [late]"], [])


@pytest.mark.parametrize(
    "first",
    ["[VIDEO] Fees rise", "{Update} Fees", "<3 the ferry", "Title, deed and house all lost"],
)
def test_headlines_that_resemble_another_format_stay_headlines(read, first):
    assert read(f"{first}\nFerry late, again\n").texts == [first, "Ferry late, again"]


@pytest.mark.parametrize(
    "bad", ["garbage", "{", '{"text": "cut', "[1]", '"a"', '{"text": ""}', "[" * 5000], ids=range(7)
)
def test_bad_lines_are_named_and_the_rest_are_read(read, bad):
    result = read(f'{bad}\n{{"text": "Fees", "url": NaN}}\n' * 2)
    assert result.texts == ["Fees", "Fees"]
    assert [found[:3] for found in result.rejected] == [":1:", ":3:"]


def test_an_array_names_the_line_of_a_bad_element_and_of_its_break(read):
    result = read('[\n {"text": "Fees"},\n 7,\n {"text": "Ferry"},\n {"text": "cut')
    assert result.texts == ["Fees", "Ferry"]
    assert [found[:3] for found in result.rejected] == [":3:", ":5:"]
    assert "cut short" in read('[{"text": "Fees"},').rejected[0]


def test_an_archive_cut_short_gives_its_rows_and_an_error(read):
    whole = "".join(f'{{"text": "row {number}"}}\n' for number in range(3000)).encode()
    result = read(gzip.compress(whole)[:-100])
    assert len(result.items) > 2000
    assert "ended before" in result.rejected[-1]


def test_a_line_or_document_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(lines, "FEED_BYTES", 100)
    monkeypatch.setattr(json_rows, "FEED_BYTES", 100)
    long = json.dumps({"text": "a" * 200_000})
    result = read(f'{long}\n{{"text": "Fees"}}\n')
    assert result.texts == ["Fees"]
    assert result.rejected[0].startswith(":1: the line is over the limit")
    assert "over the limit" in read(f"[{long}]").rejected[0]


@pytest.mark.parametrize("content", [b"%PDF-1.7\nFees rise", bytes(range(1, 256)) * 4])
def test_a_binary_file_is_not_taken_for_headlines(read, content):
    result = read(content)
    assert result.items == []
    assert len(result.rejected) == 1


def test_our_own_json_is_taken_to_the_letter(read):
    fields = {"id": "a", "text": " <b>Fees</b> &amp; more", "meta": {"desk": [1]}}
    assert read(json.dumps(fields)).items == [Item(**fields)]


def test_a_picture_path_is_read_only_on_request(read, tmp_path):
    (tmp_path / "1.png").write_bytes(PICTURE)
    row = '{"image": "1.png"}'
    assert read(row, pictures=True).items[0].image.startswith("data:image/png")
    assert read(row).items[0].image is None
    assert read(PICTURE, "2.png", pictures=True).items[0].image.startswith("data:image/png")


def test_labels_can_be_optional(read):
    rows = '{"text": "Fees", "label": "news"}\n{"text": "Ferry"}'
    items = read(rows, method="optionally_labelled").items
    assert [getattr(item, "label", None) for item in items] == ["news", None]
    assert "no column holds the label" in read(rows, method="labelled").rejected[0]


def test_the_reader_knows_where_the_last_item_stands(tmp_path):
    (tmp_path / "a").write_text("Fees rise\n\nFerry late")
    reader = Reader()
    assert [reader.place.line for _ in reader.events([tmp_path / "a"])] == [1, 3]


def test_a_missing_file_does_not_cost_the_next(tmp_path):
    (tmp_path / "b").write_text("Fees rise")
    paths, rejected = [tmp_path / "a", tmp_path / "b"], []
    assert len(list(Reader(on_rejected=rejected.append).items(paths))) == len(rejected) == 1
    with pytest.raises(InputError, match="No such file"):
        list(Reader().items(paths))


@pytest.mark.parametrize(
    ("start", "row", "end"),
    [("", '{"text": "%s"}\n', ""), ("[", '{"text": "%s"},', "]"), ("id,text\n", "1,%s\n", "")],
)
def test_memory_does_not_grow_with_the_file(tmp_path, start, row, end):
    path = tmp_path / "big"
    path.write_text(start + (row % ("word " * 400)) * 3000 + end)
    tracemalloc.start()
    try:
        assert sum(1 for _ in Reader().items([path])) == 3000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()


def test_a_silent_source_does_not_hold_back_what_has_come():
    go_on = threading.Event()

    def slow():
        yield Item(text="first")
        go_on.wait()
        yield from (Item(text=str(number)) for number in range(10))
        raise InputError("the end")

    batches = in_batches(slow(), 4, lambda item: 1)
    assert [item.text for item in next(batches)] == ["first"]
    go_on.set()
    later = []
    with pytest.raises(InputError, match="the end"):
        later.extend(batches)
    assert [item.text for batch in later for item in batch] == list("0123456789")
    assert max(map(len, later)) <= 4
