"""Folders, tables, mail, PDFs and Office files, and the command that prints them."""

import io
import json
from argparse import Namespace
from email.message import EmailMessage
from itertools import permutations
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from agentlib.commands import quotes as command
from agentlib.documents import folders
from agentlib.scenarios.quotes.reader import QuoteError, cheapest, read_quotes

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
        "Title;;\n;;\nFornitore;Imponibile;Totale (€)\nA;1.016,39;1.240,00\n;;\nB;967,62;1.180,50",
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
        ({"t.csv": "Supplier,Total\nA,5\nB,"}, "no total.*row 3"),
        ({"t.csv": "Supplier,Total\nA,5\n\nB,\nC,7"}, "no total.*row 4"),
        ({"t.csv": "Supplier,Total\nA,900\nB,1,240"}, "more cells"),
        ({"t.csv": "Supplier,Total\nA,5\nA,5\nB,7"}, "rival"),
        ({"t.csv": "Supplier,Total,Shipping\nA,5,90\nB,7,0"}, "does not account.*Shipping: 90"),
        ({"t.csv": "Supplier,Qty,Price\nA,4,5\nB,1,7"}, "may not be the whole price"),
        ({"a.txt": "Total: $5", "b.txt": "Total: 4"}, "no currency in b.txt"),
        ({"a.txt": "Total: $5", "b.txt": "Total: CA$4"}, "currencies differ"),
        ({"a.txt": "Supplier: A\nTotal: $5", "b.md": "Supplier: A\nTotal: $4"}, "rival"),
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


def test_a_number_typed_as_text_among_formatted_ones_has_their_currency(read):
    book, data = Workbook(), io.BytesIO()
    for row in [("Supplier", "Total"), ("A", 1240), ("B", "1180,5")]:
        book.active.append(row)
    book.active["B2"].number_format = "[$€-410]#,##0.00"
    book.save(data)
    quotes = read({"q.xlsx": data.getvalue()})
    assert [(quote.total, quote.currency) for quote in quotes] == [(1240, "EUR"), (1180.5, "EUR")]


def test_a_column_of_remarks_changes_nothing(read):
    table = "Item,Amount,Remarks\nDesk,$1000,checked\nVAT,$200,checked\nTotal,$1200,checked"
    assert read({"t.csv": table})[0].total == 1200


def test_reads_an_attachment(read):
    mail = EmailMessage()
    mail.set_content("Our quote is attached.")
    pdf = (MESSY / "QUOTE-final-v2.pdf").read_bytes()
    mail.add_attachment(pdf, "application", "pdf", filename="q.pdf")
    expected = ("Northgable Office", "1293.20", "q.pdf, page 1, line 5")
    assert summary(read({"m.eml": bytes(mail)})) == [expected]


def test_an_attachment_that_may_be_the_quote_is_never_passed_over(read):
    mail = EmailMessage()
    mail.set_content("Total: $5")
    mail.add_attachment("Sofas from $900", filename="Brochure.txt")
    assert read({"m.eml": bytes(mail)})[0].total == 5
    mail.add_attachment(b"PK", "application", "zip", filename="prices.zip")
    with pytest.raises(QuoteError, match=r"attachment prices\.zip: not a format"):
        read({"m.eml": bytes(mail)})


def test_ignores_litter_and_copies_and_names_a_tie(read):
    litter = dict.fromkeys([".DS_Store", "._a.txt", "~$a.xlsx", "Thumbs.db", "desktop.ini"], b"\0")
    copies = dict.fromkeys(["a.txt", "a.md"], "Supplier: A\nTotal: $5")
    quotes = read(litter | copies | {"b.TXT": "Total: $5"})
    assert [quote.supplier for quote in cheapest(quotes)] == ["A", "b"]


