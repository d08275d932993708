"""How long the cost lab takes to run its jobs and redraw: python benchmarks/cost_lab.py"""

import statistics
import time

from agentlib.views.cost_lab import SLIDERS, CostLab, results_at

HEAVIEST = {"steps": 30, "seconds": 600, "usd": 5, "same_error": 10, "price": 0.1, "reread": 1}


def milliseconds(settings):
    """Processor time, and time on the wall."""
    results_at.cache_clear()
    processor, wall = time.process_time(), time.perf_counter()
    results_at(**settings)
    return (time.process_time() - processor) * 1000, (time.perf_counter() - wall) * 1000


start = CostLab().settings
moves = [start | {name: stop} for name, (_, _, stops, _) in SLIDERS.items() for stop in stops]
for name, cases in {"one slider moved": moves, "heaviest setting": [HEAVIEST] * 5}.items():
    times = zip(*map(milliseconds, cases), strict=True)
    for kind, each in zip(("processor", "wall"), times, strict=True):
        print(f"{name}, {kind}: median {statistics.median(each):.0f} ms, most {max(each):.0f} ms")
