import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlib import Agent, Limits, Price
from agentlib.scenarios.quotes import GOAL, simulated_model
from agentlib.scenarios.runaway import SlowModel, practice_tools, wandering_runs
from agentlib.views.cost_lab import CAUSES, RUNS, SLIDERS, CostLab
from agentlib.views.plots import ENDINGS, ending_of
from agentlib.views.svg import BOTTOM, TOP

LOOSE = {"steps": 30, "seconds": 600, "usd": 5, "same_error": 10}


def lab_at(**positions):
    lab = CostLab()
    for name, value in positions.items():
        lab.sliders[name].value = value
    assert lab.error.value == ""
    return lab


def assert_true_to_its_runs(lab):
    runs, shown, limits = lab.runs, lab.results.value, lab.settings
    endings = [ending_of(run) for run in runs]
    assert set(endings) <= set(CAUSES)
    for run in runs:
        assert run.steps <= limits["steps"] and run.usd <= limits["usd"]
        assert int(run.seconds) <= limits["seconds"]
    svg = ElementTree.fromstring(b64decode(re.search(r"base64,([^\"]+)", shown)[1]))
    for cause in CAUSES:
        assert f"{ENDINGS[cause].words}: {endings.count(cause)}<" in shown
    for panel in svg.findall("{*}g")[:3]:
        marks = [path for path in panel.findall("{*}path") if path.get("fill", "none") != "none"]
        assert [mark.get("fill") for mark in marks] == [ENDINGS[each].colour for each in endings]
        assert all(TOP <= float(re.search(r" ([\d.]+)", m.get("d"))[1]) <= BOTTOM for m in marks)


def test_every_ending_shows_at_the_start():
    lab = CostLab()
    assert {ending_of(run) for run in lab.runs} == set(CAUSES)
    assert "simulated clock" in lab.static() and "Step limit: 14" in lab.static()


@pytest.mark.parametrize("name", CAUSES[1:])
def test_each_limit_can_be_the_only_one_that_ends_runs(name):
    assert all(run.status == "done" for run in lab_at(**LOOSE).runs)
    endings = {ending_of(run) for run in lab_at(**LOOSE | {name: SLIDERS[name][2][0]}).runs}
    assert endings - {"answer"} == {name}


@pytest.mark.parametrize("name", SLIDERS)
def test_every_slider_draws_runs_that_kept_their_limits(name):
    lab = CostLab()
    for stop in SLIDERS[name][2][:: 13 if name == "steps" else 3 if name == "same_error" else 1]:
        lab.sliders[name].value = stop
        assert_true_to_its_runs(lab)


@settings(max_examples=6)
@given(st.fixed_dictionaries({name: st.sampled_from(each[2]) for name, each in SLIDERS.items()}))
def test_so_does_any_mix_of_them(positions):
    assert_true_to_its_runs(lab_at(**positions))


def test_the_same_settings_give_the_same_runs_and_write_nothing(tmp_path):
    first, second = (wandering_runs(RUNS, Limits(seconds=30), Price(1, 5), 0.7) for _ in range(2))
    assert [(r.steps, r.usd, r.reason, int(r.seconds)) for r in first] == [
        (r.steps, r.usd, r.reason, int(r.seconds)) for r in second
    ]
    assert not list(tmp_path.iterdir())


def test_the_simulated_clock_is_the_one_that_the_run_counts():
    model = SlowModel(simulated_model(reread=1))
    run = Agent(model, tools=practice_tools(0), limits=Limits(steps=99, seconds=100)).run(GOAL)
    assert ending_of(run) == "seconds"
    assert model.clock() == int(run.seconds) == 100


def test_the_lab_shows_what_lesson_04_says_it_does():
    assert {ending_of(run) for run in lab_at(price=10).runs} == {"usd"}
    timed_out = [run.steps for run in lab_at(seconds=20).runs if ending_of(run) == "seconds"]
    assert (min(timed_out), max(timed_out)) == (3, 10)
    assert not any(run.answer for run in lab_at(steps=2).runs)
    good, bad = lab_at(**LOOSE).runs, lab_at(**LOOSE, reread=1).runs
    assert max(run.steps for run in good) == 29
    assert round(sum(run.usd for run in bad) / sum(run.usd for run in good)) == 5
