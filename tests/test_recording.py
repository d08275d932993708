import errno
import io
from pathlib import Path

import pytest

from agentlib import Agent, ChatModel, Limits, ModelError, ResponsesModel
from agentlib.messages import user
from agentlib.models.base import Options
from agentlib.models.dialect import CHAT, Dialect
from agentlib.models.local import NOT_STARTED, for_llama_cpp
from agentlib.models.recording import as_line, record, recorded, replay
from agentlib.runtime.storage import UnreadableFile
from agentlib.scenarios.quotes import GOAL, INSTRUCTIONS, quote_agent, quote_tools
from tests.servers import Says, mocked, playing

SAMPLES = Path(__file__).parent / "samples" / "recordings-v1"
KEY = "sk-test-0123456789abcdef"


@pytest.fixture(params=[ChatModel, ResponsesModel])
def tape(request, tmp_path):
    file = tmp_path / "tape.jsonl"
    with playing(Says("First."), Says(f"Second, {KEY}.")) as server:
        live = request.param("m", base_url=server.url, api_key=KEY, temperature=0)
        for goal in ("One.", "Two.", "One."):
            Agent(record(live, file)).run(goal)
    assert len(server.requests) == 2
    return file


def test_replay_goes_by_request_and_not_by_order(tape):
    agent = Agent(replay(tape), limits=Limits(reply_tokens=99))
    assert [agent.run(goal).answer for goal in ("Two.", "One.")] == ["Second, [key].", "First."]
    assert agent.last_run.model == "recorded model m"


def test_the_file_holds_no_key_address_or_prompt(tape):
    text = tape.read_text(encoding="utf-8")
    assert not [secret for secret in (KEY, "127.0.0.1", "One.") if secret in text]


def test_a_request_that_was_not_recorded_fails(tape):
    for run in (Agent(replay(tape)).run("Three."), Agent(replay(tape, temperature=1)).run("One.")):
        assert run.status == "failed"
        assert "no recording of this request" in run.reason


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "update"),
        ('"request"', "", "damaged"),
        ("api", "", "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(tape, old, new, words):
    text = tape.read_text(encoding="utf-8").replace(old, new)
    tape.write_text(text, encoding="utf-8")
    for opening in (replay, lambda file: record(ChatModel("m", base_url="http://localhost"), file)):
        with pytest.raises(UnreadableFile, match=words):
            opening(tape)
    assert tape.read_text(encoding="utf-8") == text


def add_a_third(tape):
    live = type(replay(tape))("m", base_url="http://127.0.0.1:1/v1", temperature=0)
    mocked(live, Says("Third."))
    return Agent(record(live, tape)).run("Three.")


def answers(tape):
    return [Agent(replay(tape)).run(goal).answer for goal in ("One.", "Two.", "Three.")]


def test_a_full_disk_leaves_the_recording_as_it_was(tape, monkeypatch):
    class FillsUp(io.FileIO):
        def write(self, data):
            super().write(data[:30])
            raise OSError(errno.ENOSPC, "No space left on device")

    def open_on_a_full_disk(path, mode="r", *args, **kwargs):
        return FillsUp(path, mode) if mode == "ab" else real_open(path, mode, *args, **kwargs)

    before, real_open = tape.read_bytes(), Path.open
    monkeypatch.setattr(Path, "open", open_on_a_full_disk)
    assert "No space left" in add_a_third(tape).reason
    assert tape.read_bytes() == before


@pytest.mark.parametrize(("lost", "second"), [(1, "Second, [key]."), (30, None)])
def test_a_torn_last_line_is_ignored_and_then_mended(tape, lost, second):
    tape.write_bytes(tape.read_bytes()[:-lost])
    assert answers(tape) == ["First.", second, None]
    add_a_third(tape)
    assert answers(tape) == ["First.", second, "Third."]


def test_a_torn_line_with_others_after_it_is_damage(tape):
    header, first, second = tape.read_bytes().splitlines(keepends=True)
    tape.write_bytes(header + first[:-30] + second)
    with pytest.raises(UnreadableFile, match="damaged"):
        replay(tape)


LOOK = {"name": "look", "parameters": {"type": "object", "properties": {}}}
TOOLS = [{"type": "function", "function": LOOK}]
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}}


