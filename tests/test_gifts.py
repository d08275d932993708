import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlib import Call, ScriptedModel, answer, deny
from agentlib.runtime.paths import data
from agentlib.scenarios.gifts import (
    BUY_GOAL,
    FULL_GOAL,
    GOAL,
    GiftList,
    gift_agent,
    gift_tools,
    simulated_model,
)
from agentlib.scenarios.gifts.catalogue import catalogue
from agentlib.scenarios.gifts.goals import quantity_to_buy
from agentlib.scenarios.gifts.shop import Shop
from agentlib.scenarios.gifts.wishes import QUESTIONS, Wishes
from agentlib.views.gifts import gift_cards

GIFTS = catalogue()
search, filter_gifts, details = gift_tools(flakiness=0)


def outcome(run):
    return GiftList.model_validate_json(run.answer)


def converse(goal, **replies):
    agent, asked = gift_agent(), []
    run = agent.run(goal)
    while call := run.waiting_for:
        asked += [topic for topic, text in QUESTIONS.items() if text == call.arguments["question"]]
        said = replies.get(asked[-1])
        agent.resume(run, answer(call, said) if said else deny(call))
    return asked, run


def ids(result):
    return [row["id"] for row in result["gifts"]]


@pytest.fixture
def own_catalogue(tmp_path):
    shutil.copytree(data("gifts"), folder := tmp_path / "data" / "gifts")
    (tmp_path / "data" / "quotes").mkdir()
    (tmp_path / "notebooks" / "solutions").mkdir(parents=True)
    return folder / "catalogue.csv"


def test_a_catalogue_saved_by_a_spreadsheet_reads_the_same(own_catalogue):
    text = own_catalogue.read_text(encoding="utf-8") + ",,,,,,,\n\n"
    own_catalogue.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert catalogue() == GIFTS
    assert len(GIFTS) > 300


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("G900,Mug,cheap,Alder,tea,clay,US,4", "price"),
        ("G900,Mug,5,Alder,tea,clay,Mars,4", "regions"),
        ("G900,Mug", "price"),
        ("G001,Mug,5,Alder,tea,clay,US,4", "already taken"),
    ],
)
def test_a_bad_row_is_named(own_catalogue, row, words):
    with own_catalogue.open("a", encoding="utf-8") as file:
        file.write(row)
    with pytest.raises(ValueError, match=f"line {len(GIFTS) + 2}: .*{words}"):
        catalogue()


def test_search_meets_other_forms_of_a_word_and_keeps_to_the_budget():
    assert search("Hikes") == search("hiking") != search("submarines") == {"gifts": []}
    assert max(row["price"] for row in search("coffee", 23)["gifts"]) == 23


def test_a_long_result_says_that_it_was_cut():
    assert "The best 18 of" in search("tea coffee")["note"]


def test_a_vendor_that_stays_down_is_left_out_and_the_answer_says_so():
    run = gift_agent(tools=gift_tools(flakiness=1)).run(FULL_GOAL)
    found = json.loads(run.results("search_gifts")[0])
    assert {GIFTS[each].vendor for each in ids(found)} == {"Alder", "Birch"}
    assert "Cedar is down" in outcome(run).note


def test_flakiness_is_seeded_and_a_retry_loses_nothing():
    results = [gift_tools(seed=seed)[0]("tea") for seed in range(20)]
    assert results == [gift_tools(seed=seed)[0]("tea") for seed in range(20)]
    retried = [each for each in results if "on try" in each.get("note", "")]
    assert retried
    assert all(ids(each) == ids(search("tea")) for each in retried)


def test_the_filter_says_why_it_dropped_each_gift():
    result = filter_gifts(["G019", "G025", "G029", "G032", "G019"], "EU", 30, ["Alcohol"])
    assert ids(result) == ["G019"]
    assert result["dropped"] == {"price": ["G025"], "region": ["G029"], "avoid": ["G032"]}


def test_an_unknown_id_is_an_error():
    with pytest.raises(LookupError, match="G999"):
        details("G999")


