from types import SimpleNamespace
from typing import Any

from agentlib import Agent, ScriptedModel
from agentlib.course.exercise import Exercise, attempt, expect, fail


def verify_chunks_with_headings(chunks_with_headings: Any) -> None:
    cases = [
        ("# Zoo\n\nOpen daily.\n", ["Zoo. Open daily."], "A heading goes in front of each chunk."),
        (
            "# Zoo\n\n## Cats\n\nFed at 9.\n\nNo flash.",
            ["Zoo > Cats. Fed at 9.", "Zoo > Cats. No flash."],
            "Every paragraph needs all the headings above it.",
        ),
        (
            "# Zoo\n\n## Cats\n\n### Lions\n\nFed at 9.\n\n## Owls\n\nFed at 21.",
            ["Zoo > Cats > Lions. Fed at 9.", "Zoo > Owls. Fed at 21."],
            "A heading ends every section that is as deep as it, or deeper.",
        ),
        (
            "## Cats\n\nFed at 9.\n\n## Owls\n\nFed at 21.",
            ["Cats. Fed at 9.", "Owls. Fed at 21."],
            "A text may skip a level, so keep each heading's depth with it.",
        ),
    ]
    for text, wanted, why in cases:
        expect(chunks_with_headings(text), wanted, repr(text), why)


def verify_supported(supported: Any) -> None:
    run = Agent(ScriptedModel(["No."])).run("What is the fee for room 12?")
    quote = "The fee is $1,250 for 30 days."
    cases = [
        ("fees.md", "$1,250.", True, "That figure is in the quote."),
        ("fees.md", "1250, for 30 days", True, "Take the commas out of both."),
        ("fees.md", "$900", False, "A figure that the quote lacks needs an objection."),
        ("fees.md", "$250", False, "Compare whole numbers: 250 is only a part of 1250."),
        ("fees.md", "$1,250 for 60 days", False, "Every number must be there."),
        ("fees.md", "Room 12 is $1,250", True, "A number from the question is no invention."),
        ("none", "Nothing on room 12.", True, "It may say that it found nothing."),
        ("none", "Usually $1,250.", False, "With no file, the quote is unchecked."),
    ]
    for file, answer, passes, why in cases:
        said = supported(SimpleNamespace(quote=quote, file=file, answer=answer), run)
        if bool(said) == passes:
            case = f"{answer!r}, citing {file}: {quote!r}. The question was {run.goal!r}"
            fail(repr(said), "None" if passes else "an objection", case, why)


def verify_fused(fused: Any) -> None:
    def order(*rankings: str) -> str:
        lists = [[{"file": "notes.md", "text": text} for text in each] for each in rankings]
        why = "A chunk is a dict, so it cannot be a key. Its file and text together can."
        return "".join(each["text"] for each in attempt(lambda: fused(*lists), "two lists", why))

    for one, other, wanted, why in [
        ("abc", "", "abc", "One list keeps its order: the highest sum comes first."),
        ("ab", "cdb", "b", "Add the scores, so that a chunk in both lists beats one in either."),
        ("abc", "bca", "bac", "Each chunk comes once, in the order of its sum."),
    ]:
        found, case = order(one, other), f"the texts {list(one)} and {list(other)}"
        expect(found[: len(wanted)], wanted, case, why)
        expect(sorted(found), sorted({*one, *other}), case, "Return every chunk, once each.")


EXERCISES = [
    Exercise("chunks_with_headings", verify_chunks_with_headings),
    Exercise("supported", verify_supported),
    Exercise("fused", verify_fused),
]
