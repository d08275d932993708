"""A learner's own documents and CSV files, as they really save them."""

import csv
import io
import tempfile
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from agentlib import ModelError
from agentlib.course.embeddings import embed
from agentlib.scenarios.database.connection import Database
from agentlib.scenarios.office import csv_to_sqlite, read_texts

CLEAN = "name,total,code\nZoë,1240.5,007\nOak,9,012\n"
ROWS = [("Zoë", 1240.5, "007"), ("Oak", 9, "012")]


def rows_from(folder, content, sql="SELECT * FROM bills"):
    (folder / "bills.CSV").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Database(csv_to_sqlite(folder, folder / "made.sqlite")).select(sql).rows


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        "Bills of 2026,,\n,,\n" + CLEAN,
        "name;total;code\nZoë;1.240,50 €;007\nOak;9 €;012\n",
        'name,total,code\nZoë,"$1,240.50",007\nOak,$9,012\n',
        CLEAN.replace("code\n", "code\n-,-,-\n"),
    ],
)
def test_however_it_is_saved_the_rows_are_the_same(content, tmp_path):
    assert rows_from(tmp_path, content) == ROWS


@pytest.mark.parametrize(
    "day",
    [
        "2026-03-31",
        "2026-3-31",
        "31/03/2026",
        "3/31/2026",
        "31.03.2026",
        "31-03-2026",
        "31 Mar 2026",
        "31-Mar-2026",
        '"March 31, 2026"',
        "3/31/2026 0:00",
    ],
)
def test_dates_are_stored_so_that_they_sort(day, tmp_path):
    assert rows_from(tmp_path, f"name,due\na,{day}\nb,\n") == [("a", "2026-03-31"), ("b", None)]


@pytest.mark.parametrize("heading", ["date", "Due Date", "orderDate", "DATE_PAID", "value date"])
def test_a_spreadsheets_count_of_days_is_a_date(heading, tmp_path):
    rows = rows_from(tmp_path, f"name,{heading}\na,46112\nb,25569\nc,\n")
    assert rows == [("a", "2026-03-31"), ("b", "1970-01-01"), ("c", None)]


@pytest.mark.parametrize(
    "moment", ["2026-03-31T18:00", "31/03/2026 18:00", "3/31/2026 6:00:00 PM", "46112.75"]
)
def test_a_date_keeps_its_time(moment, tmp_path):
    assert rows_from(tmp_path, f"name,date\na,{moment}\n") == [("a", "2026-03-31 18:00:00")]


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [
        ("salary", 46112, 39000),
        ("sales to date", 46112, 39000),
        ("paid number", 46112, 39000),
        ("paid", 46112, 12000),
        ("2026", 5, 6),
        ("total", None, 6),
        ("room", "12A", "13"),
        ("version", "1.2.10", "1.3.11"),
    ],
)
def test_what_only_resembles_dates_units_or_a_record_is_kept(heading, first, second, tmp_path):
    content = f"name,{heading}\na,{first or 'n/a'}\nb,{second}\n"
    assert rows_from(tmp_path, content) == [("a", first), ("b", second)]


def test_numbers_compare_as_numbers(tmp_path):
    sql = "SELECT MAX(total), COUNT(total) FROM bills"
    assert rows_from(tmp_path, "name,total\na,9\nb,10\nc,n/a\nd,#DIV/0!\n", sql) == [(10, 2)]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('name,total\na,"1,240"\n', "1,240 in total is ambiguous"),
        ("name,total\na,$5\nb,£6\n", "mixes currencies"),
        ("name,total\na,1,240\n", "more cells than"),
        ("name,name\na,b\n", "two columns are headed name"),
        ("name,total\na,5\nb,6\nTotal,11\n", "counted twice"),
        ("name,total\na,5\nb,6\nc,about 7\n", "'about 7' does not fit in total"),
        ("name,total\n,€\na,5\n", r"if they are units.*\(row 2\)"),
        ("name,area,total\nUnit,m2,$000\na,5,6\nb,7,8\n", "if they are units"),
        ("name,due\n-,yyyy-mm-dd\na,2026-03-31\n", "if they are units"),
        ("a,5,2026-03-31\nb,6,2026-04-01\n", "put a row of headings above it"),
        ("name,paid\na,46112\nb,46113\n", "46112 in paid may be .* the date 2026-03-31"),
        ("name,due\na,2026-03-30\nb,2026-03-31\nc,46113\n", "'46113' does not fit in due"),
        ("name,due\na,46111\nb,46112\nc,2026-04-01\n", "'46111' does not fit in due"),
        ("name,due\na,2026-03-30\nb,2026-03-31\nc,1/4/2026\n", "'1/4/2026' does not fit"),
        ("name,due\na,31/03/26\n", "in the form 2026-03-31"),
        ("name,due\na,01/02/2026\n", "01/02/2026 in due is ambiguous"),
        ("", "no headings"),
    ],
)
def test_a_doubtful_file_is_named_and_nothing_is_made(content, words, tmp_path):
    with pytest.raises(ValueError, match=f"^bills.CSV: .*{words}"):
        rows_from(tmp_path, content)
    assert [each.name for each in tmp_path.iterdir()] == ["bills.CSV"]