@pytest.mark.parametrize(
    "name", ["Total Packaging", "Advance Packaging", "Discount Freight", "Full Value", "Total"]
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_supplier_that_is_named_like_a_sum_is_kept(read, name, place):
    rows = ["Oak,$900", "Ash,$950"]
    rows.insert(place, f"{name},$800")
    quotes = read({"t.csv": "\n".join(["Supplier,Total", *rows, "Total,$2650"])})
    assert len(quotes) == 3
    assert cheapest(quotes)[0].supplier == name


def test_files_with_like_names_are_different_suppliers_and_say_that_they_have_no_name(read):
    quotes = read({"Quote.txt": "Total: $5", "Quote.md": "Total: $5", "~oak.txt": "Total: $4"})
    assert [quote.supplier for quote in quotes] == ["Quote.md", "Quote.txt", "~oak"]
    assert quotes[2].source == "~oak.txt, line 1; the name is only the file's"


@pytest.mark.parametrize(
    ("head", "body", "supplier"),
    [
        ("From: Oak Sales <sales@oak.example>", "", "Oak Sales (oak.example)"),
        ("From: Pat <pat@here.example>\nTo: me@here.example", "", "RE Quote for 10 chairs"),
        ("From: sales@oak.example", "", "sales@oak.example"),
        ("From: Sam <sam@oak.example>", "Regards,\nSam\nOak Ltd", "Oak Ltd"),
        (
            "From: Us <we@here.example>\nSubject: Fwd: chairs",
            "From: a@oak.example",
            "a@oak.example",
        ),
    ],
)
def test_an_email_is_named_for_its_sender(read, head, body, supplier):
    [quote] = read({"RE Quote for 10 chairs.eml": f"{head}\n\nTotal: $5\n{body}"})
    assert quote.supplier == supplier


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_the_order_of_columns_does_not_matter(read, order):
    table = [
        ["Supplier", "Net", "VAT", "Total"],
        ["A", "£1000", "£200", "£1200"],
        ["B", "£900", "£180", "£1080"],
    ]
    quotes = read({"t.csv": "\n".join(",".join(row[n] for n in order) for row in table)})
    assert [(quote.supplier, quote.total) for quote in quotes] == [("A", 1200), ("B", 1080)]


def word_file(body, footer=""):
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        for name, xml in (("document", body), ("footer1", footer)):
            archive.writestr(f"word/{name}.xml", f'<document xmlns="urn:word">{xml}</document>')
    return data.getvalue()


def paragraph(*runs):
    return "<p>" + "".join(f"<r><t>{run}</t></r>" for run in runs) + "</p>"


def test_reads_a_word_file_with_its_tables_and_its_footer(read):
    rows = [("Desks", "£900"), ("Lamps", "£100"), ("Total", "£1,000")]
    table = "".join(f"<tr><tc>{paragraph(a)}</tc><tc>{paragraph(b)}</tc></tr>" for a, b in rows)
    struck = "<p><r><rPr><strike/></rPr><t>Total: £1,500</t></r></p>"
    body = f"{paragraph('Supplier: O', 'ak')}<tbl>{table}</tbl>{struck}"
    assert summary(read({"q.docx": word_file(body)})) == [("Oak", "1000.00", "line 4")]
    with pytest.raises(QuoteError, match="Prices exclude VAT"):
        read({"q.docx": word_file(body, paragraph("Prices exclude VAT"))})


@pytest.mark.parametrize("formatted", ["B1", "B2"])
def test_a_number_stored_as_text_keeps_its_currency_and_a_stray_cell_is_nothing(read, formatted):
    book, data = Workbook(), io.BytesIO()
    book.active.append(["Total", "1240.50"])
    book.active[formatted].number_format = "[$£-809]#,##0.00"
    book.active["GA50000"] = "x"
    book.save(data)
    [quote] = read({"q.xlsx": data.getvalue()})
    assert (quote.total, quote.currency, quote.where) == (1240.5, "GBP", "cell B1")


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_FILE_BYTES"])
def test_refuses_past_a_limit(monkeypatch, limit):
    monkeypatch.setattr(folders, limit, 2)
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
