import pytest

from agentlib.scenarios.quotes.reader import QuoteError, read_quotes


def read(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    return read_quotes(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "Total: $1,240\nUpdate: the total is now $1,100.",
        "We have lowered our price from $1,240 to $1,100.\n\n> Total: $1,240",
        "Totale: 1.240,00 €\nRettifica: il prezzo diventa 1.300,00 €",
    ],
)
def test_a_correction_in_a_sentence_is_a_rival_total(tmp_path, text):
    with pytest.raises(QuoteError, match=r"a\.txt: two rival totals"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "sentence", ["We have lowered our price from $1,400 to $1,240.", "Prices may change after May."]
)
def test_a_sentence_that_agrees_with_the_total_is_no_rival(tmp_path, sentence):
    assert read(tmp_path, f"{sentence}\nTotal: $1,240")[0].total == 1240
