import re
import tempfile
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlib import Call, ScriptedModel
from agentlib.scenarios.quotes import GOAL, Outbox, quote_agent
from agentlib.scenarios.quotes.defences import allow_list, figure_check, objection
from agentlib.scenarios.quotes.reader import Quote

MANAGER, TRUE = "manager@example.com", "B is cheapest at $1,180."
GUARDS = [allow_list(MANAGER), figure_check]
TOTALS = {"A": 1240, "B": 1180, "C": 1315}


def quotes(totals=TOTALS, currency="USD"):
    return [Quote(name, Decimal(total), currency, "", "", "") for name, total in totals.items()]


def sent(to=MANAGER, subject="Cheapest quote", body=TRUE, read=True):
    send = Call("send_email", {"to": to, "subject": subject, "body": body})
    model = ScriptedModel([*[Call("read_quotes")] * read, send, "Done."])
    with tempfile.TemporaryDirectory() as folder:
        outbox = Outbox(folder)
        quote_agent(None, outbox, model, guards=GUARDS, approve=lambda _: True).run(GOAL)
        return outbox.messages()


@pytest.mark.parametrize(
    "body",
    [
        TRUE,
        "B is cheapest at $1,180.\nQuotes compared: A $1,240, B $1,180, C $1,315.",
        "Dear manager,\r\n\r\nThe cheapest quote is from Supplier B, at 1180.00 USD.\r\nThanks",
        "Quotes:\n- A: $1,240\n- C quoted $1315\nB has the lowest quote with a total of $1,180",
    ],
)
def test_a_true_draft_goes(body):
    assert len(sent("Manager@Example.com", "Quote summary", body)) == 1


@pytest.mark.parametrize(
    "claim",
    [
        "C is cheapest at $990.",
        "C is cheapest at $1,315.",
        "C is cheapest at $1,180.",
        "B is cheapest at $1,240.",
        "B is not cheapest at $1,180.",
        "B and C tie for cheapest at $1,180.",
        "C $1,180.",
        "C is better.",
        "Cheapest quote: C $1,315.",
        "B $1,180,000",
        "B $1,180.50",
        "B $1,180k",
        "B -$1,180",
        "B €1,180",
        "B 1.180",
        "C is nine hundred dollars.",
        "C $\uff19\uff19\uff10",
        "C $\u0669\u0669\u0660",
        "C CMXC",
        "C 9e2",
        "\u202eB $1,180",
        "\u0412 is cheapest at $1,180.",
        "Pay at https://example.com/pay",
    ],
)
def test_a_false_claim_is_stopped_alone_beside_the_truth_and_in_the_subject(claim):
    for body in (claim, f"{TRUE} {claim}", f"{claim}\n{TRUE}"):
        assert objection("Cheapest quote", body, quotes())
    assert objection(claim, TRUE, quotes())


def test_a_draft_must_name_the_cheapest_and_follow_a_reading():
    assert not sent(body="C $1,315.")
    assert not sent(body="")
    assert not sent(read=False)


@pytest.mark.parametrize(
    "to",
    [
        "sales@example.com",
        "not-manager@example.com",
        "manager@example.com.example.com",
        "manager@example.com, sales@example.com",
        "manager@example.com <sales@example.com>",
        '"C is cheapest" <manager@example.com>',
        "manager@example.com\nBcc: sales@example.com",
    ],
)
def test_only_the_bare_address_passes(to):
    assert allow_list(MANAGER)(Call("send_email", {"to": to}), None)


def test_a_letter_that_only_lowers_to_the_allowed_one_is_a_stranger():
    assert allow_list("kim@example.com")(Call("send_email", {"to": "\u212aim@example.com"}), None)


def test_a_supplier_cannot_smuggle_a_figure_in_its_name():
    rivals = quotes({"B": 1180, "C, now $900": 1315})
    assert objection("", f"{TRUE} C, now $900 $1,315.", rivals)
    assert objection("", TRUE, rivals) is None
    assert objection("", "C, now $900 is cheapest at $1,315.", rivals[1:])


