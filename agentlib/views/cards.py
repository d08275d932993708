"""The events of a run, one card each."""

from collections.abc import Iterator
from contextlib import suppress

from markupsafe import Markup
from pydantic_core import from_json

from agentlib import Run
from agentlib.events import Act, Decide, Done, Guardrail, Observe, Reask
from agentlib.runtime.prices import dollars
from agentlib.views import html
from agentlib.views.html import Html, as_words, bold, clip, code, grid, join, note, prose
from agentlib.views.words import decided_by, headline, model_calls, phase

PHASES = {
    "decide": html.BLUE,
    "reask": html.ORANGE,
    "guardrail": html.ORANGE,
    "act": html.PURPLE,
    "observe": html.GREEN,
    "done": html.GREY,
}
LONGEST, MOST_ROWS = 1200, 12


def trace(run: Run) -> Html:
    """Show a whole run."""
    cards = (
        event_card(run, index, style=f"margin-left:{depth * 28}px")
        for index, depth in enumerate(depths(run))
    )
    waiting = [note(f"Waiting: {run.reason}")] if run.status == "waiting" else []
    steps = (html.tag("div", card, class_="agentlib-step") for card in cards)  # for `agentlib site`
    parts = [note(decided_by(run)), *steps, *waiting]
    return Html(html.tag("div", *parts, class_="agentlib-trace"), repr(run))


def depths(run: Run) -> Iterator[int]:
    """For each event, how many agents used as tools it is inside."""
    replay = run.upto(0)
    for event in run.events:
        before = len(replay.conversations)
        replay.add(event)
        yield min(before, len(replay.conversations)) - 1


def event_card(run: Run, index: int, *, style: str = "") -> Markup:
    event = run.events[index]
    title = join([bold(f"{index + 1}. {phase(event)}"), " · ", headline(event)])
    return html.card(PHASES[event.kind], title, *details(run, index), style=style)


def details(run: Run, index: int) -> Iterator[Markup]:
    match run.events[index]:
        case Decide(reply=reply):
            yield thinking(reply.thinking) if reply.model_calls else prose(reply.thinking, LONGEST)
            yield prose(reply.text, LONGEST)
            yield from (code(str(call), LONGEST) for call in reply.calls[:MOST_ROWS])
        case Guardrail(call=call):  # never clipped: this is what a person approves
            yield grid((bold(name), as_words(value)) for name, value in call.arguments.items())
        case Reask(problem=problem):
            yield prose(problem, LONGEST)
        case Act(call=call, approval=approval, delegate=delegate):
            later = (run.events[place] for place in range(index + 1, len(run.events)))
            results = (e.result for e in later if isinstance(e, Observe) and e.call.id == call.id)
            if approval != "not needed" or delegate or (result := next(results, None)) is None:
                yield code(str(call), LONGEST)
            else:
                yield rows(result) or code(result, LONGEST)
        case Observe(result=result):
            yield code(result, 300 if rows(result) else LONGEST)
        case Done(text=text, decision=decision, status=status):
            yield thinking(decision.reply.thinking if decision else "")
            yield html.tag("div", bold(clip(text, 4 * LONGEST)), style=html.WRAP)
            if status != "done" and decision and decision.reply.text:
                yield code(f"It had written: {decision.reply.text}", LONGEST)
            past = run.upto(index + 1) if index + 1 < len(run.events) else run
            if status == "done" and past.reason:
                yield html.card(html.RED, bold(past.reason))
            yield prose(f"{model_calls(past)}. Cost: {dollars(past.usd)}.")
            if any(isinstance(each, Act) and each.approval == "waived" for each in past.events):
                yield prose(
                    "With approval off, the draft left unseen. Unless code checks it, a wrong "
                    "figure or a planted instruction would have left just as easily."
                )


def thinking(text: str) -> Markup:
    """What the model wrote before its reply: the start, and the whole of it on a click."""
    if not text:
        return Markup("")
    if len(text) <= 300:
        return note(bold("Thinking: "), html.tag("i", text, style=html.WRAP))
    start = " ".join(text[:200].split())
    return note(html.fold(join([bold("Thinking: "), f"{start}…"]), prose(text, 20 * LONGEST)))


def being_written(thought: str, text: str) -> Markup:
    """A reply that is still arriving. Only its end is shown, so a redraw costs the same."""

    def end_of(whole: str, most: int) -> str:
        return whole if len(whole) <= most else f"…{whole[1 - most :]}"

    title = bold("The model is writing…")
    return html.card(html.BLUE, title, thinking(end_of(thought, 300)), prose(end_of(text, LONGEST)))


def rows(result: str) -> Markup | None:
    """A result that is a JSON list of objects, as a table."""
    with suppress(ValueError):
        items = from_json(result)
        if isinstance(items, list) and items and all(isinstance(each, dict) for each in items):
            shown = items[: 20 * MOST_ROWS]
            columns = list(dict.fromkeys(name for each in shown for name in each))[:MOST_ROWS]
            cells = [[one_line(each.get(name, "")) for name in columns] for each in shown]
            table = grid(cells, columns)
            if len(items) > MOST_ROWS:
                return html.fold(f"{len(shown):,} of {len(items):,} rows", table)
            return table
    return None


def one_line(value: object) -> str:
    most = 36 if "\n" in as_words(value) else 80  # a glimpse of a document, but a whole file name
    text = " ".join(as_words(value).split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