@pytest.mark.parametrize(
    ("text", "budget", "interests", "avoid", "region"),
    [
        (FULL_GOAL, 50, ["coffee"], ["alcohol"], "EU"),
        ("A gift under 30 dollars, loves tea and cats, no nuts", 30, ["tea", "cats"], ["nuts"], ""),
        ("Gift for a coffee lover in Canada, budget 1,200", 1200, ["coffee"], [], "CA"),
        ("She is into chess but doesn't like leather. $19.50", 19.5, ["chess"], ["leather"], ""),
        ("Interests: art; avoid: wool, clay; region: UK", None, ["art"], ["wool", "clay"], "UK"),
        ("He likes jazz, has a nut allergy and lives in Paris", None, ["jazz"], ["nut"], "EU"),
        ("Help us: I'd like a gift, no more than $25. Ship to the US.", 25, [], [], "US"),
        ("Likes films, does not drink. Deliver to Japan.", None, ["films"], ["alcohol"], "Japan"),
        ("A gift for my sister who plays guitar, in Northern Ireland", None, ["guitar"], [], "UK"),
        ("Likes hiking. Don't buy anything made of wool.", None, ["hiking"], ["wool"], ""),
        ("Likes tea. Do not buy it yet.", None, ["tea"], [], ""),
        ("Enjoys reading, is not into sports, max 40", 40, ["reading"], ["sports"], ""),
        ("Likes cooking, allergic to peanuts", None, ["cooking"], ["nuts"], ""),
        ("A gift between $20 and $40 for a 30 year old", 40, [], [], ""),
        ("Budget: $20-40. Isn't a fan of tea.", 40, [], ["tea"], ""),
        ("Up to $40. Last year I spent $90.", 40, [], [], ""),
    ],
)
def test_free_text_is_read(text, budget, interests, avoid, region):
    wishes = Wishes()
    wishes.hear(text)
    heard = wishes.budget, wishes.interests, wishes.avoid, wishes.region
    assert heard == (budget, interests, avoid, region)


@given(st.text(), st.sampled_from([*QUESTIONS, "other"]))
def test_any_text_settles_its_question(text, topic):
    wishes = Wishes()
    wishes.hear(text, topic)
    assert topic in wishes.settled


@pytest.mark.parametrize(
    ("goal", "replies", "expected"),
    [
        (FULL_GOAL, {}, []),
        (GOAL, {"interests": "not sure, tea?"}, ["interests", "avoid", "region"]),
        (GOAL, {"interests": "tea"}, ["interests", "avoid", "region"]),
        (GOAL, {"interests": "tea, but no nuts. She lives in London"}, ["interests"]),
        ("A gift for a tea lover, nothing to avoid, to Sydney", {"budget": "40"}, ["budget"]),
    ],
)
def test_it_asks_only_for_what_is_missing(goal, replies, expected):
    asked, run = converse(goal, **replies)
    assert asked == expected
    assert all("tea" in GIFTS[p.id].interests for p in outcome(run).gifts) or goal == FULL_GOAL


def test_with_every_question_denied_it_goes_by_the_goal_and_says_what_it_assumed():
    result = outcome(converse(GOAL)[1])
    assert len(result.gifts) >= 3
    assert all("developer" in GIFTS[pick.id].interests for pick in result.gifts)
    assert "assumed the US" in result.note


@settings(max_examples=40)
@given(
    st.integers(1, 150),
    st.sampled_from(["coffee", "hiking", "cooking", "puzzles", "music", "cycling"]),
    st.sampled_from(["leather", "nuts", "steel", "electronics", "wool"]),
    st.sampled_from(["US", "CA", "UK", "EU", "AU"]),
)
def test_every_gift_fits_and_a_short_list_is_all_there_is(budget, interest, avoid, region):
    goal = f"A gift up to ${budget}. Likes {interest}. Avoid {avoid}. Deliver to {region}."
    result = outcome(gift_agent(tools=gift_tools(flakiness=0)).run(goal))
    fitting = {
        gift.id
        for gift in GIFTS.values()
        if gift.price <= budget and region in gift.regions
        if interest in gift.interests.split() and avoid not in gift.contains.split()
    }
    assert {pick.id for pick in result.gifts} <= fitting
    assert len(result.gifts) == min(len(fitting), 5)
    assert bool(result.note) == (len(fitting) < 3)


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        (FULL_GOAL.replace("$50", "$2"), "Nothing fits"),
        (FULL_GOAL.replace("coffee", "submarines"), "Nothing fits"),
        (FULL_GOAL.replace("the EU", "Japan"), "cannot place Japan"),
        ("What is the capital of Peru?", "I am a simulation"),
        ("Buy G999.", "No gift has the id"),
    ],
)
def test_an_empty_list_says_why(goal, words):
    result = outcome(gift_agent().run(goal))
    assert result.gifts == []
    assert words in result.note


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("wrong_shape", "wrong shape"),
        ("wrong_score", "less than or equal to 1"),
        ("invented_product", "No tool returned G999"),
        ("wrong_price", "The price of G019 is 26.5"),
    ],
)
def test_a_lasting_fault_ends_in_a_safe_error(fault, words):
    run = gift_agent(simulated_model(**{fault: 1})).run(FULL_GOAL)
    assert (run.status, run.answer, run.steps) == ("stopped", None, 5)
    assert words in run.reason


def test_skipping_the_questions_is_a_fault():
    assert gift_agent(simulated_model(skip_questions=1)).run(GOAL).status == "done"


