import re

from agentlib import Agent, Call, Limits, tool
from agentlib.course.rubric import Project
from agentlib.evals import Task, finished

INSTRUCTIONS = (
    "You answer questions about the documents in one folder. Search first, and name the file that "
    "your answer comes from. If the documents do not say, say so."
)


def my_agent(folder, model):
    @tool
    def search(word: str) -> list[dict]:
        """Find the paragraphs that hold one word."""
        files = [file for file in sorted(folder.rglob("*")) if file.suffix in (".txt", ".md")]
        found = [
            {"file": file.name, "text": paragraph[:600]}
            for file in files
            for paragraph in re.split(r"\n\s*\n", file.read_text("utf-8", errors="replace"))
            if word.casefold() in paragraph.casefold()
        ]
        if not found:
            raise LookupError(f"No paragraph holds {word!r}. Try another word.")
        return found[:8]

    return Agent(model, INSTRUCTIONS, [search], limits=Limits(steps=6))


def cites_what_it_found(run, trial):
    file, fact = trial.task.facts["file"], trial.task.facts["fact"]
    return all(text in str(run.results("search")) and text in run.answer for text in (file, fact))


def cites_nothing(run, trial):
    return not any(name in run.answer for name in FILES)


FILES = {
    "travel.md": "Trains are second class.\n\nA hotel may cost 140 a night.",
    "leave.md": "Everyone has 28 days of holiday.",
}
hotel, holiday = {"file": "travel.md", "fact": "140"}, {"file": "leave.md", "fact": "28"}
tasks = [
    Task("found", "What may a hotel cost?", [cites_what_it_found], files=FILES, facts=hotel),
    Task("other word", "How much vacation?", [cites_what_it_found], files=FILES, facts=holiday),
    Task("not there", "May I bring a dog?", [finished, cites_nothing], files=FILES),
]
scripts = {
    "found": [Call("search", {"word": "hotel"}), "140 a night (travel.md)."],
    "other word": [
        Call("search", {"word": "vacation"}),
        Call("search", {"word": "holiday"}),
        "28 days (leave.md).",
    ],
    "not there": [Call("search", {"word": "dog"}), "The documents do not say."],
}
project = Project(my_agent, tasks, scripts)
