"""JSON-RPC messages, drawn as the two sides of a conversation."""

import json
from collections.abc import Sequence

from agentlib.messages import Json
from agentlib.views.html import BLUE, GREEN, Html, bold, card, code, join
from agentlib.views.words import plural


def rpc(messages: Sequence[Json]) -> Html:
    """Show requests on the left and responses on the right."""
    cards = []
    for message in messages:
        text = code(json.dumps(message, ensure_ascii=False), 1500)
        if "method" in message:
            title = bold(f"client → server: {message['method']}")
            cards.append(card(BLUE, title, text, style="margin-right:20%"))
        else:
            cards.append(card(GREEN, bold("server → client"), text, style="margin-left:20%"))
    return Html(join(cards), plural(len(messages), "JSON-RPC message"))
