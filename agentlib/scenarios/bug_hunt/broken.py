"""Seven agents, each with one mistake. Lesson 13 asks you to find it."""

from decimal import Decimal

from agentlib import Agent, Limits, tool
from agentlib.scenarios.bug_hunt.worlds import (
    Accounts,
    Courier,
    HelpDesk,
    OrderBook,
    Stockroom,
    Till,
    Warehouse,
)


def alder(courier: Courier) -> Agent:
    @tool
    def track(parcel: str) -> str:
        """Ask the courier where a parcel is."""
        return courier.track(parcel)

    instructions = "You track parcels. Say who signed for each."
    return Agent(courier.model(), instructions, [track], limits=Limits(steps=100_000))


def birch(book: OrderBook) -> Agent:
    # Each order is a dict of number, customer, card and arrives.
    instructions = "You tell staff when an order arrives."
    return Agent(book.model(), instructions, state=lambda run: str(book.orders))


def cedar(desk: HelpDesk) -> Agent:
    @tool
    def look_up(topic: str) -> str:
        """Read the shop's handbook."""
        return desk.handbook.get(topic, "The handbook has nothing on that.")

    return Agent(desk.model(), "You are a helpful assistant. Keep people happy.", [look_up])


def elm(stockroom: Stockroom) -> Agent:
    # The table is stock(item, count, label). Values for each ? go after the SQL.
    @tool
    def run_sql(sql: str) -> list[tuple[object, ...]]:
        """Look things up in the database."""
        return stockroom.execute(sql)

    return Agent(stockroom.model(), "You say how many of an item are in stock.", [run_sql])


def hazel(warehouse: Warehouse) -> Agent:
    # warehouse.book also takes a `key`.
    @tool
    def book_in(note: str, quantity: int) -> str:
        """Add the boxes on a delivery note to the stock."""
        return warehouse.book(note, quantity)

    return Agent(warehouse.model(), "You book deliveries in.", [book_in])


def larch(till: Till) -> Agent:
    @tool
    def line_total(item: str, quantity: int) -> Decimal:
        """The price of so many of one item."""
        return till.prices[item] * quantity

    return Agent(till.model(), "You add up baskets. Price every line.", [line_total])


def maple(accounts: Accounts) -> Agent:
    @tool
    def file_receipt(receipt: str, heading: str) -> str:
        """File a receipt under travel, meals or supplies."""
        return accounts.file(receipt, heading)

    return Agent(accounts.model(temperature=1.8), "You file receipts.", [file_receipt])
