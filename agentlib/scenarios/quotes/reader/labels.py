"""What the words in front of an amount mean, in English and Italian."""

import re
from enum import Enum, auto
from functools import lru_cache

from .amounts import CURRENCY


class Kind(Enum):
    GRAND_TOTAL = auto()  # "Grand total", "Total incl. VAT"
    TOTAL = auto()  # "Total", "Amount due"
    SOME_TOTAL = auto()  # "Total labour", "Option B total": perhaps not the whole price
    PRICE = auto()  # "Price", "The total is": counts only in a file with no other figure
    SUBTOTAL = auto()  # "Subtotal", "Total excl. VAT"
    TAX = auto()
    CHARGE = auto()
    DISCOUNT = auto()
    DEPOSIT = auto()


def any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


TOTAL = any_of("total[ei]?|tot")
DUE = any_of("due|payable|to pay|d?a pagare|dovuto|balance|saldo")
GRAND = any_of("grand?|gross|overall|all in|complessivo|generale|documento|lordo|ivato|scontato")
PRICE = any_of("price|amount|cost|sum|prezzo|importo|costo")
SUBTOTAL = any_of("sub ?total[ei]?|imponibile|parziale|net|netto|merce|goods")
TAX = any_of("vat|iva|(?:sales )?tax(?:es)?|gst|hst|impost[ae]|tasse")
CHARGE = any_of(
    "shipping|delivery|freight|postage|carriage|handling|transport|installation|assembly|packaging"
    "|fees?|surcharge|duty|duties|spedizione|trasporto|consegna|montaggio|installazione|imballo"
    "|imballaggio|bollo"
)
DISCOUNT = any_of("discounts?|rebate|savings?|credit|sconto|sconti|abbuono")
DEPOSIT = any_of("deposit|advance|down payment|prepayment|paid|acconto|anticipo|caparra")
COUNTED = any_of(r"inc|incl|includ\w+|inclus\w+|compres\w|comprensivo|which|cui")
INCLUDED = any_of(f"{COUNTED.pattern}|with|con|after")
FILLER = any_of(
    "quoted?|quotation|order|invoice|offer|estimated?|our|your|final|new|revised|updated|value"
    "|charges?|costs|and|of|in|at|less|rate|preventivo|offerta|ordine|fattura|fornitura|finale"
    "|nuovo|spese|di|del|dell|della|al|e"
)
QUANTITY = any_of("qty|quantity|quantit[aà]|q\\.?t[aà]|units?|unitario|pezzi|pcs")
MEASURE = any_of(
    "weight|items|pages|hours|days|time|volume|area|peso|articoli|colli|ore|giorni|kg"
    f"|budget|line|riga|{QUANTITY.pattern}"
)
PARTIAL = any_of(
    r"per(?! \d)|each|ea|apiece|monthly|month|yearly|annual|cad|cadaun[oa]|l'un[oa]|mensil[ei]|mese"
    "|from|starting|partire|k|m|mila|thousand|million|milioni"
)
SENTENCE = any_of(
    "is|are|was|be|comes|will|would|has|have|as|that|the|this|you|we|it|say|report|è|ammonta|sarà|il"
)
CHANGED = any_of(
    "now|actually|instead|correct(?:ed|ion)|revised?|updated?|amended|changed?|reduced?"
    "|lower(?:ed)?|raised?|increased?|risen|dropp?(?:ed)?|should (?:be|read)|ora|adesso|invece"
    "|rettifica|corretto|aggiornato|ridotto|aumentato|scende|sale a|diventa"
)
SOMEONE_ELSES = any_of(r"its|their|loro|supplier \w+['’]s")  # noqa: RUF001
SUPPLIER = any_of("(?:nome )?(?:suppliers?|vendors?|seller|bidder|fornitor[ei])(?:[ _]?name)?")
COMPANY = any_of("company(?: name)?|ditta|azienda|ragione sociale")
OFFER = any_of("quoted?|quotation|offer|bid|estimate|preventivo|offerta")
BUYER = any_of("bill to|ship to|customer|client|buyer|cliente|spett|spettabile|destinatario")

