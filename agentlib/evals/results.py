"""What the trials came to, and how far to trust it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist, fmean, pvariance

from agentlib.run import Run
from agentlib.runtime.prices import dollars

Z = NormalDist().inv_cdf(0.975)  # for 95% intervals
HEADINGS = ("configuration", "passed", "rate", "95% interval", "steps", "tokens", "cost")


@dataclass(frozen=True)
class Result:
    """How one trial went."""

    configuration: str
    task: str
    kind: str
    seed: int
    run: Run | None  # None if the trial crashed
    faults: dict[str, str]  # what each failing check said

    @property
    def passed(self) -> bool:
        return not self.faults


@dataclass(frozen=True)
class Score:
    """One configuration's total. Steps, tokens and dollars are means over its runs."""

    passed: int
    trials: int
    interval: tuple[float, float]
    steps: float
    tokens: float
    usd: float | None  # None if any run's cost is unknown

    @property
    def rate(self) -> float:
        return self.passed / self.trials

    @property
    def cells(self) -> tuple[str, ...]:
        return (
            f"{self.passed} of {self.trials}",
            f"{self.rate:.0%}",
            "{:.0%} to {:.0%}".format(*self.interval),
            f"{self.steps:.1f}",
            f"{self.tokens:,.0f}",
            dollars(self.usd),
        )


class Results(list[Result]):
    """A list of results that can add itself up. It prints as a table."""

    @property
    def configurations(self) -> list[str]:
        return list(dict.fromkeys(result.configuration for result in self))

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(result.run.model for result in self if result.run))

    def where(self, **wanted: object) -> Results:
        """Some of the results, as in `where(configuration="plain", passed=False)`."""
        return Results(r for r in self if all(getattr(r, k) == v for k, v in wanted.items()))

    def score(self, configuration: str) -> Score:
        if not (results := self.where(configuration=configuration)):
            raise ValueError(f"There is no {configuration!r} among {self.configurations}.")
        runs = [result.run for result in results if result.run]
        costs = [run.usd for run in runs if run.usd is not None]
        passed, worth = sum(result.passed for result in results), independent_trials(results)
        return Score(
            passed,
            len(results),
            wilson(passed / len(results) * worth, worth),
            fmean([run.steps for run in runs] or [0]),
            fmean([run.tokens for run in runs] or [0]),
            fmean(costs) if costs and len(costs) == len(runs) else None,
        )

    def __repr__(self) -> str:
        rows = [HEADINGS, *((name, *self.score(name).cells) for name in self.configurations)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines += [f"Run on: {model}" for model in self.models]
        if crashes := [result for result in self if result.run is None]:
            lines.append(f"{len(crashes)} crashed, the first with {crashes[0].faults['crash']}")
        return "\n".join(lines)


def wilson(passed: float, trials: float) -> tuple[float, float]:
    """The 95% Wilson interval: the true pass rates that could well have given this count."""
    if not 0 <= passed <= trials or not trials:
        raise ValueError(f"{passed} of {trials} is not a count of passes.")
    centre = (passed + Z**2 / 2) / (trials + Z**2)
    half = Z * math.sqrt(passed * (trials - passed) / trials + Z**2 / 4) / (trials + Z**2)
    return (centre - half if passed else 0.0), (centre + half if passed < trials else 1.0)


def independent_trials(results: Iterable[Result]) -> float:
    """How many separate trials these are worth (Kish's effective sample size).

    Repeats that always agree tell you about their task, and nothing new about the next one. So
    the worth lies between the number of tasks and the number of trials.
    """
    by_task = defaultdict(list)
    for result in results:
        by_task[result.task].append(result.passed)
    rates, trials = [fmean(each) for each in by_task.values()], sum(map(len, by_task.values()))
    if len(rates) == 1:
        return trials
    if set(rates) <= {0, 1}:
        return len(rates)
    mean, spread = fmean(rates), pvariance(rates)
    return min(trials, len(rates) * mean * (1 - mean) / spread) if spread else trials
