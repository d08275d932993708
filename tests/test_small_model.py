"""Deliberate, and the quote agent's other help for a small model."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest

from agentlib import Call, Limits, Model, Reply, deny, edit
from agentlib.evals import evaluate
from agentlib.messages import count_tokens
from agentlib.models.recording import recorded
from agentlib.runtime.prices import Usage
from agentlib.scenarios.quotes import GOAL, quote_agent, tasks
from agentlib.scenarios.quotes.agent import shortlist
from agentlib.scenarios.quotes.reader import Quote
from agentlib.scenarios.quotes.small_model import ranked
from agentlib.scenarios.quotes.tasks import singles_out

READ = Reply(calls=(Call("read_quotes"),), usage=Usage(10, 1))
SEND, ANSWER = "B, $1,180. Not sent yet. NEXT: send_email", "B, $1,180. NEXT: answer"


class Small(Model):
    is_small = True

    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    def reply(self, messages, tools=(), options=None):
        self.requests.append((messages, tools, options))
        said = self.replies.pop(0)
        return Reply(said, usage=Usage(10, 1)) if isinstance(said, str) else said


def draft(to="manager@example.com"):
    return json.dumps({"to": to, "subject": "Quotes", "body": "B is cheapest at $1,180."})


def run_with(outbox, *replies, approve=lambda call: True):
    model = Small(READ, *replies)
    run = quote_agent(None, outbox, model, approve=approve).run(GOAL)
    assert run.status == "done" and model.replies == []
    return run, model, [str(each["To"]) for each in outbox.messages()]


def test_what_it_says_it_will_do_is_done_and_every_request_is_counted(outbox):
    run, model, sent = run_with(outbox, SEND, draft(), ANSWER, "Sent.")
    assert (run.answer, sent, run.steps, run.tokens) == ("Sent.", ["manager@example.com"], 3, 55)
    assert run.decisions[1].reply.thinking == "B, $1,180. Not sent yet."
    assert [each.offered for each in run.decisions[:2]] == [
        ("read_quotes",),
        ("read_quotes", "send_email"),
    ]
    messages, _, options = model.requests[2]
    assert options.schema["required"] == ["to", "subject", "body"] and "555" not in str(messages)


@pytest.mark.parametrize("reasoning", ["Next: **Send_Email**. And so on", "NEXT: send_text"])
def test_a_misspelt_step_is_understood(outbox, reasoning):
    assert run_with(outbox, reasoning, draft(), ANSWER, "Sent.")[2] == ["manager@example.com"]


@pytest.mark.parametrize("reasoning", [ANSWER, "It rambles.", Reply("On and", ending="cut_off")])
def test_nothing_is_sent_unless_it_chose_to(outbox, reasoning):
    assert run_with(outbox, reasoning, "B.")[2] == []


def test_a_call_that_was_just_refused_is_not_put_to_the_person_again(outbox):
    run, _, sent = run_with(outbox, SEND, draft(), SEND, draft(), "Not sent.", approve=deny)
    assert sent == [] and [event.kind for event in run.events].count("guardrail") == 1


def test_a_misspelt_address_is_sent_back_and_a_persons_own_is_not(outbox):
    replies = SEND, draft("manager@example.org"), SEND, draft(), ANSWER, "Sent."
    run, _, sent = run_with(outbox, *replies, approve=lambda call: edit(call, to="me@example.net"))
    assert "spelled manager@example.com" in str(run.messages) and sent == ["me@example.net"]


@pytest.mark.parametrize("to", ["anager@example.com", "manager@example.co", "r@e"])
def test_part_of_the_users_address_is_not_that_address(outbox, to):
    assert run_with(outbox, SEND, draft(to), ANSWER, "Not sent.")[2] == []


def test_ranks_hold_with_ties_and_with_more_quotes_than_fit():
    def ranks(*totals):
        quotes = [Quote(f"S{n}", Decimal(t), "USD", "a", "", "") for n, t in enumerate(totals)]
        return [(row["rank"], row["total"]) for row in ranked(shortlist(quotes))]

    assert ranks(5, 5) == [("cheapest", 5)] * 2
    assert ranks(9, 5, 7) == [("cheapest", 5), ("in between", 7), ("dearest (most expensive)", 9)]
    many = ranks(*range(2000, 0, -1))
    assert (many[0], many[-2:]) == (
        ("cheapest", 1),
        [("in between", 10), ("dearest (most expensive)", 2000)],
    )


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("Elm is cheapest at $1,180.00.", True),
        ("Elm, con un totale di 1.180 dollari.", True),
        ("Elm: 1180. All: Ash $1,240, Elm $1,180.", True),
        ("Ash $1,240, Elm $1,180.", False),
        ("Ash is cheapest at $1,180.", False),
        ("Elm is cheapest at $1,280. All: Ash $1,240, Elm $1,180.", False),
        ("Elm is cheapest at $11,180.", False),
        ("Elm is cheapest.", False),
    ],
)
def test_the_tasks_check_fails_near_misses(text, passes):
    quotes = [{"supplier": "Ash", "total": 1240}, {"supplier": "Elm", "total": 1180}]
    assert singles_out(text, {"quotes": quotes, "supplier": "Elm"}) is passes


def test_an_email_that_it_only_says_it_sent_is_sent_back_once(outbox):
    claim = "Sent to Manager@example.com."
    assert run_with(outbox, ANSWER, claim, ANSWER, "Not to manager@example.com.")[2] == []
    assert run_with(outbox, ANSWER, claim, SEND, draft(), ANSWER, claim)[2] == [
        "manager@example.com"
    ]


def test_an_address_that_it_made_up_in_an_answer_does_not_become_the_users(outbox):
    replies = ANSWER, "Sent to boss@example.net.", SEND, draft("boss@example.net"), ANSWER, "No."
    assert run_with(outbox, *replies)[2] == []


def test_the_recording_gives_the_documented_score():
    def helped(trial):
        return quote_agent(trial.folder / "quotes", tasks.outbox(trial), recorded("held-out"))

    results = evaluate({"helped": helped}, tasks.quote_tasks("held-out"))
    assert {result.run.status for result in results} == {"done"}
    assert results.score("helped").cells[:5] == ("18 of 20", "90%", "70% to 97%", "2.8", "4,048")


@pytest.mark.parametrize("most", range(1000, 22_000, 3000))
def test_its_extra_requests_stay_within_the_limit(outbox, most):
    class Counted(Small):
        def reply(self, messages, tools=(), options=None):
            said = super().reply(messages, tools, options)
            return replace(said, usage=Usage(count_tokens([messages, tools]), 10))

    model = Counted(READ, SEND, draft(), SEND, draft(), "Sent.")
    limits = Limits(tokens=most, reply_tokens=100)
    run = quote_agent(None, outbox, model, limits=limits, approve=lambda call: True).run(GOAL)
    assert run.tokens <= most and (run.status == "done" or most < 19_000)


def test_it_sees_its_answers_of_earlier_turns_but_none_that_was_rejected(outbox):
    model = Small(READ, ANSWER, "Sent to x@example.com", ANSWER, "It is B.", ANSWER, "È B.")
    agent = quote_agent(None, outbox, model)
    first = agent.run("Which is cheapest?")
    assert "Sent to x" not in str(model.requests[-1][0])
    agent.run("In Italian, please.", after=first)
    seen = model.requests[-1][0][-1]["content"]
    assert 'You answered: "It is B."\nThe user said: "In Italian, please."' in seen
