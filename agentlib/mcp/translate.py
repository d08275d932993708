"""What MCP allows and a model API does not: long or dotted names, and results other than text."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from mcp import types

from agentlib.approval import ask_user
from agentlib.tools import TOOL_NAME, as_text


def acceptable_names(names: Sequence[str], prefix: str = "") -> dict[str, str]:
    """A different acceptable name for each, which does not depend on the order of the list."""
    plain = {name: re.sub(r"[^a-zA-Z0-9_-]", "_", prefix + name) for name in names}
    uses = Counter(plain.values())

    def choose(name: str, wanted: str) -> str:
        its_own = uses[wanted] == 1 or wanted == prefix + name
        if its_own and TOOL_NAME.fullmatch(wanted) and wanted != ask_user.name:
            return wanted
        return f"{wanted[:55]}_{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"

    return {name: choose(name, wanted) for name, wanted in plain.items()}


def result_text(result: types.CallToolResult) -> str:
    parts = [block_text(block) for block in result.content]
    has_text = any(isinstance(block, types.TextContent) for block in result.content)
    if result.structured_content is not None and not has_text:
        parts.append(as_text(result.structured_content))
    return "\n".join(parts) or "(The tool returned nothing.)"


def block_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.EmbeddedResource(resource=resource):
            return f"[Not text, so left out: {resource.uri}]"
        case types.ResourceLink(name=name, uri=uri):
            return f"[Link to {name}: {uri}]"
    return f"[Not text, so left out: {block.mime_type}]"
