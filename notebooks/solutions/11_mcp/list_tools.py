import json
from itertools import count

ABOUT_US = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def list_tools(exchange):
    names, params = [], {"_meta": ABOUT_US}
    for number in count(1):
        message = {"jsonrpc": "2.0", "id": number, "method": "tools/list", "params": params}
        page = json.loads(exchange(json.dumps(message)))["result"]
        names += [listed["name"] for listed in page["tools"]]
        if page.get("nextCursor") is None:
            return names
        params["cursor"] = page["nextCursor"]
