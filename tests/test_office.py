"""A learner's own documents and CSV files, as they really save them."""

import csv
import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
    ],
)
def test_however_it_is_saved_the_rows_are_the_same(content, tmp_path):
    assert rows_from(tmp_path, content) == ROWS


@pytest.mark.parametrize(
    "day", ["2026-03-31", "31/03/2026", "3/31/2026", "31.03.2026", "31 Mar 2026"]
)
def test_dates_are_stored_so_that_they_sort(day, tmp_path):
    assert rows_from(tmp_path, f"name,due\na,{day}\nb,\n") == [("a", "2026-03-31"), ("b", None)]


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
        ("name,total\na,5\nb,6\nc,about 7\n", "and also 'about 7'"),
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
    for litter in (".hidden.md", "~$open.docx", "photo.png"):
        (tmp_path / litter).write_bytes(b"\0\1")
    assert read_texts(tmp_path) == {"old/Café.TXT": "Café\n\nOpen at 9."}
    (tmp_path / "scan.pdf").write_bytes(b"not a PDF")
    with pytest.raises(ValueError, match=r"scan\.pdf: the file is damaged"):
        read_texts(tmp_path)


def test_a_new_text_downloads_nothing_unasked():
    with pytest.raises(ModelError, match=r"download=True.*90 MB"):
        embed(["a text that no lesson has"])
