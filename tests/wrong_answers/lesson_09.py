WRONG = {
    "my_loop": [
        ("refusal(agent, run, verdict.final)", "None", "not the edit"),
        ("in agent.guards:", "in agent.guards[:1]:", "one guard"),
        (
            ".validate(call.arguments)\n    except ValueError",
            "\n    except ValueError",
            "Validate the call first",
        ),
        ("Blocked: {why}", "Blocked", "objection in the result"),
    ],
    "staff_only": [
        ("re.fullmatch", "re.match", "whole domain"),
        ("[a-z0-9._-]+@", ".+@", "one bare address"),
        ("[a-z0-9._-]+@", "[^@]+@", "one bare address"),
        ("[a-z0-9._-]+@", ".+", "whole domain"),
        (".lower()", "", "capitals"),
        ('call.name != "send_email"', "False", "other tools"),
        ("return None", "return True", "`None` to allow"),
    ],
    "email_went": [
        ('run.results("send_email")', '"sent" in answer or "Done" in answer', "not the answer"),
        ('run.results("send_email")', '"send_email" in str(run.messages)', "blocked call"),
        (
            'run.results("send_email")',
            'any(e.kind == "act" and e.call.name == "send_email" for e in run.events)',
            "failed",
        ),
    ],
}
