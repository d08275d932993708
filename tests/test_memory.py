from copy import deepcopy
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlib import Agent, Call, Limits, Reply, Run
from agentlib.memory import STATE, trim, with_state
from agentlib.messages import count_tokens, system, tool_result, user
from agentlib.models.history import history_fault
from agentlib.scenarios.letters import GOAL, INSTRUCTIONS, TOTALS, SmallModel, offers, read_letter

texts = st.text("aé北 ", max_size=120)
budgets = st.integers(0, 900)


@st.composite
def histories(draw):
    """A valid history, as the messages that must stay and the turns that may go."""
    greeting = [Reply("Hello.").message] * draw(st.integers(0, 1))
    opening = [system(draw(texts))] * draw(st.integers(0, 1)) + greeting
    opening += [user(f"goal {n}") for n in range(draw(st.integers(1, 3)))]
    turns = []
    for n in range(draw(st.integers(0, 8))):
        calls = tuple(Call("look", {}, f"{n}.{k}") for k in range(draw(st.integers(0, 3))))
        turn = [Reply(f"{n}: {draw(texts)}", calls).message]
        turn += [tool_result(call, draw(texts)) for call in draw(st.permutations(calls))]
        turn += draw(st.sampled_from([[], [], [user(f"again {n}")], [system(f"rule {n}")]]))
        turns.append(turn)
    return opening, turns


def keeping(count, opening, turns):
    """The history with only its newest `count` turns."""
    cut = len(turns) - count
    rules = [m for turn in turns[:cut] for m in turn if m["role"] == "system"]
    return opening + rules + [m for turn in turns[cut:] for m in turn]


@given(histories(), budgets)
def test_trim_keeps_the_opening_and_as_many_of_the_newest_turns_as_fit(history, budget):
    opening, turns = history
    choices = [keeping(n, opening, turns) for n in range(min(1, len(turns)), len(turns) + 1)]
    fitting = [each for each in choices if sum(map(count_tokens, each)) <= budget]
    assert trim(choices[-1], budget) == (fitting[-1] if fitting else choices[0])


@given(histories(), budgets)
def test_a_trimmed_history_is_a_valid_request_and_the_original_is_untouched(history, budget):
    messages = keeping(len(history[1]), *history)
    before = deepcopy(messages)
    trimmed = trim(messages, budget)
    assert history_fault(trimmed) is None
    assert trim(trimmed, budget) == trimmed
    assert messages == before and trimmed is not messages


@given(histories(), budgets)
def test_a_dropped_message_never_comes_back(history, budget):
    """The spend ceiling counts on it: a request is at most the last one plus what is new."""
    opening, turns = history
    earlier = keeping(len(turns[:-1]), opening, turns[:-1])
    now = trim(keeping(len(turns), opening, turns), budget)
    assert all(m in trim(earlier, budget) for m in now if m in earlier)


def test_a_history_with_no_goal_or_no_messages_can_be_trimmed():
    replies = [Reply(str(n)).message for n in range(5)]
    assert trim([system("Count."), *replies], 0) == [system("Count."), replies[-1]]
    assert trim([], 10) == []


def test_state_goes_under_the_instructions_and_not_into_the_history():
    history = [system("Be brief."), user("Go.")]
    assert with_state(history, "Seen: 3") == [*history, user(f"{STATE}Seen: 3")]
    assert with_state(history, "") == history == [system("Be brief."), user("Go.")]


def reader(**options):
    return Agent(SmallModel(), INSTRUCTIONS, [read_letter], limits=Limits(steps=15), **options)


def cheapest_so_far(run):
    totals = offers("".join(run.results("read_letter")))
    best = sorted(totals, key=totals.get)[:1]
    return "".join(f"Supplier: {name}, Total: ${totals[name]}" for name in best)


def test_the_whole_history_overflows_the_window():
    run = reader().run(GOAL)
    assert run.status == "failed" and "context window" in run.reason


@pytest.mark.parametrize("budget", range(0, 2400, 100))
def test_no_budget_alone_finds_the_cheapest_letter(budget):
    assert "Birch" not in (reader(context_tokens=budget).run(GOAL).answer or "")


@pytest.mark.parametrize("budget", [0, 500, 1000])
def test_state_carries_what_trimming_drops_across_a_save(budget, tmp_path):
    agent = reader(context_tokens=budget, state=cheapest_so_far)
    agent.run(GOAL).upto(24).save(tmp_path / "run.json")
    run = agent.resume(Run.load(tmp_path / "run.json"))
    assert run.answer == "Birch is cheapest at $1,180."
    assert len(run.results("read_letter")) == len(TOTALS)


def test_the_letter_simulation_follows_the_letters_and_knows_its_bounds(monkeypatch):
    monkeypatch.setitem(TOTALS, "Oak", 900)
    agent = reader(context_tokens=0, state=cheapest_so_far)
    assert agent.run(GOAL).answer == "Oak is cheapest at $900."
    assert "I am a simulation" in agent.run("Write a poem.").answer
    assert "no tool" in Agent(SmallModel()).run(GOAL).answer


def test_with_state_each_request_still_begins_with_the_last_ones_history():
    seen = []

    class Watched(SmallModel):
        def reply(self, messages, tools, options):
            seen.append(messages)
            return super().reply(messages, tools, options)

    agent = reader(state=cheapest_so_far)
    agent.model = Watched()
    agent.run(GOAL)
    assert len({messages[-1]["content"] for messages in seen}) > 2
    assert all(after[: len(before) - 1] == before[:-1] for before, after in pairwise(seen))
