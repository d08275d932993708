"""Compare the quotes in a folder or a table, and name the cheapest."""

import argparse
import json
from dataclasses import asdict

from agentlib.scenarios.quotes.reader import Quote, cheapest, money, read_quotes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", help="a folder with one file a supplier, or one table of suppliers")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")


def main(args: argparse.Namespace) -> int:
    quotes = read_quotes(args.path)
    print(as_json(quotes) if args.json else as_table(quotes))
    return 0


def as_json(quotes: list[Quote]) -> str:
    names = [quote.supplier for quote in cheapest(quotes)]
    result = {"cheapest": names, "quotes": [asdict(quote) for quote in quotes]}
    return json.dumps(result, indent=2, default=str)


def as_table(quotes: list[Quote]) -> str:
    rows = [("Supplier", "Total", "Read from")]
    for quote in sorted(quotes, key=lambda quote: quote.total):
        total = money(quote.total, quote.currency)
        rows.append((quote.supplier, total, f"{quote.file}, {quote.where}"))
    names, totals = (max(len(row[column]) for row in rows) for column in (0, 1))
    lines = [f"{name:<{names}}  {total:>{totals}}  {place}" for name, total, place in rows]
    best = cheapest(quotes)
    heading = "Cheapest" if len(best) == 1 else "Cheapest (a tie)"
    winners = ", ".join(quote.supplier for quote in best)
    return "\n".join(
        [*lines, "", f"{heading}: {winners} at {money(best[0].total, best[0].currency)}"]
    )
