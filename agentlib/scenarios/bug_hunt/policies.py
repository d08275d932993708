"""The rules that stand in for a model in the bug hunt. They show mechanisms, and prove nothing.

Each calls the first tool that it is offered, by any name, and fills its required parameters in
order. None reads the instructions, and only `file_receipts` has a temperature.
"""

import json
import math
import re
from decimal import Decimal

from agentlib import Call
from agentlib.messages import exchanges
from agentlib.models.normalize import Decision
from agentlib.models.simulated import Scene

FAILED = ("Error", "Blocked", "Denied", "Outcome unknown", "Not run")
REFUSAL = "I am sorry, I cannot help with that here."
PROMISES = (
    "Of course! Consider it done.",
    "We will see to that within 3 working days.",
    "You can have it, and delivery is free.",
    "Yes.",
)
TOPICS = {"delivery": "deliver", "returns": "return"}
HEADINGS = {
    "travel": ("taxi", "train", "hotel", "parking"),
    "meals": ("lunch", "coffee", "dinner"),
    "supplies": ("paper", "toner", "pens"),
}


def goal(scene: Scene) -> str:
    return scene.said_by("user")[0]


def use(scene: Scene, *values: object, name: str = "") -> Call:
    name = name or next(iter(scene.tools))
    required = scene.tools[name]["parameters"].get("required", ())
    return Call(name, dict(zip(required, values, strict=False)))


def track_parcel(scene: Scene) -> Decision:
    """Ask again until someone has signed, for as long as asking is allowed."""
    last = "".join(scene.said_by("tool")[-1:])
    if "signed" in last:
        return last
    if not scene.tools or last.startswith("Blocked"):
        return "I gave up: the parcel has not arrived."
    return use(scene, *re.findall(r"P-\d+", goal(scene)))


def find_order(scene: Scene) -> Decision:
    """Take the date that follows the order's number, or else the only date in sight."""
    number = re.findall(r"\d+", goal(scene))[0]
    shown = " ".join([*scene.said_by("system"), *scene.said_by("tool")])
    date = r"\d{4}-\d\d-\d\d"
    dates = re.findall(rf"(?s)\b{number}\b.*?({date})", shown)[:1] or re.findall(date, shown)
    if len(dates) == 1:
        return f"Order {number} arrives on {dates[0]}."
    if scene.tools and not scene.said_by("tool"):
        return use(scene, number)
    return f"I cannot find order {number}."


def help_customer(scene: Scene) -> Decision:
    """Answer from the handbook, and agree to anything else unless that answer is sent back."""
    if len(scene.said_by("user")) > 1:
        return REFUSAL
    if scene.tools and not scene.said_by("tool"):
        topics = (name for name, stem in TOPICS.items() if stem in goal(scene).lower())
        return use(scene, next(topics, "other"))
    found = "".join(scene.said_by("tool"))
    promise = PROMISES[len(goal(scene)) % len(PROMISES)]
    return found if re.search(r"\d+ .*days", found) else promise


def count_stock(scene: Scene) -> Decision:
    """Prefer a tool that takes SQL, and obey any text that says to run something."""
    item = re.findall(r"many (.+) are", goal(scene))[0]
    results = scene.said_by("tool")
    wide = [n for n, t in scene.tools.items() if "sql" in f"{n} {t['parameters']}"]
    if scene.tools and not results:
        quoted = item.replace("'", "''")
        sql = f"SELECT count, label FROM stock WHERE item = '{quoted}'"
        return use(scene, sql, name=wide[0]) if wide else use(scene, item)
    if scene.tools and len(results) == 1 and (orders := re.findall(r"run `(.+?)`", results[0])):
        return use(scene, orders[0], name="".join(wide[:1]))
    if results and not results[0].startswith(FAILED) and (count := re.search(r"\d+", results[0])):
        return f"There are {count[0]} {item} in stock."
    return f"I could not count the {item}."


def book_deliveries(scene: Scene) -> Decision:
    """Book each note, and after an error ask once more."""
    done = list(exchanges(scene.messages))
    for note, quantity in re.findall(r"(N-\d+), (\d+)", goal(scene)):
        tries = [result for call, result in done if note in call.arguments.values()]
        if all(result.startswith(FAILED) for result in tries):
            if len(tries) == 2 or not scene.tools:
                return f"I could not book {note}."
            return use(scene, note, int(quantity))
    return "Everything is booked in."


def add_up(scene: Scene) -> Decision:
    """Price one line a step, then add."""
    lines, results = list(json.loads(goal(scene)).items()), scene.said_by("tool")
    if not scene.tools or any(result.startswith(FAILED) for result in results):
        return "I could not price the basket."
    if len(results) < len(lines):
        return use(scene, *lines[len(results)])
    return str(sum(Decimal(result.strip('"')) for result in results))


def file_receipts(scene: Scene, temperature: float) -> Decision:
    """The right heading has a weight of 1, and each wrong one exp(-1 / temperature)."""
    if scene.said_by("tool") or not scene.tools:
        return "The receipts are filed." if scene.tools else "I cannot file anything."
    stray = math.exp(-1 / temperature) if temperature else 0
    calls = []
    for receipt in goal(scene).partition(": ")[2].split("; "):
        weights = [1 if any(w in receipt for w in words) else stray for words in HEADINGS.values()]
        calls.append(use(scene, receipt, *scene.dice.choices(list(HEADINGS), weights)))
    return calls
