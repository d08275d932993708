from dataclasses import replace

import pytest

from agentlib import Agent, Call, Run, ScriptedModel, tool
from agentlib.course import Lesson, progress
from agentlib.course.exercise import Exercise, mark
from agentlib.scenarios.quotes import GOAL, quote_agent
from agentlib.views import Stepper, feed, mail, table, trace

HTML = "<script>alert(1)</script>"


def test_a_saved_run_opens_with_or_without_its_agent(outbox, tmp_path):
    agent = quote_agent(outbox=outbox)
    agent.run(GOAL).save(tmp_path / "run.json")

    looking = Stepper(Run.load(tmp_path / "run.json"))
    looking.skip.click()
    assert "Event 5 · 2 steps · Paused" in looking.status.value
    assert looking.next.disabled and not looking.choices.children

    for _ in range(2):
        driving = Stepper(agent, Run.load(tmp_path / "run.json"))
        driving.skip.click()
        driving.form.approve.click()
        driving.skip.click()
        assert "Run finished" in driving.status.value
    assert len(outbox.messages()) == 1


def test_a_button_from_before_a_reset_approves_nothing_unseen(outbox):
    stepper = Stepper(quote_agent(outbox=outbox), GOAL)
    stepper.skip.click()
    stale = stepper.form
    stepper.reset.click()
    for _ in range(4):
        stepper.next.click()
        stale.approve.click()
    assert (outbox.messages(), stepper.position) == ([], 4)


def test_the_side_panel_shows_the_past_as_it_was(outbox):
    stepper = Stepper(quote_agent(outbox=outbox, approve=lambda _: True).run(GOAL))
    seen = []
    for _ in range(4):
        stepper.next.click()
        seen.append(("1240.00" in stepper.side.value, stepper.side.value.count(">NEW<")))
    assert seen == [(False, 1), (False, 0), (True, 1), (True, 1)]
    assert "2 of 10" in stepper.side.value


def test_the_switch_does_not_change_the_agent_that_it_was_given(outbox):
    agent = quote_agent(outbox=outbox)
    Stepper(agent, GOAL).switch.value = False
    assert agent.run(GOAL).status == "waiting"


def test_an_error_shows_in_the_widget(outbox):
    stepper = Stepper(quote_agent(outbox=outbox, approve=lambda call: 1 / 0), GOAL)
    stepper.skip.click()
    assert "ZeroDivisionError" in stepper.error.value


def test_markup_and_hidden_characters_stay_text_in_every_static_view(outbox):
    @tool
    def look(what: str) -> list[dict[str, str]]:
        return [{HTML: HTML}]

    text = f"{HTML}\u202e"
    model = ScriptedModel([Call("look", {"what": text}), text])
    model.label = text
    run = Agent(model, text, [look]).run(text)
    outbox.send("a@example.com", HTML, text)
    pages = [trace(run), feed(run.messages), mail(outbox), table([{HTML: text}])]
    pages = [page._repr_html_() for page in pages]
    pages += [Stepper(r).still()._repr_html_() for r in (run, replace(run, events=[]))]
    for page in pages:
        assert "<script" not in page and "\u202e" not in page
        assert "&lt;script" in page


def test_a_pass_is_remembered_and_a_failure_is_not():
    lesson = Lesson(0)
    assert "not yet right" in repr(lesson.check(3, lambda call: True))
    assert "passed 0 of" in repr(progress())
    lesson.check(3, lambda call: call.arguments["to"].lower() == "manager@example.com")
    assert "passed 1 of" in repr(progress())


def test_an_endless_answer_is_stopped(monkeypatch):
    def endless():
        while True:
            pass

    monkeypatch.setattr("agentlib.course.exercise.PATIENCE", 0.2)
    assert "way out" in mark(Exercise("endless", lambda answer: answer()), endless).mistake


def test_scratch_empties_nothing_outside_itself():
    with pytest.raises(ValueError, match="plain word"):
        Lesson(0).scratch("../..")
