"""What stands beside a step: the limits, the model's view, and the steps around it."""

from markupsafe import Markup

from agentlib import Run
from agentlib.events import Act, Decide, Done, Observe, Reask
from agentlib.memory import speaker, with_state
from agentlib.messages import Message
from agentlib.runtime.prices import dollars
from agentlib.views.cards import depths, rows
from agentlib.views.feeds import feed
from agentlib.views.html import BLUE, GREY, bold, join, note, tag, tint
from agentlib.views.words import decided_by, headline, phase, plural

NEWEST_MESSAGES, NEARBY_STEPS = 6, 10


def heading(text: str) -> Markup:
    return tag("div", bold(text), style="margin:10px 0 4px 0")


def meters(run: Run) -> Markup:
    limits = run.limits
    measured = all(decision.cost.measured for decision in run.decisions)
    tokens = f"{run.tokens:,}" if measured else f"unknown, at most {run.tokens:,}"
    gauges = [
        meter("Steps", f"{run.steps} of {limits.steps:,}", run.steps, limits.steps),
        meter("Tokens", f"{tokens} of {limits.tokens:,}", run.tokens, limits.tokens),
        meter("Cost", f"{dollars(run.usd)} of {dollars(limits.usd)}", run.used.usd, limits.usd),
    ]
    row = tag("div", *gauges, style="display:flex;flex-wrap:wrap;gap:4px 14px;margin-top:6px")
    return join([row, note(f"{plural(run.model_calls, 'model call')}. {decided_by(run)}")])


def meter(name: str, words: str, used: float, limit: float) -> Markup:
    share = min(used / limit, 1) if limit else 1
    bar = tag("div", style=f"width:{share:.1%};height:6px;background-color:{BLUE}")
    track = tag("div", bar, style=f"background-color:{tint(GREY, 0.3)}")
    return tag("div", bold(name), tag("div", words), track, style="flex:1 1 auto;font-size:13px")


def model_view(run: Run) -> Markup:
    """The messages as they stand after the run's last event, with any that it added marked."""
    match run.last:
        case Decide() | Observe() | Reask() | Done(decision=Decide()):
            new = 1
        case _:
            new = 0
    messages, route = run.messages, run.conversation.route
    title = f"What the model of {' > '.join(route)} sees" if route else "What the model sees"
    parts = [heading(title)]
    history = run.conversation.messages
    if run.steps in run.sent and len(run.conversations) == 1:  # a loop of your own chose them
        messages = run.sent[run.steps] + history[last_reply(history) :]
    elif run.decisions and not route:
        place = last_reply(messages)
        messages = with_state(messages[:place], run.decisions[-1].state) + messages[place:]
    if (trimmed := len(history) - sum(speaker(m) == m["role"] for m in messages)) > 0:
        parts.append(note(f"Trimming has taken out {plural(trimmed, 'older message')}."))
    if (folded := len(messages) - 2 - NEWEST_MESSAGES) > 0:
        parts.append(feed(messages[:2], most=800).markup)
        parts.append(note(f"{plural(folded, 'more message')}: sent, but not drawn here."))
        messages = messages[-NEWEST_MESSAGES:]
    parts.append(feed(messages, new, most=800).markup)
    if offered := run.conversation.offered:
        parts.append(note(f"Sent along with them: the definitions of {', '.join(offered)}."))
    return join(parts)


def last_reply(messages: list[Message]) -> int:
    places = (place for place, each in enumerate(messages) if each["role"] == "assistant")
    return max(places, default=len(messages))


def evidence(run: Run) -> Markup:
    """The last table that each tool gave, for a person to hold the agent's draft against."""
    latest = {
        e.call.name: e.result for e in run.events if isinstance(e, Observe) and e.outcome == "ok"
    }
    tables = {name: table for name, result in latest.items() if (table := rows(result))}
    return join(note(f"Check it against what {name} returned:") + tables[name] for name in tables)


def step_list(run: Run, position: int) -> Markup:
    total = len(run.events) + (run.status == "waiting")
    first = max(0, min(position - NEARBY_STEPS + 3, total - NEARBY_STEPS))
    nested = any(isinstance(event, Act) and event.delegate for event in run.events)
    depth = list(depths(run)) if nested else [0] * total
    lines = []
    for index in range(first, min(first + NEARBY_STEPS, total)):
        if index >= position:
            lines.append(tag("div", f"{index + 1}. not reached yet", style="opacity:0.7"))
            continue
        event = run.events[index]
        style = (
            f"margin-left:{depth[index] * 24}px;font-weight:{700 if index == position - 1 else 400}"
        )
        lines.append(tag("div", f"{index + 1}. {phase(event)}: {headline(event)}", style=style))
    return join([heading("The run"), tag("div", *lines, style="font-size:13px")])
