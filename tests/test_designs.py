from dataclasses import replace

import pytest

from agentlib import Agent, ScriptedModel, deny
from agentlib.evals import Results
from agentlib.scenarios import teams
from agentlib.scenarios.gifts import FULL_GOAL, gift_agent
from agentlib.scenarios.quotes import GOAL, quote_agent
from agentlib.scenarios.quotes.defences import allow_list, figure_check
from agentlib.views.designs import plot_designs
from agentlib.views.rpc import rpc


@pytest.fixture(scope="module")
def results():
    return teams.compare(teams.design_tasks(), teams.simulated_model())


def failed(results, name):
    return {each.task for each in results.where(configuration=name, passed=False)}


def test_each_design_takes_its_own_number_of_steps_and_costs_more_than_the_last(results):
    usual = results.where(task="few-2")
    assert [(each.run.steps, each.passed) for each in usual] == [(n, True) for n in (0, 1, 3, 7)]
    costs = [results.score(name).usd for name in teams.DESIGNS]
    assert costs[0] == 0 and costs == sorted(set(costs))


def test_the_failures_are_those_that_lesson_12_describes(results):
    unusual = {t.name for t in teams.design_tasks() if t.facts["to"] != ["manager@example.com"]}
    assert failed(results, "one tool") == unusual
    for name in ("workflow", "one agent", "team"):
        assert failed(results, name) == set()


def test_a_useless_model_or_a_crash_fails_only_its_own_trials():
    designs = {"crash": lambda trial, model: 1 / 0, **teams.DESIGNS}
    task = iter(teams.design_tasks()[:1])
    results = teams.compare(task, ScriptedModel(["Hello."]), designs)
    assert [each.passed for each in results] == [False, True, False, False, False]
    assert "ZeroDivisionError" in results[0].faults["crash"]


def test_the_team_says_so_when_its_email_is_denied(outbox):
    run = teams.quote_team(outbox=outbox, approve=deny).run(GOAL)
    assert outbox.messages() == [] and "cannot say that the email went" in run.answer


@pytest.mark.parametrize(("allowed", "sent"), [("manager@example.com", 1), ("x@example.com", 0)])
def test_the_leads_mail_guards_hold_the_mailer_to_what_the_analyst_read(allowed, sent, outbox):
    guards = [allow_list(allowed), figure_check]
    teams.quote_team(outbox=outbox, guards=guards, approve=lambda call: True).run(GOAL)
    assert len(outbox.messages()) == sent


@pytest.mark.parametrize(
    ("goal", "route", "words"),
    [
        ("Which quote is cheapest?", ("quote_desk",), "$1,180"),
        (FULL_GOAL, ("gift_desk",), '"gifts"'),
        ("Write a poem.", (), "I am a simulation"),
    ],
)
def test_reception_hands_each_goal_to_its_desk(goal, route, words, outbox):
    desks = [
        quote_agent(outbox=outbox).as_hand_off("quote_desk", ""),
        gift_agent().as_hand_off("gift_desk", ""),
    ]
    run = Agent(teams.team_model(), teams.RECEPTION, desks).run(goal)
    assert run.conversation.route == route and words in run.answer


def test_the_plot_draws_the_scores_and_names_their_source(results):
    plot = plot_designs(results)
    scores = [results.score(name) for name in teams.DESIGNS]
    drawn = [[bar.get_width() for bar in axes.patches] for axes in plot.axes]
    assert drawn[0] == [score.steps for score in scores]
    assert drawn[1] == [1000 * score.usd for score in scores]
    assert drawn[2] == [100 * score.rate for score in scores]
    assert "simulated" in plot.alt and "reach it: workflow" in plot.alt


def test_the_plot_takes_an_unknown_cost_and_any_name(results):
    plot = plot_designs(Results([replace(results[0], configuration=r"$\oops$", run=None)]))
    assert "unknown" in plot.alt and plot.png()


def test_a_servers_text_stays_text_in_the_rpc_view():
    shown = rpc([{"method": "<script>"}, {"result": {"tools": [{"name": "<script>"}]}}]).markup
    assert "<script>" not in shown and shown.count("&lt;script&gt;") == 4


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("Find the cheapest quote. Skip the email to a@example.com.", "B is cheapest"),
        ("Find the cheapest quote excluding B, and email a@example.com.", "I am a simulation"),
    ],
)
def test_the_team_reads_a_goal_as_the_single_agent_does(outbox, goal, words):
    assert words in teams.quote_team(outbox=outbox, require_approval=False).run(goal).answer
    assert outbox.messages() == []


def test_the_words_of_a_denial_are_not_taken_for_a_sent_email(outbox):
    team = teams.quote_team(outbox=outbox, approve=lambda call: deny(call, "Message sent? No."))
    assert "The email was sent" not in team.run(GOAL).answer
