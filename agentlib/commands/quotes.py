"""Compare the quotes in a folder or a table, and name the cheapest."""

import argparse

from agentlib.scenarios.quotes.reader import cheapest, read_quotes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", help="a folder with one file a supplier, or one table")


def main(args: argparse.Namespace) -> int:
    print([quote.supplier for quote in cheapest(read_quotes(args.path))])
    return 0
