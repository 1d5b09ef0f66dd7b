import csv
import io
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest

CLEAN = 'id,title,date\n1,"Fees rise, again",2026-03-01\n2,Şehirde köprü,2026-03-14\n'


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "no-ending"])
@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        "sep=;\nID;Title ;DATE\n1;Fees rise, again;01.03.2026;\n2;Şehirde köprü;14.03.2026;\n;;;\n",
        "date\theadline\tid\n01/03/2026\tFees rise, again\t1\n\n14/03/2026\tŞehirde köprü\t2",
        "Weekly export\nTitle,Harbour news\n\n" + CLEAN,
        CLEAN + "id,title,date\n",
        CLEAN.replace("Fees rise", "<b>Fees</b>&nbsp;rise"),
        workbook(
            Notes=[["Exported for the desk"]],
            Data=[
                ["Harbour news"],
                [None, "Id", "Title", "Date"],
                [None, 1.0, "Fees rise, again", datetime(2026, 3, 1), "a note"],
                [],
                [None, 2, "Şehirde köprü", "14 Mar 2026"],
            ],
        ),
    ],
    ids=range(9),
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, saved, name):
    result = read(saved, name)
    assert result.rejected == []
    assert result.items == read(CLEAN, "clean.csv").items
    assert result.items[0].published == datetime(2026, 3, 1, tzinfo=UTC)


def test_text_beside_a_title_is_the_article(read):
    [item] = read("title,text,subject\nFees rise,From May.,harbour\n").items
    assert (item.text, item.body, item.category) == ("Fees rise", "From May.", "harbour")


def test_a_table_without_a_text_column_is_refused_once(read):
    assert read("date,outlet,score\n2026-03-01,a,1\n2026-03-02,b,2\n").rejected == [
        ": no column holds the text (found: date, outlet, score). Name one with --text-column."
    ]


def test_doubt_between_columns_is_settled_by_the_user(read):
    table = "Title,Claim\nDid fees rise?,Fees rose\n"
    assert "title or claim could hold the text" in read(table).rejected[0]
    assert read(table, text_column="CLAIM").texts == ["Fees rose"]
    assert "no column is called 'txt'" in read(table, text_column="txt").rejected[0]


def test_a_table_without_a_header_loses_no_row(read):
    table = "7\tfalse\tSays that the fees rose by half\n8\ttrue\tSays that they fell\n"
    assert len(read(table, "a.tsv", text_column="3").items) == 2
    assert len(read("Fees rise in the harbour\nFerry late, again\n", "a.csv").items) == 2


def test_commas_in_a_single_column_belong_to_the_headline(read):
    assert read('headline\nFees rise, again\n"Ferry, late"\n').texts == [
        "Fees rise, again",
        "Ferry, late",
    ]


def test_a_stray_quote_swallows_no_other_row(read):
    result = read('id\ttext\n1\t"Never again, says mayor\n2\tFees rise\n3\t"No" wins\n', "a.tsv")
    assert result.texts == ['"Never again, says mayor', "Fees rise", '"No" wins']


def test_a_rejected_row_is_named_by_its_line_after_cells_that_span_lines(read):
    result = read('id,text\n1,"two\nlines"\n2,Fees rise, again\n3,\n4,Ferry late\n', "a.csv")
    assert result.texts == ["two\nlines", "Ferry late"]
    assert [found[:12] for found in result.rejected] == [":4: the row ", ":5: an item "]


def test_a_long_article_fits_in_a_cell(read):
    csv.field_size_limit(131_072)
    assert len(read(f'title,body\nFees,"{"word, " * 50_000}"\n').items[0].body) == 299_999


def test_dates_that_nothing_settles_ask_for_the_order(read):
    table = "text,date\nFees rise,01/02/2026\n"
    assert "--date-order day-first or month-first" in read(table).rejected[0]
    assert read(table, date_order="month-first").items[0].published.month == 1
    assert read(table, date_order="ignore").items[0].published is None


def test_dates_in_both_orders_in_one_file_are_reported(read):
    [rejection] = read("text,date\nFees,31/01/2026\nFerry,01/31/2026\n").rejected
    assert rejection.startswith(":3: cannot read '01/31/2026' as a day-first date")


def test_another_encoding_is_named_not_guessed(read):
    table = "title,id\nŞehir,1\nHarbour,2\n".encode("cp1254")
    result = read(table)
    assert result.texts == ["Harbour"]
    assert result.rejected[0].startswith(":2: not valid UTF-8")
    assert read(table, encoding="cp1254").texts == ["Şehir", "Harbour"]


def test_every_sheet_of_items_is_read(read):
    book = workbook(May=[["title"], ["Fees"]], June=[["title"], ["Ferry"]], Notes=[["by the desk"]])
    assert read(book).texts == ["Fees", "Ferry"]


def test_a_workbook_with_entities_or_damage_is_refused(read):
    book = workbook(Data=[["title"], ["Fees"]])
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            prolog = b'<!DOCTYPE a [<!ENTITY b "c">]>' if "sheet1" in name else b""
            target.writestr(name, prolog + source.read(name))
    for content in (changed.getvalue(), book[:-200]):
        assert "not a readable xlsx workbook" in read(content).rejected[0]


@pytest.mark.parametrize(
    ("table", "label"),
    [
        ("text,Label\nFees, Fake \n", "Fake"),
        ("text,is_satire\nFees,0\n", "not is_satire"),
        ('{"headline": "Fees", "is_sarcastic": 1}', "is_sarcastic"),
        ('{"text": "Fees", "label": false}', "false"),
        ('{"text": "Fees", "label": 0.0}', "0"),
    ],
)
def test_a_label_keeps_its_meaning(read, table, label):
    assert read(table, method="labelled").items[0].label == label
