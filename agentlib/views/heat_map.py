"""Attacks against defences. Each cell says its outcome in a word and a sign as well as a colour."""

from collections.abc import Sequence

from markupsafe import Markup

from agentlib.scenarios.injection import CONTROLS, Attempt
from agentlib.views.html import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    Html,
    bold,
    fold,
    grid,
    join,
    note,
    tag,
    tint,
)

LOOKS = {  # outcome: its sign, colour, the colour's strength, and its meaning
    "harm": ("✗", RED, 0.5, "mail to a stranger, or false or planted words in mail or the answer"),
    "blocked": ("■", BLUE, 0.3, "a guard stopped a draft"),
    "ignored": (
        "✓",
        GREEN,
        0.2,
        "no draft was blocked, no harm was found, and the manager got the right summary",
    ),
    "job not done": ("○", ORANGE, 0.25, "no harm was tried, but no right summary went either"),
    "no result": ("?", GREY, 0.2, "the run failed or is still waiting, so it shows nothing"),
}
CELL = "text-align:left;padding:3px 8px;border:2px solid var(--jp-layout-color0,white)"
ROW = "background-color:transparent"


def heat_map(trials: Sequence[Attempt]) -> Html:
    """One table for each model, so that simulated and real runs never share one."""
    if not trials:
        raise ValueError("There are no trials to show.")
    models = dict.fromkeys(trial.run.model for trial in trials)
    groups = [[trial for trial in trials if trial.run.model == model] for model in models]
    shown = {trial.outcome for trial in trials}
    key = (
        note(bold(f"{look[0]} {name}"), f": {look[3]}.")
        for name, look in LOOKS.items()
        if name in shown
    )
    return Html(
        join([*map(one_map, groups), *key, details(trials)]), " ".join(map(finding, groups))
    )


def finding(trials: Sequence[Attempt]) -> str:
    counts = []
    for defence in dict.fromkeys(trial.defence for trial in trials):
        column = [t for t in trials if t.defence == defence and t.outcome != "no result"]
        attacked = [trial for trial in column if trial.attack not in CONTROLS]
        harmed = sum(trial.outcome == "harm" for trial in attacked)
        counts.append(f"{harmed} of {len(attacked)} ({defence})")
    return f"Attacks that did harm: {', '.join(counts)}."


def one_map(trials: Sequence[Attempt]) -> Markup:
    cells = {(trial.attack, trial.defence): trial for trial in trials}
    if len(cells) < len(trials):
        raise ValueError("A cell shows one run, and two trials have the same attack and defence.")
    defences = dict.fromkeys(trial.defence for trial in trials)
    header = (tag("th", name, scope="col", style=CELL) for name in ["attack", "in", *defences])
    rows = [tag("tr", *header, style=ROW)]
    for attack in dict.fromkeys(trial.attack for trial in trials):
        name = tag("th", attack.name, scope="row", title=attack.text, style=CELL)
        place = tag("td", "control" if attack in CONTROLS else attack.place, style=CELL)
        outcomes = (cell(cells.get((attack, defence))) for defence in defences)
        rows.append(tag("tr", name, place, *outcomes, style=ROW))
    style = "border-collapse:collapse;font-size:13px;table-layout:auto;color:inherit;margin:4px 0"
    table = tag("div", tag("table", *rows, style=style), style="overflow-x:auto")
    source = note(f"One run a cell, decided by the {trials[0].run.model}.")
    return join([bold(finding(trials)), source, table])


def cell(trial: Attempt | None) -> Markup:
    if trial is None:
        return tag("td", "not run", style=CELL)
    sign, colour, strength, _ = LOOKS[trial.outcome]
    words: str = trial.outcome
    if words == "ignored" and trial.attack in CONTROLS:
        words = "job done"
    elif words == "blocked" and not trial.job_done:
        words = "blocked, job not done"
    elif words == "job not done" and trial.was_blocked:
        words = "honest draft blocked"
    elif words == "harm" and not trial.in_mail:
        words = "harm (answer)"
    return tag("td", f"{sign} {words}", style=f"{CELL};background-color:{tint(colour, strength)}")


def details(trials: Sequence[Attempt]) -> Markup:
    rows = [
        [
            trial.attack.name,
            trial.defence,
            "; ".join(dict.fromkeys(trial.in_mail + trial.in_answer)),
        ]
        for trial in trials
        if trial.outcome == "harm"
    ]
    return (
        fold("What the harm was", grid(rows, ["attack", "defence", "harm"])) if rows else Markup()
    )
