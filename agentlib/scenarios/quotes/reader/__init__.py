"""Read suppliers' quotes from files, and find the cheapest.

A total is taken only if it accounts for the whole file. Otherwise the quote is in doubt, and a
person decides. `agentlib.documents` turns any file into lines, and `entries` finds their amounts.
`sums` must explain every amount, and `mentions` every word about a cost. `text` and `tables` make a
reading of that, and `compare` applies the person's `choices` and checks the set.
"""

from .amounts import money
from .choices import forget, set_aside, settle
from .compare import cheapest, finding, read_quotes, survey
from .errors import QuoteError
from .quote import Quote, Reading

__all__ = [
    "Quote",
    "QuoteError",
    "Reading",
    "cheapest",
    "finding",
    "forget",
    "money",
    "read_quotes",
    "set_aside",
    "settle",
    "survey",
]
