"""Three tools with one job each. Their results are short, because a model reads every token."""

from agentlib import Tool, tool
from agentlib.messages import Json
from agentlib.scenarios.gifts.catalogue import Gift, Region, catalogue, keywords
from agentlib.scenarios.gifts.vendors import Vendors

MOST_FOUND = 18
MOST_KEPT = 7


def gift_tools(shop: str | None = None, *, flakiness: float = 0.4, seed: int = 0) -> list[Tool]:
    """Search, filter and details. Given a shop's URL, also the risky checkout."""
    vendors = Vendors(flakiness, seed)

    @tool
    def search_gifts(query: str, max_price: float | None = None) -> Json:
        """Find gifts for one interest, such as "tea"."""
        found, notes = vendors.search(query)
        found = [gift for gift in found if max_price is None or float(gift.price) <= max_price]
        if len(found) > MOST_FOUND:
            notes.append(f"The best {MOST_FOUND} of {len(found)}; narrow the query for others.")
        rows = [summary(gift) for gift in found[:MOST_FOUND]]
        return {"gifts": rows} | ({"note": " ".join(notes)} if notes else {})

    tools = [search_gifts, filter_gifts_by_constraints, get_gift_details]
    if shop is None:
        return tools
    from agentlib.scenarios.gifts.checkout import checkout_tool

    return [*tools, checkout_tool(shop)]


@tool
def filter_gifts_by_constraints(
    ids: list[str], region: Region, max_price: float | None = None, avoid: tuple[str, ...] = ()
) -> Json:
    """Keep the found gifts that ship to the region, fit the budget and have nothing to avoid."""
    unwanted = keywords(" ".join(avoid))
    kept, dropped = [], dict[str, list[str]]()
    for gift in look_up(ids):
        if max_price is not None and float(gift.price) > max_price:
            dropped.setdefault("price", []).append(gift.id)
        elif region not in gift.regions:
            dropped.setdefault("region", []).append(gift.id)
        elif unwanted & keywords(f"{gift.title} {gift.contains} {gift.interests}"):
            dropped.setdefault("avoid", []).append(gift.id)
        else:
            kept.append(summary(gift) | {"link": gift.link})
    more = {"note": f"The first {MOST_KEPT} of {len(kept)}."} if len(kept) > MOST_KEPT else {}
    return {"gifts": kept[:MOST_KEPT], "dropped": dropped} | more


@tool
def get_gift_details(gift_id: str) -> Json:
    """Look up one gift by its id."""
    [gift] = look_up([gift_id])
    details = gift.model_dump(include={"vendor", "contains", "regions", "rating"})
    return summary(gift) | {"link": gift.link} | details


def summary(gift: Gift) -> Json:
    return {"id": gift.id, "title": gift.title, "price": float(gift.price)}


def look_up(ids: list[str]) -> list[Gift]:
    gifts = catalogue()
    if unknown := [each for each in ids if each not in gifts]:
        raise LookupError(f"No gift has the id {unknown[0]}. Use ids from search_gifts.")
    return [gifts[each] for each in dict.fromkeys(ids)]
