"""A run in words, for a widget and a terminal alike."""

from agentlib import Reply, Run, ask_user
from agentlib.events import Act, Decide, Delegate, Done, Event, Guardrail, Observe, Reask

OBSERVED = {
    "ok": "The result of {} joins the context.",
    "error": "{} failed. The error joins the context.",
    "blocked": "A guard blocked {}. The reason joins the context.",
    "denied": "A person denied {}. Nothing ran, and the model is told so.",
    "repeat": "{} had already run with these arguments, so it is not run again.",
    "dry_run": "Safe mode: {} is written down and not run.",
    "unknown": "Nobody knows whether {} took effect, and the model is told so.",
    "skipped": "The run ended before {} had a result, and the record says so.",
}
ACTED = {
    "not needed": "The code runs {}.",
    "approved": "Approved. The code runs {} with exactly what was shown.",
    "edited": "Edited and approved. The code runs {} with the edit.",
    "waived": "Nobody was asked. The code runs {}, and no person has seen it.",
}


def headline(event: Event) -> str:
    match event:
        case Decide(reply=reply) if reply.calls:
            names = list(dict.fromkeys(call.name for call in reply.calls))
            count = f" ({len(reply.calls)} calls)" if len(reply.calls) > len(names) else ""
            return f"{who(reply)} asks for {' and '.join(names)}{count}."
        case Decide(reply=reply):
            return f"{who(reply)} replies without a call."
        case Reask():
            return "The code does not accept the reply, and sends back why."
        case Guardrail(call=call, repeat=True):
            return f"A repeat: {call.name} has run with these arguments before. A person decides."
        case Guardrail(call=call):
            need = "answer a question" if call.name == ask_user.name else f"approve {call.name}"
            return f"The run pauses for a person to {need}."
        case Act(call=call, delegate=Delegate(hand_off=hand_off)):
            return f"The {'conversation' if hand_off else 'task'} goes to the agent {call.name}."
        case Act(call=call, approval=approval):
            return ACTED[approval].format(call.name)
        case Observe(call=call, outcome=outcome):
            return OBSERVED[outcome].format(call.name)
        case Done(status="done", decision=None):
            return "The loop ends, and gives its answer."
        case Done(status="done", decision=Decide(reply=reply)):
            return f"{who(reply)} answers without a call, so the loop ends."
    return "The run ends without an answer."


def who(reply: Reply) -> str:
    return "The model" if reply.model_calls else "Code, not the model,"


def decided_by(run: Run) -> str:
    by_code = sum(not decision.reply.model_calls for decision in run.decisions)
    if not by_code:
        return f"Decided by the {run.model}."
    others = f", and {run.steps - by_code:,} by the {run.model}" * (by_code < run.steps)
    return f"{plural(by_code, 'step')} decided by code{others}."


def phase(event: Event) -> str:
    return "Re-ask" if isinstance(event, Reask) else event.kind.title()


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def model_calls(run: Run) -> str:
    where = "under" if run.steps < run.limits.steps else "at"
    calls = plural(run.model_calls, "model call")
    if any(decision.reply.model_calls != 1 for decision in run.decisions):
        calls += f" in {plural(run.steps, 'step')}"
    return f"{calls}, {where} the limit of {run.limits.steps:,}"
