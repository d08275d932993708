"""A quiz whose options open to explain themselves. It needs no kernel."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from agentlib.views.html import BLUE, Html, bold, card, fold, join, note, ticks


@dataclass(frozen=True)
class Question:
    question: str
    right: Sequence[str]  # the option, and why it is right
    wrong: Sequence[Sequence[str]]  # each other option, and why it is not

    def options(self) -> list[Sequence[str]]:
        """In an order that is always the same and gives nothing away."""
        options = [self.right, *self.wrong]
        random.Random(self.question).shuffle(options)
        return options


def quiz(questions: Sequence[Question]) -> Html:
    cards = []
    for number, question in enumerate(questions, 1):
        options = (
            fold(ticks(text), bold("Right. " if text == question.right[0] else "No. "), ticks(why))
            for text, why in question.options()
        )
        cards.append(card(BLUE, bold(ticks(f"{number}. {question.question}")), *options))
    intro = note("Choose an answer, then open it to see whether it is right, and why.")
    return Html(join([intro, *cards]), f"A quiz of {len(questions)} questions")