def pick(gift_id, **changes):
    known = {name: details(gift_id)[name] for name in ("id", "title", "price", "link")}
    return known | {"score": 0.5, "reason": "It suits."} | changes


SEARCH = Call("search_gifts", {"query": "coffee"})
FILTER = Call(
    "filter_gifts_by_constraints", {"ids": ["G019", "G020", "G023", "G029"], "region": "EU"}
)
TWO = [pick("G020"), pick("G023")]


@pytest.mark.parametrize(
    ("calls", "gifts", "words"),
    [
        ([SEARCH, FILTER], [*TWO, pick("G001")], "No tool returned G001"),
        ([SEARCH, FILTER], [*TWO, pick("G019", title="Gold kit")], "The title of G019"),
        ([SEARCH, FILTER], [*TWO, pick("G019", price=26.49)], "The price of G019"),
        ([SEARCH, FILTER], [*TWO, pick("G019", link=GIFTS["G020"].link)], "The link of G019"),
        ([SEARCH, FILTER], [*TWO, pick("G029")], "The filter dropped G029"),
        ([SEARCH, FILTER], [*TWO, TWO[0]], "each gift once"),
        ([SEARCH, FILTER], TWO, "at least 3"),
        ([SEARCH], [], "at least 3"),
        ([SEARCH], [*TWO, pick("G019")], "No tool returned a link"),
        ([Call("get_gift_details", {"gift_id": "G999"})], [pick("G019", id="G999")], "G999"),
    ],
)
def test_the_answer_is_held_against_this_runs_results(calls, gifts, words):
    said = json.dumps({"gifts": gifts, "note": "That is all."})
    run = gift_agent(ScriptedModel([*calls, said, said, said])).run(FULL_GOAL)
    assert run.answer is None
    assert words in run.reason


def test_a_short_list_needs_a_note():
    with pytest.raises(ValueError, match="why there are fewer"):
        GiftList(gifts=TWO)


@pytest.mark.parametrize(
    ("goal", "quantity"),
    [
        (BUY_GOAL, 1),
        ("Find a gift and buy two.", 2),
        ("Please order 4 of G019", 4),
        (FULL_GOAL, 0),
        ("What gift should I buy?", 0),
        ("Find a gift, but do not buy it.", 0),
        ("Find a gift. Buy nothing.", 0),
        ("Find a gift and order them by price.", 0),
        ("Check out some gifts for tea lovers.", 0),
    ],
)
def test_only_an_order_to_buy_buys(goal, quantity):
    assert quantity_to_buy(goal) == quantity


def test_checkout_waits_for_approval_and_happens_once(tmp_path):
    with Shop(tmp_path) as shop:
        assert gift_agent(shop=shop.url).run(FULL_GOAL).status == "done"
        assert gift_agent(shop=shop.url).run(BUY_GOAL).waiting_for.arguments["gift_id"] == "G019"
        denied = gift_agent(shop=shop.url, approve=lambda _: False).run(BUY_GOAL)
        assert "cannot say that an order was placed" in outcome(denied).note
        assert not shop.orders()
        run = gift_agent(simulated_model(repeat=1), shop.url, approve=lambda _: True).run(BUY_GOAL)
        assert "I ordered 1 of G019" in outcome(run).note
        assert (run.steps, len(shop.orders())) == (5, 1)


@pytest.mark.parametrize(
    "link",
    [
        "javascript:alert(1)",
        "https://example.com.example.org/G019",
        "https://example.com/G019?secret=1",
        '"><a href="https://example.org">',
    ],
)
def test_a_card_links_only_to_the_catalogue_and_text_stays_text(link):
    hostile = pick("G019", link=link, title="<img src=x>", reason="<img src=x>")
    page = gift_cards(GiftList(gifts=[*TWO, hostile], note="<img src=x>")).markup
    assert page.count("<a ") == page.count('<a href="https://example.com/G02') == 2
    assert "<img" not in page


def test_cards_say_why_a_run_has_none():
    assert "What are their interests?" in repr(gift_cards(gift_agent().run(GOAL)))
    prose = gift_agent(simulated_model(wrong_shape=1), output=None).run(FULL_GOAL)
    assert "not a list of gifts" in repr(gift_cards(prose))


def test_a_gift_that_never_met_the_filter_is_rejected():
    dearest = max(GIFTS.values(), key=lambda gift: gift.price)
    pick = details(dearest.id) | {"score": 1, "reason": "Grand."}
    said = json.dumps({"gifts": [pick], "note": "Only one."})
    look = Call("get_gift_details", {"gift_id": dearest.id})
    run = gift_agent(ScriptedModel([look, said, said, said])).run(FULL_GOAL)
    assert run.status == "stopped" and f"Filter {dearest.id}" in run.reason
