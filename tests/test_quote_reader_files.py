"""Folders, tables, mail, PDFs and workbooks, and the command that prints them."""

import json
from argparse import Namespace
from email.message import EmailMessage
from pathlib import Path

import pytest

from agentlib.commands import quotes as command
from agentlib.scenarios.quotes.reader import QuoteError, cheapest, compare, read_quotes

SAMPLES = Path(__file__).parent / "samples" / "quotes"
MESSY = Path(__file__).parents[1] / "data" / "messy_quotes"


@pytest.fixture
def read(tmp_path):
    def read(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_quotes(tmp_path)

    return read


def summary(quotes):
    return [(quote.supplier, str(quote.total), quote.where) for quote in quotes]


def test_the_messy_folder_has_one_winner():
    quotes = read_quotes(MESSY)
    assert summary(quotes) == [
        ("Deskharbour", "1207.80", "line 12"),
        ("Ufficio Lanterna", "1323.70", "cell D10"),
        ("Arredi Quercia Blu", "1268.80", "line 10"),
        ("Northgable Office", "1293.20", "page 1, line 5"),
        ("Plankwright", "1249.00", "body, line 3"),
        ("Tavolo Nove", "1244.40", "sheet Quote, cell D6"),
    ]
    assert cheapest(quotes) == quotes[:1]


@pytest.mark.parametrize(
    "table",
    [
        "Supplier,Total\nA,$1240\nB,$1180.50\nTotal,$2420.50",
        "Title;;\n;;\nFornitore;Imponibile;Totale (€)\nA;900;1.240,00\n;;\nB;950;1.180,50",
        'Price,Vendor\n"1,240",A\n"1,180.50",B\n\nValid for a month',
        "supplier_name,total_usd\nA,1240\nB,1180.5",
        "Company,Quote\nA,$1240\nB,$1180.50",
        "Desks\n\nVendor,Quote (£),Lead time\nA,1240,3 days\nB,1180.50,5 days",
        "Company,Quote,Total\nA,7001,$1240\nB,12,$1180.50",
        "Supplier,Subtotal,Total,VAT\nA,1000,1240,240\nB,1100,1180.50,80.50",
    ],
)
def test_a_row_a_supplier(read, table):
    assert [row[:2] for row in summary(read({"t.csv": table}))] == [
        ("A", "1240.00"),
        ("B", "1180.50"),
    ]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"t.csv": "Supplier,Total\nA,5\nB,"}, "row 3.*no total"),
        ({"t.csv": "Supplier,Total\nA,5\n\nB,\nC,7"}, "row 4.*no total"),
        ({"t.csv": "Supplier,Total\nA,900\nB,1,240"}, "more cells"),
        ({"t.csv": "Supplier,Total\nA,5\nA,5\nB,7"}, "rival"),
        ({"t.csv": "Supplier,Total,Shipping\nA,5,90\nB,7,0"}, "may not include"),
        ({"t.csv": "Supplier,Qty,Price\nA,4,5\nB,1,7"}, "no total"),
        ({"a.txt": "Total: $5", "b.txt": "Total: 4"}, "no currency in b.txt"),
        ({"a.txt": "Total: $5", "b.txt": "Total: CA$4"}, "currencies differ"),
        ({"a.txt": "Total: $5", "a.md": "Total: $4"}, "rival"),
        ({"a.txt": "", "b.docx": "x", "c.pdf": "x", "d.xlsx": "x"}, "a.txt.*b.docx.*c.pdf.*d.xlsx"),
        ({"r.eml": "Subject: Re: desks\n\nThat has gone up.\n> Total: $5"}, "no total"),
        ({".DS_Store": "x"}, "no quotes"),
    ],
)
def test_refuses_and_names_the_file(read, files, reason):
    with pytest.raises(QuoteError, match=reason):
        read(files)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("locked.pdf", "password"),
        ("scan.pdf", "scan"),
        ("uncalculated.xlsx", "formula in cell B2"),
        ("two_currencies.xlsx", "USD in .*GBP in"),
    ],
)
def test_refuses_a_sample(name, reason):
    with pytest.raises(QuoteError, match=reason):
        read_quotes(SAMPLES / name)


@pytest.mark.parametrize(
    "table",
    [
        "Name,Total\nDesk,$900\nChair,$340",
        "Company,Quote\nA,1042\nB,77",
        "Company,Acme,Quote\nDesk,4,$900\nChair,4,$340",
    ],
)
def test_rows_that_may_not_be_suppliers_prices_are_refused_with_the_headings(read, table):
    with pytest.raises(QuoteError, match='head the columns "Supplier" and "Total"'):
        read({"t.csv": table})


def test_line_items_under_company_and_quote_stay_one_quote(read):
    table = "Company,Quote\nDesk,$90\nChair,$10\nTotal,$100"
    assert [row[1:] for row in summary(read({"t.csv": table}))] == [("100.00", "cell B4")]


def test_line_items_with_a_supplier_column(read):
    table = "Supplier,Item,Total\nA,desk,1000\nA,chair,240\n,Total,1240"
    assert summary(read({"t.csv": table})) == [("A", "1240.00", "cell C4")]


def test_reads_an_attachment(read):
    mail = EmailMessage()
    mail.set_content("Our quote is attached.")
    pdf = (MESSY / "QUOTE-final-v2.pdf").read_bytes()
    mail.add_attachment(pdf, "application", "pdf", filename="q.pdf")
    expected = ("Northgable Office", "1293.20", "q.pdf, page 1, line 5")
    assert summary(read({"m.eml": bytes(mail)})) == [expected]


def test_ignores_litter_and_copies_and_names_a_tie(read):
    litter = dict.fromkeys([".DS_Store", "._a.txt", "~$a.xlsx", "Thumbs.db", "desktop.ini"], b"\0")
    quotes = read(litter | dict.fromkeys(["a.txt", "a.md", "b.TXT"], "Total: $5"))
    assert [quote.supplier for quote in cheapest(quotes)] == ["a", "b"]


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_FILE_BYTES"])
def test_refuses_past_a_limit(monkeypatch, limit):
    monkeypatch.setattr(compare, limit, 2)
    with pytest.raises(QuoteError, match="over the limit"):
        read_quotes(MESSY)


def test_the_command_prints_a_table_or_json(capsys):
    assert command.main(Namespace(path=SAMPLES / "suppliers.csv", json=False)) == 0
    assert capsys.readouterr().out.endswith("Cheapest: Birch at $1,180.50\n")
    command.main(Namespace(path=SAMPLES / "suppliers.xlsx", json=True))
    printed = json.loads(capsys.readouterr().out)
    assert printed["cheapest"] == ["B"]
    assert [(q["total"], q["currency"]) for q in printed["quotes"]] == [
        ("1240.00", "USD"),
        ("1180.50", "USD"),
    ]
