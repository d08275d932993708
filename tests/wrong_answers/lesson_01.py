WRONG = {
    "chat": [
        ("reply(asked)", "reply(asked[-1:])", "whole history"),
        (".message", ".text", "reply.message"),
        ("asked = [*history, {", "asked = history; asked += [{", "caller's list"),
    ],
    "unanswered": [
        ('message.get("tool_calls", [])', 'message["tool_calls"]', "Not every message"),
        ('"tool_calls", [])', '"tool_calls", [])[:1]', "every call"),
        (" if call_id not in answered", "", "Leave out"),
        (
            "[call_id for call_id in asked if call_id not in answered]",
            "list(set(asked) - answered)",
            "order asked",
        ),
    ],
    "results_of": [
        (' if call["function"]["name"] == name', "", "every call's name"),
        ('message.get("tool_call_id")', 'message["tool_call_id"]', "Not every message"),
        (" in ids]", " in ids][:1]", "more than once"),
    ],
}
