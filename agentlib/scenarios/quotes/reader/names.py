"""Who a quote is from: a labelled name, a signature, a letterhead or an email's sender."""

import re

from agentlib.documents.lines import HEADER, Line, cited

from .errors import QuoteError
from .words import has, is_label, normalized

LABELLED = re.compile(
    r"(?m)(?:^|\t)([\w ]{1,20}?)(?: ?:\n(?!.*:)| ?[:=\t]| [-\u2013] )[ \t]*(?=([^\t\n]+))"
)
FIRM = re.compile(
    r"(?:[A-Z\d][\w'\u2019.+-]*,? (?:(?:&|and|e|di|de|of) )?){1,6}(?:AG|SA|Co|Sons|(?i:ltd|limited"
    r"|llc|llp|inc|plc|corp|gmbh|sagl|s\.?r\.?l\.?s?|s\.?p\.?a|s\.?n\.?c|s\.?a\.?s))\b"
    r"(?! VAT| GST)\.?"
)
NAME = re.compile(r"(?:[A-ZÀ-Ý][^\W\d]*'?s? ?|[&+] |(?:and|of|di|e) ){1,5}")
CONTACT = re.compile(r"(?i)@|www\.|\d.*\b(?:street|st|road|rd|lane|ave\w*)\b|^via ")


def find_supplier(given: list[Line]) -> str:
    """The name, or "" if none is plain."""
    lines = [line for line in given if line.text and line.source != HEADER]
    said = [normalized(line.text) for line in lines]
    pairs = LABELLED.findall("\n".join(line.text for line in lines))
    pairs = [
        (normalized(label), re.split(r"(?i)[,;]? (?:- )?totale?:", n)[0]) for label, n in pairs
    ]
    pairs = [(label, name) for label, name in pairs if " " in name or not is_label(name.lower())]
    names = [name for label, name in pairs if has(label, "supplier")]
    if len({name.casefold() for name in names}) > 1:
        raise QuoteError(f"it names two suppliers, {cited(names[0])} and {cited(names[-1])}")
    buyers = {n + more for n, text in enumerate(said) if has(text, "buyer") for more in (0, 1, 2)}
    names += [name for label, name in pairs if has(label, "company") and not buyers]
    firms = {
        n: f[0] for n, line in enumerate(lines) if n not in buyers and (f := FIRM.match(line.text))
    }
    names += [
        firms[n] for n in firms if any(has(each, "sign_off") for each in said[max(n - 4, 0) : n])
    ]
    heads = [firms[n] for n in firms if lines[n].number < 5]
    senders = [e.text.partition(": ")[2] for e in given if (e.source, e.number) == (HEADER, 1)]
    if lines[1:] and 0 not in buyers and NAME.fullmatch(first := lines[0].cells[0]):
        is_other = has(first.lower(), "title", "greeting") or is_label(first.lower())
        is_letterhead = has(said[1], "title") or CONTACT.search(lines[1].text)
        heads += [first] if is_letterhead and not is_other else []
    # The name at the top of a letter may be the buyer's, if another stands under the signature.
    ends = [n for n, text in enumerate(said) if has(text, "sign_off")]
    signed = [e.text for n in ends[-1:] for e in lines[n + 2 : n + 3] if NAME.fullmatch(e.text)]
    first_words = {name.lower().split()[0] for name in signed}
    heads = [head for head in heads if first_words <= set(head.lower().split())]
    return next(filter(None, names + heads + senders), "")
