WRONG = {
    "my_loop": [
        (" {error}", "", "pass on the error"),
        ("agent.check(answer,", "agent.check(text,", "model_validate_json"),
        ("if run.used.stuck_on:", 'if run.used.stuck_on and run.last.kind != "reask":', "re-asks"),
    ],
    "Booking": [
        (" | None", "", "honest way out"),
        ("] | None", "] | None = None", "must not be left out"),
        (", le=8", "", "from above"),
    ],
    "only_found": [
        ('run.results("search")', 'run.results("search")[-1:]', "every search"),
        ("not in found", "not in str(found)", "whole titles"),
    ],
}
