"""Time the quote reader on folders of text quotes and on one table, at two sizes."""

import tempfile
import time
from pathlib import Path

from agentlib.scenarios.quotes.reader import cheapest, read_quotes


def measure(what: str, path: Path, count: int) -> None:
    start = time.perf_counter()
    quotes = read_quotes(path)
    seconds = time.perf_counter() - start
    assert len(quotes) == count and cheapest(quotes)[0].supplier == "S0"
    print(f"{count:>6,} {what}: {seconds:.2f} s")


for count in (1_000, 10_000):
    with tempfile.TemporaryDirectory() as folder:
        for n in range(count):
            text = f"Supplier: S{n}\nSubtotal: ${900 + n}\nTax: $100\nTotal: ${1000 + n:,}\n"
            Path(folder, f"{n}.txt").write_text(text, encoding="utf-8")
        measure("text files", Path(folder), count)
        table = Path(folder, "table.csv")
        rows = "".join(f"S{n},${1000 + n}\n" for n in range(count))
        table.write_text(f"Supplier,Total\n{rows}", encoding="utf-8")
        measure("table rows", table, count)