def test_a_heading_stays_text_and_no_database_is_written_over(tmp_path):
    assert rows_from(tmp_path, '"a""); DROP TABLE bills; --",b\n1,2\n') == [(1, 2)]
    with pytest.raises(FileExistsError):
        rows_from(tmp_path, CLEAN)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_amounts_come_back_in_either_notation(cents, separator, decimal_comma):
    swap = str.maketrans(",.", ".,") if decimal_comma else {}
    rows = [["name", "total"], *(["x", f"{each / 100:,.2f}".translate(swap)] for each in cents)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    with tempfile.TemporaryDirectory() as folder:
        assert rows_from(Path(folder), text.getvalue()) == [("x", each / 100) for each in cents]


def test_documents_are_read_from_subfolders_and_litter_is_not(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "Café.TXT").write_bytes("Café\r\n\r\nOpen at 9.".encode("cp1252"))
    for litter in (".hidden.md", "~$open.docx", "photo.png", "draft.txt~"):
        (tmp_path / litter).write_bytes(b"\0\1")
    assert read_texts(tmp_path) == {"old/Café.TXT": "Café\n\nOpen at 9."}
    (tmp_path / "scan.pdf").write_bytes(b"not a PDF")
    with pytest.raises(ValueError, match=r"scan\.pdf: the file is damaged"):
        read_texts(tmp_path)


def test_a_text_keeps_its_signs_and_its_decimals(tmp_path):
    text = "> 2*3 m² cost 1½ times more\nSee C:\\Shared\\_rates"
    (tmp_path / "note.txt").write_bytes(text.encode())
    book = Workbook()
    book.active.append(["Yen", 0.0062])
    book.save(tmp_path / "rates.xlsx")
    assert read_texts(tmp_path) == {"note.txt": text, "rates.xlsx": "Yen\t0.0062"}


def test_an_email_keeps_its_sender_and_every_attachment_that_can_be_read(tmp_path):
    mail = EmailMessage()
    mail["From"], mail["To"] = "pat@here.example", "me@here.example"
    mail.set_content("Both are attached.")
    mail.add_attachment("Desks come in oak.", filename="catalogue.txt")
    mail.add_attachment(b"PK", "application", "zip", filename="photos.zip")
    (tmp_path / "mail.eml").write_bytes(bytes(mail))
    [text] = read_texts(tmp_path).values()
    assert "Desks come in oak." in text
    assert "From: pat@here.example" in text


def test_a_new_text_downloads_nothing_unasked():
    with pytest.raises(ModelError, match=r"download=True.*90 MB"):
        embed(["a text that no lesson has"])


@pytest.mark.parametrize(
    ("read", "other"),
    [(read_texts, "b.RTF"), (lambda folder: csv_to_sqlite(folder, "new.db"), "b.xls")],
)
def test_a_file_that_would_be_left_out_is_named_until_it_is_converted(tmp_path, read, other):
    (tmp_path / "a.csv").write_text("item,count\npen,2", encoding="utf-8")
    (tmp_path / other).write_bytes(b"more")
    with pytest.raises(ValueError, match=f"{other} would be left out"):
        read(tmp_path)
    (tmp_path / "b.csv").write_text("item,count\nink,3", encoding="utf-8")
    assert read(tmp_path)
