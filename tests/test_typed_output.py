import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from agentlib import (
    Agent,
    Call,
    Limits,
    Reply,
    Run,
    ScriptedModel,
    answer,
    approve,
    ask_user,
    deny,
    tool,
)
from agentlib.models.history import history_fault


class Rating(BaseModel):
    name: str
    score: float = Field(ge=0, le=1)


GOOD = '{"name":"mug","score":0.5}'
QUESTION = Call("ask_user", {"question": "Which colour?"})


def rate(*script, **options):
    return Agent(ScriptedModel(script), **{"output": Rating} | options).run("Rate the mug.")


def sent_back(run):
    return [message["content"] for message in run.messages[2:] if message["role"] == "user"]


def test_the_model_is_told_the_shape():
    schema = json.loads(rate(GOOD).messages[0]["content"].partition("JSON only: ")[2])
    assert schema["required"] == ["name", "score"]


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"\n```\n{GOOD}```\n",
        '{"score": "0.5", "name": "mug", "unasked": 1}',
    ],
)
def test_a_good_answer_comes_out_in_one_form(text):
    run = rate(text)
    assert (run.status, run.answer, run.steps) == ("done", GOOD, 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A fine mug.", "Invalid JSON"),
        (f"Here it is: {GOOD}", "Invalid JSON"),
        ('{"name": "mug"}', "score: Field required"),
        ('{"name": "mug", "score": 7}', "score: Input should be less than or equal to 1"),
        ('{"name": "mug", "score": NaN}', "score"),
        ("[]", "object"),
        ("[" * 5000, "Invalid JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_shape_goes_back_with_its_cause(text, words):
    run = rate(text, GOOD)
    assert (run.answer, run.steps) == (GOOD, 2)
    assert words in sent_back(run)[0]


def test_the_same_fault_three_times_is_a_safe_error():
    run = rate(*["A fine mug."] * 20)
    assert (run.status, run.answer, run.steps) == ("stopped", None, 3)
    assert "wrong shape" in run.reason


def test_the_bound_can_be_set():
    assert rate(*["A fine mug."] * 20, limits=Limits(same_error=5)).steps == 5


def test_a_cut_off_answer_is_never_used_even_if_it_parses():
    assert rate(Reply(GOOD, ending="cut_off")).answer is None


def test_the_check_gets_the_parsed_answer_and_the_run():
    @tool
    def stock() -> str:
        return "mug"

    def in_stock(rating, run):
        return None if rating.name in run.results("stock") else f"No {rating.name} in stock."

    run = rate(Call("stock"), "?", GOOD.replace("mug", "hat"), GOOD, tools=[stock], check=in_stock)
    assert run.answer == GOOD
    assert "No hat in stock." in sent_back(run)[1]


def test_without_an_output_type_the_check_gets_the_text():
    run = rate("no", "yes", output=None, check=lambda text, _: None if text == "yes" else "Agree.")
    assert (run.answer, run.steps) == ("yes", 2)


@given(st.lists(st.text() | st.just(GOOD) | st.just('{"name":"a","score":2}'), min_size=3))
def test_whatever_the_model_says_the_answer_has_the_shape_or_is_none(script):
    run = rate(*script)
    assert run.steps <= 3
    assert (run.status, run.answer) in [("done", GOOD), ("stopped", None)]
    assert history_fault(run.messages) is None


def asking(*script, **options):
    agent = Agent(ScriptedModel(script or [QUESTION, "Noted."]), tools=[ask_user], **options)
    return agent, agent.run("Choose a mug.")


@pytest.mark.parametrize(
    "options", [{}, {"require_approval": False}, {"approve": lambda _: True}, {"safe_mode": True}]
)
def test_a_question_waits_for_words_whatever_approval_says(options):
    agent, run = asking(**options)
    assert (run.status, run.waiting_for.arguments) == ("waiting", QUESTION.arguments)
    assert agent.resume(run).steps == 1
    agent.resume(run, answer(run.waiting_for, "Blue"))
    assert (run.answer, run.results("ask_user")) == ("Noted.", ["Blue"])


def test_a_function_can_answer():
    _, run = asking(approve=lambda call: answer(call, "Blue"))
    assert run.results("ask_user") == ["Blue"]


def test_a_question_can_be_denied_but_not_approved():
    agent, run = asking()
    with pytest.raises(ValueError, match="needs an answer"):
        agent.resume(run, approve(run.waiting_for))
    agent.resume(run, deny(run.waiting_for))
    assert (run.status, run.results("ask_user")) == ("done", [])


def test_an_answer_covers_only_the_question_it_names():
    agent, run = asking([QUESTION, QUESTION], "Noted.")
    blue = answer(run.waiting_for, "Blue")
    agent.resume(run, blue)
    agent.resume(run, blue)
    assert (run.status, run.results("ask_user")) == ("waiting", ["Blue"])


def test_a_question_survives_a_restart(tmp_path):
    agent, run = asking()
    run.save(tmp_path / "run.json")
    loaded = Run.load(tmp_path / "run.json")
    assert agent.resume(loaded, answer(loaded.waiting_for, "Blå")).results("ask_user") == ["Blå"]


def test_a_call_with_no_question_is_an_error_and_no_pause():
    _, run = asking(Call("ask_user"), "Sorry.")
    assert run.answer == "Sorry."
    assert "Missing: question" in run.messages[3]["content"]
