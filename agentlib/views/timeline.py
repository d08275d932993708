"""What passed between your code and the shop, top to bottom, and what it cost."""

from decimal import Decimal
from http import HTTPStatus

from matplotlib.axes import Axes

from agentlib.scenarios.gifts.shop import Shop, Visit
from agentlib.scenarios.gifts.shop_orders import Answer
from agentlib.views.figure import Plot
from agentlib.views.html import BLUE, GREEN, GREY, ORANGE, RED
from agentlib.views.words import plural

MOST_VISITS = 10
YOU, SHOP = 0.0, 1.0


def timeline(shop: Shop) -> Plot:
    """Each request that the shop has had since it opened, and each charge that came of one."""
    visits = list(shop.visits)
    if not visits:
        raise ValueError("The shop has had no request yet, so there is nothing to draw.")
    charges = [visit.answer.body for visit in visits if visit.answer and charged(visit.answer)]
    paid = sum(Decimal(order["total"]) for order in charges)
    title = f"{plural(len(visits), 'request')}, {plural(len(charges), 'charge')}: ${paid:,.2f}"
    shown = visits[:MOST_VISITS]
    source = "From the practice shop's log; time runs downwards, not to scale"
    if len(shown) < len(visits):
        source += f"; the first {len(shown)} requests are drawn"
    plot = Plot(title, source, size=(8.6, 1.1 + 0.85 * len(shown)))
    axes = plot.axes[0]
    axes.set(xlim=(-0.42, 1.75), ylim=(len(shown), -0.3))
    axes.axis("off")
    for side, name in ((YOU, "your code"), (SHOP, "the shop")):
        axes.plot([side, side], [0, len(shown)], color=GREY)
        axes.text(side, -0.08, name, ha="center", va="bottom", fontweight="bold")
    keys = list(dict.fromkeys(visit.key for visit in shown if visit.key is not None))
    for row, visit in enumerate(shown):
        # Keys are often random, and all that matters is which of them are the same.
        key = "no key" if visit.key is None else f"key {chr(ord('A') + keys.index(visit.key))}"
        plot.alt += f" {row + 1}: {'; '.join(draw(axes, row, visit, key))}."
    return plot


def draw(axes: Axes, row: int, visit: Visit, key: str) -> list[str]:
    """Draw one request and its reply, and return the same in words."""
    answer = visit.answer
    asked = "list the orders" if answer and answer.status == HTTPStatus.OK else f"order, {key}"
    arrow(axes, (YOU, SHOP), row + 0.3, asked, lost=answer is None)
    if answer is None or not visit.delivered:
        box(axes, YOU - 0.04, row + 0.72, "hears nothing", RED, "right")
    if answer is None:
        return [asked, "request lost"]
    did, said, colour = describe(answer)
    box(axes, SHOP + 0.04, row + 0.5, did, colour, "left")
    arrow(axes, (SHOP, YOU), row + 0.72, f"reply: {said}", lost=not visit.delivered)
    return [asked, did, f"reply {said}" if visit.delivered else "reply lost"]


def describe(answer: Answer) -> tuple[str, str, str]:
    """What the shop did, what it replied, and the colour of the deed."""
    if answer.status == HTTPStatus.OK:
        return "looks in its books", plural(len(answer.body), "order"), GREY
    said = answer.body.get("order_id") or f"error {answer.status:d}"
    if answer.replayed:
        return "knows the key: no new charge", said, GREEN
    if charged(answer):
        return f"CHARGES ${answer.body['total']} for {said}", said, ORANGE
    return "refuses: no charge", said, GREY


def charged(answer: Answer) -> bool:
    return answer.status == HTTPStatus.CREATED and not answer.replayed


def arrow(axes: Axes, ends: tuple[float, float], y: float, words: str, *, lost: bool) -> None:
    start, middle = ends[0], sum(ends) / 2
    if lost:
        axes.plot([start, middle], [y, y], color=RED, linestyle="--", marker="X", markevery=[1])
    else:
        style = {"arrowstyle": "-|>", "color": BLUE, "linewidth": 1.5, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", (ends[1], y), (start, y), arrowprops=style)
    axes.text(middle, y - 0.08, f"{words} (lost)" if lost else words, ha="center", va="bottom")


def box(axes: Axes, x: float, y: float, words: str, colour: str, side: str) -> None:
    frame = {"boxstyle": "round,pad=0.35", "facecolor": (colour, 0.2), "edgecolor": colour}
    axes.text(x, y, words, ha=side, va="center", bbox=frame, parse_math=False)
