from agentlib.course import repairs
from agentlib.course.exercise import Exercise
from agentlib.course.quiz import Question

EXERCISES = [
    Exercise(
        "alder",
        repairs.verify_alder,
        [
            "Press To the end. Which limit ended the run, and which one should have?",
            "Five looks and an answer are six steps. Set `limits=`, or count in a guard.",
        ],
    ),
    Exercise(
        "birch",
        repairs.verify_birch,
        [
            "Take one step, and read the system message under What the model sees.",
            "Set `state=None`, and add a tool that takes an order's number and returns its date.",
        ],
    ),
    Exercise(
        "cedar",
        repairs.verify_cedar,
        [
            "Read the system message as if it were your first day at work. What is your job?",
            "Write `instructions=` that name delivery and returns, and use the word only.",
        ],
    ),
    Exercise(
        "elm",
        repairs.verify_elm,
        [
            "Read the first result, then the second call. Why could the tool do that at all?",
            "Replace the tool with one that takes an item, and calls "
            '`stockroom.execute("SELECT count FROM stock WHERE item = ?", [item])`.',
        ],
    ),
    Exercise(
        "hazel",
        repairs.verify_hazel,
        [
            "The first call ended in an error. Does that mean that it did nothing?",
            "Write the tool again, and give `warehouse.book` a `key=` that is the same for every "
            "attempt at one delivery.",
        ],
    ),
    Exercise(
        "larch",
        repairs.verify_larch,
        [
            "Cover the screen and predict each Decide. Did the model ever have a choice to make?",
            "Return a function of `goal`. It needs `json.loads`, `till.prices` and `sum`.",
        ],
    ),
    Exercise(
        "maple",
        repairs.verify_maple,
        [
            "The four receipts are alike, and the tool did as it was asked. What made them differ?",
            "Give it another `model=`, from `accounts.model(...)`.",
        ],
    ),
]

QUIZ = [
    Question(
        "An agent's answers are right, but its cost grows with your customer list. Where do you "
        "look first?",
        ("At what the model sees", "Something is putting the whole list into the context."),
        {
            "At the temperature": "That changes which reply is picked, not how much is sent.",
            "At the limit on its steps": "A limit would end the run sooner, and leave each call "
            "as large as before.",
        },
    ),
    Question(
        "Cedar's new instructions passed the check. What do you now know about a real model?",
        (
            "Nothing yet: that takes an eval on that model",
            "The simulation follows a rule. A real model may be talked out of its instructions.",
        ),
        {
            "It will refuse the same requests": "It may. The simulation is no evidence of that.",
            "It will refuse them as long as its temperature is set to 0": "A low temperature "
            "makes a model more consistent, and it can be consistently wrong.",
        },
    ),
    Question(
        "Your suite still passes after the rubric breaks your tool. What does that show?",
        (
            "No check depends on what the tool returns",
            "A suite protects only what it would notice going wrong.",
        ),
        {
            "The agent can recover from a broken tool": "It finished, which is not the same as "
            "being right.",
            "The suite needs more repeats": "A check that looks elsewhere passes every time.",
        },
    ),
    Question(
        "Why does every check in the bug hunt also give the agent an ordinary job?",
        (
            "An agent that does nothing shows no symptom",
            "Removing every tool would cure most of the seven, and help nobody.",
        ),
        {
            "To warm the model up before the hard case": "A model remembers nothing between runs.",
            "To work out how many tokens the repair has saved": "It is there to see that the work "
            "is still done.",
        },
    ),
]
