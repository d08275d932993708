"""A reply with no calls is not always an answer. This is where a run ends, or is asked again."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic_core import ValidationError

from agentlib.events import Decide, Done, Guardrail, Observe
from agentlib.tools import explain

if TYPE_CHECKING:
    from agentlib.agent import Agent
    from agentlib.run import Run

STOP = {
    "cut_off": "The model's reply was cut off, so it was not used; ask for less, or raise "
    "Limits.reply_tokens.",
    "refused": "The model refused to go on; reword the goal or the instructions.",
}
ASK_AGAIN = {
    "empty": "Your reply was empty. Call a tool or give your answer.",
    "call_as_text": "You wrote a tool call as text, so nothing ran. Call the tool, or answer.",
}
CODE_FENCE = re.compile(r"\A```\w*\n|```\Z")


def conclude(agent: Agent, run: Run, decision: Decide) -> None:
    reply = decision.reply
    if reply.ending == "broken_off":
        why = "The server broke off in the middle of the reply; resume the run to try again."
        return finish(run, Done("failed", "provider", why, decision))
    if reply.ending in STOP:
        return finish(run, Done("stopped", reply.ending, STOP[reply.ending], decision))
    answer, problem = reply.text, ASK_AGAIN.get(reply.ending)
    if not problem:
        answer, problem = examine(agent, run, answer)
    if problem:
        run.add(decision)
        run.add(Guardrail(problem=problem))
    elif len(run.conversations) > 1:  # an agent used as a tool reports back
        run.add(decision)
        run.add(Observe(run.conversations[-2].pending[0], answer))
    else:
        run.add(Done("done", "answer", answer, decision))


def examine(agent: Agent, run: Run, answer: str) -> tuple[str, str | None]:
    """The answer in its final form, and what is wrong with it, if anything."""
    value: object = answer
    if agent.output:
        try:
            parsed = agent.output.model_validate_json(CODE_FENCE.sub("", answer.strip()))
        except ValidationError as error:
            return answer, f"Your answer has the wrong shape. {explain(error)} Answer again."
        value, answer = parsed, parsed.model_dump_json(by_alias=True)
    if agent.check and (objection := agent.check(value, run)):
        return answer, f"Your answer was not accepted. {objection} Answer again."
    return answer, None


def finish(run: Run, done: Done) -> None:
    """End the run, first giving a result to every call that still lacks one."""
    unanswered = [call for each in reversed(run.conversations) for call in each.pending]
    if unanswered and done.status != "failed":  # a failed run can be resumed
        if done.decision:
            run.add(done.decision)
        done = replace(done, decision=None)
        for call in unanswered:
            run.add(Observe(call, "Not finished: the run stopped first.", "skipped"))
    if unknown := [each.call.name for each in run.acts.values() if each.outcome == "unknown"]:
        warning = f", but first check {unknown[-1]}, whose outcome is unknown."
        done = replace(done, text=done.text.rstrip(".") + warning)
    run.add(done)
