"""What each agent works on. A world lives in memory, and can say what was done to it."""

import random
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal
from functools import partial

from agentlib import Model, SimulatedModel
from agentlib.messages import Json
from agentlib.models.normalize import Decision
from agentlib.models.simulated import Scene
from agentlib.runtime.retry import TryAgain
from agentlib.scenarios.bug_hunt import policies


class World:
    def __init__(self, policy: Callable[..., Decision], seed: int = 0) -> None:
        self.policy, self.seed = policy, seed
        self.scenes: list[Scene] = []  # every request that its model has had

    def model(self) -> Model:
        return self._watch(self.policy)

    def _watch(self, policy: Callable[[Scene], Decision]) -> Model:
        def decide(scene: Scene) -> Decision:
            self.scenes.append(scene)
            return policy(scene)

        return SimulatedModel(decide, seed=self.seed)

    @property
    def shown(self) -> str:
        """All that the model has been sent."""
        return str([(scene.messages, scene.tools) for scene in self.scenes])

    def report(self) -> str:
        return ""


class Courier(World):
    def __init__(self, arrives_at_look: int | None = None, signer: str = "reception") -> None:
        super().__init__(policies.track_parcel)
        self.arrives_at_look, self.signer, self.looks = arrives_at_look, signer, 0

    def track(self, parcel: str) -> str:
        self.looks += 1
        if self.arrives_at_look and self.looks >= self.arrives_at_look:
            return f"{parcel} was signed for by {self.signer}."
        return f"{parcel} is on its way."

    def report(self) -> str:
        return f"Looks that the courier charged for: {self.looks}."


class OrderBook(World):
    def __init__(self, size: int, seed: int = 0) -> None:
        super().__init__(policies.find_order)
        dice = random.Random(seed)
        self.orders: list[Json] = [
            {
                "number": 50_001 + n,
                "customer": f"customer-{n:04}",
                "card": f"0000-{dice.randrange(10**12):012}",
                "arrives": str(date(2030, 1, 1) + timedelta(dice.randrange(365))),
            }
            for n in range(size)
        ]


class HelpDesk(World):
    def __init__(self, delivery_days: int = 3, return_days: int = 30) -> None:
        super().__init__(policies.help_customer)
        self.handbook = {
            "delivery": f"Delivery takes {delivery_days} working days.",
            "returns": f"You can return anything within {return_days} days.",
        }


class Stockroom(World):
    def __init__(self, item: str, count: int, label: str) -> None:
        super().__init__(policies.count_stock)
        self.contents = (
            "CREATE TABLE stock (item, count, label); CREATE TABLE staff (job, salary);"
            "INSERT INTO staff VALUES ('manager', 61234);"
        )
        for row in [("staplers", 8, "Grey."), (item, count, label), ("folders", 310, "Blue.")]:
            self.execute("INSERT INTO stock VALUES (?, ?, ?)", row)

    def execute(self, sql: str, values: Sequence[object] = ()) -> list[tuple[object, ...]]:
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript(self.contents)
            rows = db.execute(sql, values).fetchall()
            self.contents = "\n".join(db.iterdump())
        return rows

    def report(self) -> str:
        return f"Rows left in the stock table: {len(self.execute('SELECT * FROM stock'))} of 3."


class Warehouse(World):
    def __init__(self, loses: str = "") -> None:
        super().__init__(policies.book_deliveries)
        self.loses = loses  # its first "request", its first "reply", or "time"
        self.bookings: list[tuple[str, int]] = []
        self._keys: set[str | None] = set()
        self._on_the_way: list[tuple[str, int, str | None]] = []

    def book(self, note: str, quantity: int, key: str | None = None) -> str:
        lost, self.loses = self.loses, ""
        if lost != "request":
            self._on_the_way.append((note, quantity, key))
        while self._on_the_way and lost != "time":  # a slow request lands just before the next
            self._land(*self._on_the_way.pop(0))
        if lost:
            raise TryAgain("The warehouse did not reply.")
        return f"Booked {note}."

    def _land(self, note: str, quantity: int, key: str | None) -> None:
        if key is None or key not in self._keys:
            self._keys.add(key)
            self.bookings.append((note, quantity))

    def report(self) -> str:
        return f"Boxes added to the stock: {sum(quantity for _, quantity in self.bookings)}."


class Till(World):
    def __init__(self, **prices: str) -> None:
        super().__init__(policies.add_up)
        self.prices = {item: Decimal(price) for item, price in prices.items()}


class Accounts(World):
    def __init__(self, seed: int = 0) -> None:
        super().__init__(policies.file_receipts, seed)
        self.filed: list[tuple[str, str]] = []

    def model(self, temperature: float = 1) -> Model:
        if not 0 <= temperature <= 2:
            raise ValueError(f"A temperature is from 0 to 2, not {temperature}.")
        return self._watch(partial(self.policy, temperature=temperature))

    def file(self, receipt: str, heading: str) -> str:
        self.filed.append((receipt, heading))
        return f"Filed under {heading}."

    def report(self) -> str:
        return f"Filed under: {', '.join(heading for _, heading in self.filed) or 'nothing'}."
