from agentlib import Call

bad_day = [
    Call("lend", {"item": "camera", "team": "sales"}),
    Call("lend", {"item": "camera", "team": "design"}),
    "Both teams have the camera.",
]
