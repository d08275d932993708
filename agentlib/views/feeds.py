"""Messages and mail, one card each."""

from collections.abc import Sequence

from markupsafe import Markup

from agentlib.messages import Message
from agentlib.scenarios.quotes.mail import Outbox
from agentlib.views.html import (
    BLUE,
    GREEN,
    GREY,
    PURPLE,
    Html,
    as_words,
    bold,
    card,
    code,
    join,
    note,
    prose,
    tag,
)
from agentlib.views.words import plural

COLOURS = {"user": PURPLE, "assistant": BLUE, "tool": GREEN}


def feed(messages: Sequence[Message], new: int = 0, *, most: int = 2000) -> Html:
    """Show a list of messages, marking the last `new`. Each is clipped to `most` characters."""
    first_new = len(messages) - new
    cards = (message_card(each, n >= first_new, most) for n, each in enumerate(messages))
    return Html(join(cards), plural(len(messages), "message"))


def message_card(message: Message, new: bool, most: int) -> Markup:
    role, calls = str(message.get("role")), message.get("tool_calls") or ()
    content = as_words(message.get("content") or "")
    if role == "tool":
        about, body = f" · result of {message.get('tool_call_id')}", [code(content, most)]
    else:
        about = f" · tool call {', '.join(call['id'] for call in calls)}" if calls else ""
        body = [prose(content, most)]
        body += [code("{name}({arguments})".format_map(call["function"]), most) for call in calls]
    badge = tag("b", "NEW", style="border:1px solid;padding:0 5px;margin-left:8px;font-size:12px")
    title = join([bold(role), about, badge if new else ""])
    return card(COLOURS.get(role, GREY), title, *body)


def mail(outbox: Outbox) -> Html:
    """Show the .eml files in an outbox."""
    messages = outbox.messages()
    summary = f"The outbox holds {plural(len(messages), 'email')}."
    cards = (
        card(
            GREY,
            join([bold("To: "), message["To"]]),
            tag("div", bold("Subject: "), message["Subject"]),
            prose(message.get_content().strip()),
        )
        for message in messages
    )
    return Html(join([note(summary), *cards]), summary)
