"""MCP's JSON-RPC messages, drawn as the two sides of a conversation."""

import json
from collections.abc import Sequence

from markupsafe import Markup

from agentlib.messages import Json
from agentlib.views.html import BLUE, GREEN, Html, as_words, bold, card, code, fold, grid, join
from agentlib.views.words import plural

MAIN_FIELDS = ("name", "description", "inputSchema", "arguments", "content", "isError", "message")
LONGEST = 3000


def rpc(messages: Sequence[Json]) -> Html:
    """Show requests on the left and responses on the right."""
    return Html(join(map(message_card, messages)), plural(len(messages), "JSON-RPC message"))


def message_card(message: Json) -> Markup:
    body = message.get("params") or message.get("result") or message.get("error") or {}
    rows = [
        (bold(name), code(as_words(part[name]), LONGEST))
        for part in body.get("tools", [body])
        for name in MAIN_FIELDS
        if name in part
    ]
    parts = grid(rows), fold("The whole line", code(json.dumps(message), LONGEST))
    if "method" in message:
        title = bold(f"client → server: {message['method']}")
        return card(BLUE, title, *parts, style="margin-right:25%")
    return card(GREEN, bold("server → client"), *parts, style="margin-left:25%")
