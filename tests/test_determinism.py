import pytest

from agentlib import Call, ModelError, ScriptedModel
from agentlib.scenarios.gifts import experiments
from agentlib.scenarios.gifts.experiments import PRECISE, VAGUE, choose, first_call, objection
from agentlib.views.determinism import letter, plot_trials


def reply(*ids, score=0.5):
    gifts = ", ".join(f'{{"id": "{each}", "score": {score}}}' for each in ids)
    return f'{{"gifts": [{gifts}]}}'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Three mugs.", "JSON only"),
        (reply("G019", "G025", "G023", score=4), "JSON only"),
        (reply("G019", "G025", "G010"), "only these ids"),
        (reply("G019", "G025"), "exactly 3"),
        (reply("G019", "G025", "G025"), "exactly 3"),
        (reply("G019", "G025", "G025", "G023"), "exactly 3"),
    ],
)
def test_what_counts_as_unusable(text, words):
    assert words in objection(text)


def test_a_re_ask_can_rescue_a_trial():
    model = ScriptedModel(["Three mugs.", reply("G019", "G025", "G023")])
    assert not choose(VAGUE, 0, source=lambda *_: model)[0].usable
    assert choose(VAGUE, 0, tries=2, source=lambda *_: model)[0].usable


@pytest.mark.parametrize(("name", "usable"), [("find_gifts", True), ("look_for_gifts", False)])
def test_a_search_counts_under_any_name_that_exists(name, usable):
    model = ScriptedModel([Call(name, {"query": "tea"})])
    trial = first_call(experiments.overlapping_tools(), 0, source=lambda *_: model)[0]
    assert (trial.said == name, trial.usable) == (usable, usable)


def test_a_request_that_was_not_recorded_is_an_error_and_no_data_point():
    with pytest.raises(ModelError, match="no recording"):
        choose(PRECISE, 0.3)


def test_the_plot_states_its_counts_its_sample_and_its_model():
    alt = plot_trials({"cold": choose(PRECISE, 0), "hot": choose(PRECISE, 1.4)}).alt
    assert "Usable: 10 with cold, 10 with hot" in alt
    assert "Different replies in each row: 1, 9" in alt
    assert "10 runs a row, by the recorded model" in alt


def test_no_two_replies_share_a_letter():
    assert len({letter(number) for number in range(1000)}) == 1000


def test_the_recording_shows_what_the_lesson_says():
    once, thrice = choose(VAGUE, 0.7), choose(VAGUE, 0.7, tries=3)
    assert [sum(each.usable for each in row) for row in (once, thrice)] == [0, 9]
    assert sum(each.run.steps for each in thrice) == 19
    assert len({each.said for each in choose(PRECISE, 0.7)}) == 6
