WRONG = {
    "my_loop": [
        (" + ceiling(agent, run)", "", "whole book"),
        (", options)", ")", "third argument"),
        ("if run.used.stuck_on:", "if False:", "same_error"),
        ("except ModelError", "except KeyError", "Catch `ModelError`"),
        ('!= "complete"', '== "empty"', "reply.ending"),
        ("run.used.seconds >=", "0 >=", "40 s"),
        ("steps >= run", "steps > run", "at most"),
    ],
    "reply_cap": [
        (" - request", "", "a token a byte"),
        (" - run.used.usd", "", "has been spent"),
        ("max(0, ", "(", "return 0"),
    ],
    "no_circles": [
        (">= 2", ">= 1", "Twice is allowed"),
        ("(event.call.name, event.call.arguments)", "event.call", "not ids"),
        ("return careful_loop", "return loop", "third `Act`"),
    ],
}