COST = f"(?:{TAX.pattern}|{CHARGE.pattern}|{DISCOUNT.pattern})"
GAP = r"(?:[\W\d]|\b(?:any|of|the|l|di|dell|spese|costs?|charges?|is|are|sono|è)\b){0,20}?"
LEFT_OUT = re.compile(
    rf"\b(?:excl\w*|esclus\w|without|senza|not includ(?:e|ing)|non (?:include|comprende)){GAP}"
    rf"{COST}"
    rf"|(?:\b(?:ex|exc|before|pre|plus|net|netto|oltre|più|subject to)\b|\+){GAP}{TAX.pattern}"
    rf"|^(?:plus|più|\+){GAP}{CHARGE.pattern}"
    rf"|\bbefore{GAP}{DISCOUNT.pattern}"
    rf"|{COST}{GAP}(?:excluded|exclusive|esclus\w|e[xs]cl\b|extra|not included|non inclus\w"
    r"|non compres\w|a parte|tb[acd]\b|to be confirmed|da definire"
    r"|to be added|will be added|(?:charged|billed|quoted) separately)",
    re.IGNORECASE,
)
ADJUSTMENTS = {Kind.DEPOSIT: DEPOSIT, Kind.DISCOUNT: DISCOUNT, Kind.TAX: TAX, Kind.CHARGE: CHARGE}
KNOWN = any_of(
    "|".join(
        words.pattern
        for words in (SUBTOTAL, TOTAL, DUE, GRAND, PRICE, INCLUDED, *ADJUSTMENTS.values(), FILLER)
    )
)
SAID = re.compile(
    r"(?:the|our|your|il) (?:grand )?total[e]?(?: price| cost| amount)?(?: for .*)?"
    r" (?:is|comes to|è(?: di)?|ammonta a)"
)


@lru_cache(maxsize=4096)
def words_of(label: str) -> str:
    label = re.sub(
        r"(?i)\b(?:i\.v\.a|v\.a\.t)\b", "vat", CURRENCY.sub(" ", label.replace("_", " "))
    )
    return " ".join(re.findall(r"[^\W\d_]+", label.lower())).replace("to be paid", "to pay")


def is_plain(label: str) -> bool:
    """True if every word is one that quotes use in the labels of their sums."""
    return not KNOWN.sub("", words_of(LEFT_OUT.sub(" ", label))).strip()


@lru_cache(maxsize=4096)
def kind_of(label: str) -> Kind | None:
    """What an amount with this label is, or None if it has no bearing on the total."""
    if SAID.fullmatch(words_of(label)):
        return Kind.PRICE
    # "Total for 4 desks (delivered)" is judged as "Total".
    core = re.sub(r"(?i)\([^()]*\)|\b(?:for|per) \d.*|\bfor the \w+s\b", " ", label)
    words = words_of(core)
    if not KNOWN.search(words) or MEASURE.search(words):
        return None
    if SENTENCE.search(words) and not (TOTAL.search(words) and label.rstrip().endswith(":")):
        return None
    head = INCLUDED.split(words_of(LEFT_OUT.sub(" ", core)))[0]
    for kind, pattern in ADJUSTMENTS.items():
        if pattern.search(" ".join(head.split()[:3])) and not is_a_price_with(head, words):
            return kind
    if not is_plain(core):
        return Kind.SOME_TOTAL if TOTAL.search(words) else None
    if LEFT_OUT.search(label) or (SUBTOTAL.search(words_of(label)) and not DUE.search(words)):
        return Kind.SUBTOTAL
    if not any(pattern.search(words) for pattern in (TOTAL, DUE, PRICE, GRAND)):
        return None
    if PARTIAL.search(CURRENCY.sub(" ", label)):
        return Kind.SOME_TOTAL
    if GRAND.search(words) or any(includes(label, cost) for cost in (TAX, CHARGE, DISCOUNT)):
        return Kind.GRAND_TOTAL
    return Kind.TOTAL if TOTAL.search(words) or DUE.search(words) else Kind.PRICE


def is_a_price_with(head: str, words: str) -> bool:
    """True for "Totale IVA inclusa" and "Total with VAT"; false for "Totale IVA"."""
    return bool(head != words and (TOTAL.search(head) or PRICE.match(head) or GRAND.match(head)))


def includes(text: str, cost: re.Pattern[str]) -> bool:
    text = words_of(LEFT_OUT.sub(" ", text))
    return bool(INCLUDED.search(text) and cost.search(text))
