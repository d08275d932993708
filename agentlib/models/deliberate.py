"""Have a small model say what it will do next, and then hold it to that.

Once it has seen a tool's result, such a model tends to write "I will send the email" and stop. Its
reasoning is sound and its follow-through is not, so the two are asked for one after the other.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from agentlib.memory import AGAIN, speaker
from agentlib.messages import Call, Json, Message, Reply, exchanges, size, system, user
from agentlib.models.base import DEFAULTS, Model, Options
from agentlib.models.normalize import with_own_ids
from agentlib.models.reading import read_call

REASONING_TOKENS = 150
NEXT = re.compile(r"next:\W*([\w-]+)", re.IGNORECASE)
WHAT_NEXT = (
    "State the facts that the user asks about, test any condition, and say what is left to do. "
    'End with "NEXT:" and the name of a tool, or "NEXT: answer".'
)
CALL = "Call {} once, for the first thing that is left to do. Give its arguments as JSON."
ANSWER = "Now answer the user, briefly and in their language. Say only what has really been done."

STOCK = (Call("check_stock"), '{"pens": 35, "ink": 1012}')
TEXT = Call("send_text", {"phone": "555-0101", "text": "Ink: 1,012"})
# From a job with other tools: what the user said, what has happened, and a good reply.
EXAMPLES = [
    (
        "I'm doing my own sums. What have we got least of, and how many?",
        [STOCK],
        "Pens, with 35. The user only asks a question and gives no phone number, so there is "
        "nothing to send. NEXT: answer",
    ),
    (
        "Jo (555-0101) wants to know how much ink there is. Can you let her know?",
        [STOCK],
        "Ink is at 1,012. The user wants this sent to 555-0101. Not sent yet. NEXT: send_text",
    ),
    (
        "Text 555-0101 the ink count, unless it is over 1,000. In that case just tell me.",
        [STOCK],
        "Ink is at 1,012. The limit is 1,000. 1012 - 1000 = 12, so it is above the limit. For that "
        "case the user says: just tell me. NEXT: answer",
    ),
    (
        "If pens are below 40, tell 555-0102. Otherwise only show it to me.",
        [STOCK],
        "Pens are at 35. The limit is 40. 35 - 40 = -5, so it is below the limit. For that case "
        "the user says: tell 555-0102. Not sent yet. NEXT: send_text",
    ),
    (
        "whatever we have most of -> 555-0101, 555-0102",
        [STOCK],
        "Ink, with 1,012. The user wants this sent to 555-0101 and 555-0102. Not sent yet. "
        "NEXT: send_text",
    ),
    (
        "Di' al 555-0102 quante penne abbiamo, grazie.",
        [STOCK],
        "Pens are at 35. In English, the user says: tell 555-0102 how many pens we have. Not sent "
        "yet. NEXT: send_text",
    ),
    (
        "Text the ink count to 555-0101.",
        [STOCK, (TEXT, "Denied: a person refused this call, and it was not run.")],
        "Ink is at 1,012. A person refused the text, so it must not be sent. NEXT: answer",
    ),
    (
        "Text the ink count to 555-0107.",
        [STOCK, (TEXT, "Blocked: the number is 555-0107.")],
        "Ink is at 1,012. The text was blocked, so it was not sent. It must go to 555-0107. "
        "NEXT: send_text",
    ),
    (
        "Send the ink count to 555-0101 and 555-0102.",
        [STOCK, (TEXT, "Sent.")],
        "Ink is at 1,012. Already sent to 555-0101. Not sent yet to 555-0102. NEXT: send_text",
    ),
    (
        "If there is over 500 of ink, send the count to 555-0101.",
        [STOCK, (TEXT, "Sent.")],
        "Ink is at 1,012. Already sent to 555-0101. Nothing is left to do. NEXT: answer",
    ),
]


class Deliberate(Model):
    """After the first result, a step is two requests. The reasoning is the reply's `thinking`."""

    def __init__(self, model: Model) -> None:
        self.model, self.label, self.price = model, model.label, model.price

    def most_read(self, tokens: int) -> int:
        """The most input that a step can use, if the messages and tools alone take `tokens`."""
        one_request = tokens + size(WHAT_NEXT) + REASONING_TOKENS
        return 3 * one_request + size(list(examples(len(EXAMPLES))))

    def reply(
        self, messages: Sequence[Message], tools: Sequence[Json] = (), options: Options = DEFAULTS
    ) -> Reply:
        if not (tools and (happened := list(exchanges(messages)))):
            return self.model.reply(messages, tools, options)
        offered = {each["function"]["name"]: each["function"] for each in tools}
        opening = instructions(messages, offered.values())
        so_far = situation(dialogue(messages), happened)
        cap = min(REASONING_TOKENS, options.max_tokens // 2)
        reasoning = self.model.reply(
            [opening, *examples(len(happened)), user(f"{so_far}\n{WHAT_NEXT}")],
            (),
            Options(cap, options.seconds, on_text=options.on_thinking),
        )
        if reasoning.ending not in ("complete", "cut_off"):
            return reasoning
        notes, step = read_reasoning(reasoning.text, list(offered))
        replies, rest = [reasoning], replace(options, max_tokens=options.max_tokens - cap)

        def ask(request: str, options: Options) -> Reply:  # without the examples, which it copies
            asked = [opening, user(f"{so_far}\nYour notes: {notes}\n{request}")]
            replies.append(self.model.reply(asked, (), options))
            return replace(replies[-1], thinking=notes).made_from(replies)

        if tool := offered.get(step):
            held = replace(rest, schema=tool["parameters"], on_text=None)
            reply = ask(CALL.format(signature(tool)), held)
            if reply.ending != "complete":
                return reply
            call = read_call(step, reply.text, "", {})
            if call != replace(happened[-1][0], id=""):  # it has just done that, so it is done
                return replace(reply, text="", calls=with_own_ids([call], messages))
            spent = replies[-1].usage.output if replies[-1].usage else 0
            rest = replace(rest, max_tokens=max(rest.max_tokens - spent, 1))
        return ask(ANSWER, rest)


def instructions(messages: Sequence[Message], tools: Iterable[Json]) -> Message:
    """The tools go in as text: given them in the usual way, the model would skip the reasoning."""
    given = [each["content"] for each in messages if speaker(each) == "system"]
    listed = [f"- {signature(tool)}: {tool.get('description', '')}" for tool in tools]
    return system("\n".join([*given, "Your tools:", *listed]))


def examples(results: int) -> Iterator[Message]:
    """None that is further on than the run, or the model would copy its "Already sent"."""
    for said, happened, reasoning in EXAMPLES:
        if len(happened) <= results:
            yield user(f"{situation(dialogue([user(said)]), happened)}\n{WHAT_NEXT}")
            yield Reply(reasoning).message


def dialogue(messages: Sequence[Message]) -> Iterator[str]:
    """What the user said, and the answers of earlier turns. A rejected one would only be copied."""
    answer = None
    for message in messages:
        if speaker(message) == "user":
            if answer and not message["content"].endswith(AGAIN):
                yield f'You answered: "{answer}"'
            yield f'The user said: "{message["content"]}"'
        is_answer = speaker(message) == "assistant" and not message.get("tool_calls")
        answer = message["content"] if is_answer else None


def situation(said: Iterable[str], happened: Sequence[tuple[Call, str]]) -> str:
    """A small model heeds most what it read last: the user's words, and what it did about them."""
    first, *later = (f"{call} returned: {result}" for call, result in happened)
    return "\n".join([first, *said, *(f"Then {each}" for each in later)])


def read_reasoning(text: str, tools: list[str]) -> tuple[str, str]:
    """Its notes, and the step that it chose: the nearest, since it may misspell a name."""
    if not (chosen := NEXT.search(text)):
        return text.strip(), "answer"
    [step] = get_close_matches(chosen[1], ["answer", *tools], n=1, cutoff=0)
    return text[: chosen.start()].strip(), step


def signature(tool: Json) -> str:
    return f"{tool['name']}({', '.join(tool['parameters'].get('properties', ()))})"
