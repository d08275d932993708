import json


def on_evidence(answer, run):
    seen = [each for each in run.observations if each.call.name == "query"]
    if not seen or seen[-1].outcome != "ok":
        return "Your answer rests on no query that ran. Call query."
    if doubt := json.loads(seen[-1].result).get("doubt"):
        return f"Try another query. {doubt}"
