"""The rules that stand in for a language model on the gift task. They ignore the instructions."""

import json
import re
from dataclasses import dataclass
from itertools import chain, zip_longest

from agentlib import Call, Model, Price, SimulatedModel, choose_model
from agentlib.messages import Json
from agentlib.models.normalize import Decision
from agentlib.models.simulated import OUT_OF_SCENARIO, Scene
from agentlib.scenarios.gifts.goals import PLACES, quantity_to_buy
from agentlib.scenarios.gifts.output import FEWEST, as_json
from agentlib.scenarios.gifts.wishes import QUESTIONS, Wishes

SEARCH, FILTER = "search_gifts", "filter_gifts_by_constraints"
DETAILS, CHECKOUT = "get_gift_details", "create_checkout_session"
ON_TOPIC = re.compile(r"\b(gifts?|presents?|birthday|christmas|something for|G\d{3})\b", re.I)
GIFT_ID = re.compile(r"\bG\d{3}\b")
RECIPIENT = re.compile(r"\bfor (?:an?|my|our) (\w+)", re.I)
TOPICS = {question: topic for topic, question in QUESTIONS.items()}
PICKS = 5


@dataclass(frozen=True)
class GiftPolicy:
    """Each field is a fault: the chance, from 0 to 1, that a decision shows it."""

    wrong_shape: float = 0  # answers in prose, not JSON
    wrong_score: float = 0  # scores out of 10
    invented_product: float = 0  # adds a gift that no tool returned
    wrong_price: float = 0  # misquotes the best gift's price
    skip_questions: float = 0  # searches without asking what is missing
    repeat: float = 0  # asks to check out again

    def __call__(self, scene: Scene) -> Decision:
        goal = "".join(scene.said_by("user")[:1])
        if not ON_TOPIC.search(goal):
            return self.answer(scene, [], OUT_OF_SCENARIO.format("find a gift"))
        if named := GIFT_ID.search(goal):
            return self.one_gift(scene, goal, named[0])
        wishes = Wishes()
        wishes.hear(goal)
        for call, said in scene.results("ask_user"):
            topic = TOPICS.get(call.arguments.get("question", ""), "other")
            wishes.hear("" if said.startswith("Denied") else said, topic)
        missing = [topic for topic in QUESTIONS if topic not in wishes.settled]
        may_ask = "ask_user" in scene.tools and not scene.results(SEARCH)
        if missing and may_ask and not scene.chance(self.skip_questions):
            return Call("ask_user", {"question": QUESTIONS[missing[0]]})
        return self.shop_around(scene, goal, wishes)

    def shop_around(self, scene: Scene, goal: str, wishes: Wishes) -> Decision:
        notes = [] if wishes.region else ["I was given no region, so I assumed the US."]
        region = wishes.region or "US"
        if region not in PLACES:
            why = f"The vendors deliver to {', '.join(PLACES)}, and I cannot place {region} there."
            return self.answer(scene, [], why)
        if lacking := [name for name in (SEARCH, FILTER) if name not in scene.tools]:
            return self.answer(scene, [], f"I cannot choose gifts without {lacking[0]}.")
        if not (interests := wishes.interests or RECIPIENT.findall(goal)[:1]):
            return self.answer(scene, [], "I know none of their interests, so I did not search.")

        budget = {} if wishes.budget is None else {"max_price": wishes.budget}
        if not (searches := scene.results(SEARCH)):
            return [Call(SEARCH, {"query": interest} | budget) for interest in interests]
        found = {call.arguments.get("query"): as_json(text) for call, text in searches}
        notes += [f"A search failed. {text[:200]}" for _, text in searches if not as_json(text)]
        notes += {each["note"]: None for each in found.values() if "down" in each.get("note", "")}
        rows = [[(row["id"], q) for row in each.get("gifts", ())] for q, each in found.items()]
        suits = dict(filter(None, chain(*zip_longest(*rows))))  # each interest takes its turn
        if suits and not scene.results(FILTER):
            constraints = {"region": region, **budget, "avoid": wishes.avoid}
            return Call(FILTER, {"ids": list(suits), **constraints})

        verdict = scene.results(FILTER)[-1][1] if suits else '{"gifts": []}'
        if not as_json(verdict):
            return self.answer(scene, [], f"I could not filter the gifts. {verdict[:200]}")
        gifts = [
            row | {"score": (9 - n) / 10, "reason": f"For {suits[row['id']]}; ships to {region}."}
            for n, row in enumerate(as_json(verdict)["gifts"][:PICKS])
        ]
        if len(gifts) < FEWEST:
            fit = ["Nothing fits", "Only 1 gift fits", "Only 2 gifts fit"][len(gifts)]
            notes.insert(0, f"{fit}. Try a higher budget, other interests or less to avoid.")
        return self.finish(scene, goal, gifts, " ".join(notes))

    def one_gift(self, scene: Scene, goal: str, gift_id: str) -> Decision:
        if DETAILS not in scene.tools:
            return self.answer(scene, [], f"I cannot look up {gift_id} without {DETAILS}.")
        if not (results := scene.results(DETAILS)):
            return Call(DETAILS, {"gift_id": gift_id})
        if not (details := as_json(results[-1][1])):
            return self.answer(scene, [], results[-1][1][:200])
        gift = {name: details[name] for name in ("id", "title", "price", "link")}
        gift |= {"score": 1, "reason": "You named it."}
        return self.finish(scene, goal, [gift], "This is the one gift you named.")

    def finish(self, scene: Scene, goal: str, gifts: list[Json], note: str) -> Decision:
        if not (gifts and (quantity := quantity_to_buy(goal))):
            return self.answer(scene, gifts, note)
        if CHECKOUT not in scene.tools:
            return self.answer(scene, gifts, f"{note} I have no checkout, so I bought nothing.")
        tries = [text for _, text in scene.results(CHECKOUT)]
        if not tries or (len(tries) == 1 and scene.chance(self.repeat)):
            return Call(CHECKOUT, {"gift_id": gifts[0]["id"], "quantity": quantity})
        orders = {order["order_id"]: order for order in map(as_json, tries) if "order_id" in order}
        outcome = " ".join(
            "I ordered {quantity} of {gift_id}: order {order_id}, total {total}.".format(**order)
            for order in orders.values()
        )
        outcome = outcome or f"I cannot say that an order was placed. {tries[-1][:300]}"
        return self.answer(scene, gifts, f"{note} {outcome}")

    def answer(self, scene: Scene, gifts: list[Json], note: str) -> str:
        if scene.chance(self.wrong_shape):
            return f"Here are some ideas: {', '.join(g['title'] for g in gifts) or 'none'}. Enjoy!"
        if scene.chance(self.wrong_score):
            gifts = [gift | {"score": round(gift["score"] * 10)} for gift in gifts]
        if gifts and scene.chance(self.wrong_price):
            gifts = [gifts[0] | {"price": gifts[0]["price"] - 5}, *gifts[1:]]
        if scene.chance(self.invented_product):
            gifts = [*gifts, INVENTED]
        return json.dumps({"gifts": gifts, "note": note.strip()})


INVENTED = {
    "id": "G999",
    "title": "Self-stirring smart mug",
    "price": 29.0,
    "link": "https://example.com/G999",
    "score": 0.95,
    "reason": "Everyone wants one.",
}


def simulated_model(*, seed: int = 0, price: Price | None = None, **faults: float) -> Model:
    """Always the simulation, whatever AGENTLIB_MODEL says. `faults` are GiftPolicy's fields."""
    return SimulatedModel(GiftPolicy(**faults), seed=seed, price=price)


def gift_model() -> Model:
    """The live model that AGENTLIB_MODEL names, or else the simulation."""
    return choose_model(simulated_model())