@pytest.mark.parametrize(
    ("api", "settings", "tools", "schema", "request_hash"),
    [
        (ChatModel, {}, TOOLS, None, "0ddc358f0c7d827f78ef1edde1e1fc29"),
        (ChatModel, {"temperature": 0}, [], SCHEMA, "13589c371ebaaef014df53af67e05161"),
        (ChatModel, {}, [], None, "1cce5d19f9bf23762e113ebaa5460475"),
        (ChatModel, {"reasoning_effort": "low"}, TOOLS, None, "a292279aacbd98677de4edbc2e839974"),
        (
            ResponsesModel,
            {"temperature": 0, "seed": 1},
            TOOLS,
            None,
            "2aca399814449401cd2ab1e4445a716e",
        ),
        (ResponsesModel, {}, TOOLS, SCHEMA, "db12904773aaf63932c8d2057483f82f"),
    ],
)
def test_the_first_releases_hashes_for_openai_still_hold(
    api, settings, tools, schema, request_hash
):
    header = {"version": 1, "api": api.path, "model": "gpt-4.1", "openai": True}
    entry = {"request": request_hash, "response": Says("ok").chat() | Says("ok").responses()}
    Path("old.jsonl").write_bytes(as_line(header | {"settings": settings}) + as_line(entry))
    assert replay("old.jsonl").reply([user("Hi")], tools, Options(schema=schema)).text == "ok"


def test_another_model_cannot_be_added_to_a_recording(tape):
    with pytest.raises(ValueError, match="another model"):
        record(ChatModel("other", base_url="http://localhost"), tape)


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_recordings_of_format_1_replay(api, outbox):
    """The weak model reads the quotes again and again."""
    model = replay(SAMPLES / f"quotes-{api}.jsonl")
    run = quote_agent(None, outbox, model, limits=Limits(steps=4), approve=lambda _: True).run(GOAL)
    assert (run.last.cause, run.model, run.usd) == ("steps", "recorded model smollm2-tools", None)
    assert len(run.results("read_quotes")) == 4
    assert all(decision.cost.measured for decision in run.decisions)


@pytest.mark.parametrize("api", [ChatModel, ResponsesModel])
def test_a_recording_from_when_state_was_in_the_instructions_replays(api, tmp_path):
    with playing(Says("Three.")) as server:
        old = record(api("m", base_url=server.url), tmp_path / "tape.jsonl")
        Agent(old, "Be brief.\n\nSeen: 3").run("How many?")
    agent = Agent(replay(tmp_path / "tape.jsonl"), "Be brief.", state=lambda run: "Seen: 3")
    assert agent.run("How many?").answer == "Three."


def test_llama_cpps_own_settings_go_to_no_other_server(monkeypatch):
    with playing(Says("Hello.")) as server:
        monkeypatch.setenv("AGENTLIB_MODEL", "chat:mine")
        monkeypatch.setenv("AGENTLIB_BASE_URL", server.url)
        assert Agent(recorded("lesson-15-thinking")).run("Say hello.").answer == "Hello."
    assert "reasoning_effort" in str(server.requests) and "budget" not in str(server.requests)


def test_a_changed_cell_goes_on_live_or_says_how_to(outbox, monkeypatch):
    def run(goal):
        parts = recorded("invented-figure"), INSTRUCTIONS, quote_tools(outbox=outbox)
        return Agent(*parts, require_approval=False).run(goal)

    assert "python start.py local" in run("Say hello.").reason
    with playing(Says("Hello.")) as server:
        monkeypatch.setenv("AGENTLIB_MODEL", "chat:mine")
        monkeypatch.setenv("AGENTLIB_BASE_URL", server.url)
        assert run(GOAL).status == "done" and server.requests == []
        changed = run("Say hello.")
    assert changed.answer == "Hello." and "live model mine" in changed.model
    [email] = outbox.messages()
    assert "180" not in email.get_content()  # the invented figure of lessons 00 and 05


def test_the_local_model_is_still_sent_its_budget_for_thinking():
    request = for_llama_cpp({"model": "m", **recorded("lesson-15-thinking").settings})
    sent = Dialect.of(NOT_STARTED, (), is_ollama=False).translate(CHAT, request, streaming=True)
    assert sent["reasoning_budget_tokens"] == 250


@pytest.mark.parametrize("messages", ["hello", ["hello"], []])
def test_what_is_not_a_list_of_messages_gets_plain_words(messages):
    with pytest.raises(ModelError, match="These are not messages"):
        recorded("lesson-01").reply(messages)