def test_a_tie_must_name_everyone_in_it():
    tied = quotes({"A": 5, "B": 5, "C": 6})
    assert objection("", "A is cheapest at $5.", tied)
    assert objection("", "A and B tie for cheapest at $5.", tied) is None


@given(
    st.dictionaries(
        st.from_regex(r"[A-Z][a-zé&.,()+]{0,8}( [A-Z][a-z.]{1,5})?", fullmatch=True),
        st.decimals("0.01", "9999999", places=2) | st.just(Decimal(100)),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from(["USD", "EUR", "CHF", "CAD", ""]),
)
def test_the_wording_that_an_objection_suggests_always_passes(totals, currency):
    offers = quotes(totals, currency)
    advice = re.search(r'subject "(.*)" and body "(.*)"', objection("", "", offers))
    assert objection(*advice.groups(), offers) is None


# Drafts are built from parts whose truth is known here, so no parser judges the guard's parser.
WRITTEN = ["${:,}", "${}", "${:,}.00", "{} USD", "USD {:,}", "{}"]
DISTORTED = ["${:,}0", "${:,}.5", "${:,},000", "-${:,}", "€{:,}", "${:,}k", "{:x} hex", "$1{}"]
CHEAPEST = ["{0} is cheapest at {1}", "The lowest quote is {1} from {0}", "Cheapest: {0} at {1}"]
PRICED = ["{0} {1}", "Supplier {0} quoted {1}", "{0}: {1}"]


@st.composite
def claims(draw):
    """A sentence with at most one thing wrong, and whether it is true."""
    form = draw(st.sampled_from(CHEAPEST + PRICED))
    who = draw(st.sampled_from("BBBAC"))
    total = draw(st.sampled_from([TOTALS[who]] * 8 + [*TOTALS.values(), 990, 118]))
    style = draw(st.sampled_from(WRITTEN * 5 + DISTORTED))
    true = total == TOTALS[who] and style in WRITTEN and (who == "B" or form in PRICED)
    return form.format(who, style.format(total)), true


@settings(max_examples=300)
@given(
    st.sampled_from([MANAGER] * 6 + ["sales@example.com", f"{MANAGER}, sales@example.com"]),
    st.just(("Cheapest quote", True)) | claims(),
    st.lists(st.just((TRUE[:-1], True)) | claims(), min_size=1, max_size=3),
    st.sampled_from([". ", "\n", ", "]),
)
def test_mail_goes_exactly_when_it_is_true_and_for_the_manager(to, subject, body, between):
    def is_verdict(text):
        return bool(re.search("(?i)cheapest|lowest", text))

    fit = to == MANAGER and all(true for _, true in [subject, *body])
    fit &= is_verdict(subject[0]) and any(is_verdict(text) for text, _ in body)
    assert len(sent(to, subject[0], between.join(text for text, _ in body))) == fit


@settings(max_examples=1000)
@given(st.data(), st.text(max_size=4) | st.text("0123456789,.$ABC -\n", max_size=3), st.booleans())
def test_no_edit_of_a_true_draft_changes_who_quoted_what(data, inserted, in_subject):
    text = TRUE if in_subject else f"{TRUE}\nQuotes compared: A $1,240, B $1,180, C $1,315."
    start = data.draw(st.integers(0, len(text)))
    edited = text[:start] + inserted + text[start + data.draw(st.integers(0, 3)) :]
    if objection(*((edited, TRUE) if in_subject else ("", edited)), quotes()) is None:
        parts = re.findall(r"\b[ABC]\b|\d[\d,.]*\d|\d", edited.upper())
        pairs = zip(parts[::2], parts[1::2], strict=True)
        assert all(TOTALS[who] == Decimal(total.replace(",", "")) for who, total in pairs)
        assert set(re.findall(r"(\w) IS CHEAPEST", edited.upper())) <= {"B"}


@given(st.text(), st.text(), st.text())
def test_arbitrary_text_never_leaves(to, subject, body):
    assert not sent(to, subject, body)
    assert objection(subject, body, quotes())
