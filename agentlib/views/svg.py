"""Small charts that draw in a few milliseconds, for a slider that cannot wait for matplotlib."""

from base64 import b64encode
from collections.abc import Sequence

from markupsafe import Markup, escape
from matplotlib.ticker import MaxNLocator

from agentlib.views.html import tag

WIDTH, HEIGHT, COLUMNS = 420, 205, 2
LEFT, RIGHT, TOP, BOTTOM = 58, 405, 32, 165
SHAPES = {  # matplotlib's markers, each as a path that starts from its centre
    "o": "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "s": "m-4-4h8v8h-8z",
    "D": "m0-6 6 6-6 6-6-6z",
    "^": "m0-6 6 10h-12z",
    "P": "m-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
    "X": "m0-2 4-4 2 2-4 4 4 4-2 2-4-4-4 4-2-2 4-4-4-4 2-2z",
}


class Chart:
    """Both axes start at 0. A `limit` far above the data is named, so as not to flatten it."""

    def __init__(
        self, title: str, across: str, last: int, highest: float, limit: float | None = None
    ) -> None:
        if limit is not None and (limit <= 3 * highest or not highest):
            highest = max(highest, limit)
        ticks = MaxNLocator(4, steps=[1, 2, 5, 10], integer=True).tick_values(0, highest or 1)
        self.right, self.top = max(last, 1) + 0.5, ticks[-1]
        self.parts = [text(LEFT - 48, 17, title, "start", "bold"), text(230, BOTTOM + 33, across)]
        for tick in ticks:
            figure = f"{tick:,f}".rstrip("0").rstrip(".")
            self.parts.append(text(LEFT - 6, self.y(tick) + 4, figure, "end"))
            self._rule(tick, 'stroke="#ddd"')
        for mark in MaxNLocator(7, integer=True).tick_values(0, max(last, 1)):
            if 0 < mark <= last:
                self.parts.append(text(self.x(mark), BOTTOM + 17, f"{mark:g}"))
        if limit is not None and limit <= self.top:
            self._rule(limit, 'stroke="#222" stroke-dasharray="6 4"')
        elif limit is not None:
            self.parts.append(text(RIGHT, 17, f"limit {limit:g}, far above", "end"))

    def x(self, value: float) -> float:
        return float(LEFT + (RIGHT - LEFT) * value / self.right)

    def y(self, value: float) -> float:
        return float(BOTTOM - (BOTTOM - TOP) * value / self.top)

    def line(self, points: Sequence[tuple[float, float]], colour: str, marker: str) -> None:
        """A line through `points`, with a marker on the last."""
        if places := [f"{self.x(x):.1f} {self.y(y):.1f}" for x, y in points]:
            stroke = f'fill="none" stroke="{colour}" opacity=".5"'
            self.parts.append(f'<path d="M{" ".join(places)}" {stroke}/>')
            self.parts.append(f'<path d="M{places[-1]}{SHAPES[marker]}" fill="{colour}"/>')

    def _rule(self, value: float, stroke: str) -> None:
        self.parts.append(f'<path d="M{LEFT} {self.y(value):.1f}H{RIGHT}" {stroke}/>')


def text(x: float, y: float, words: str, anchor: str = "middle", weight: str = "normal") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-weight="{weight}"'
    return f"<text {place}>{escape(words)}</text>"


def picture(charts: Sequence[Chart], alt: str) -> Markup:
    """One image, because Jupyter strips inline SVG from a notebook that has not been run yet."""
    width, height = WIDTH * COLUMNS, HEIGHT * -(-len(charts) // COLUMNS)
    panels = "".join(
        f'<g transform="translate({n % COLUMNS * WIDTH} {n // COLUMNS * HEIGHT})">'
        f"{''.join(chart.parts)}</g>"
        for n, chart in enumerate(charts)
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" fill="#222" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
        f"{panels}</svg>"
    )
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return tag("img", src=source, alt=alt, width=width, style="max-width:100%;margin-top:6px")
