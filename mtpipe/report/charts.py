"""Line charts, laid out as coordinates for the page's inline SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

WIDTH, HEIGHT = 480, 240
LEFT, RIGHT, TOP, BOTTOM = 46, 460, 12, 198  # of the plot
_TICKS, _MAX_POINTS = 5, 500

Point = tuple[float, float]


class Tick(NamedTuple):
    position: float
    label: str


class Chart(NamedTuple):
    title: str
    x_title: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    lines: dict[str, list[tuple[float, float, float]]]  # x, y and the value there


class _Axis(NamedTuple):
    low: float
    high: float
    first: int  # where those are drawn
    last: int

    def place(self, value: float) -> float:
        part = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(self.first + part * (self.last - self.first), 1)

    def ticks(self, values: Sequence[float]) -> list[Tick]:
        return [Tick(self.place(value), f"{value:,.10g}") for value in values]


def line_chart(
    title: str, x_title: str, lines: Mapping[str, Sequence[Point]], labels: Sequence[str] = ()
) -> Chart:
    """With `labels`, x counts them from 0. There must be a point."""
    xs, ys = zip(*(point for line in lines.values() for point in line))
    x = _Axis(min(xs), max(xs), LEFT + 14, RIGHT - 6)
    levels = _round_numbers(min(ys), max(ys), least_step=0.01)
    y = _Axis(levels[0], levels[-1], BOTTOM, TOP)
    x_ticks = [Tick(x.place(n), label) for n, label in enumerate(labels)]
    x_ticks = x_ticks or x.ticks([n for n in _round_numbers(*x[:2], 1) if x.low <= n <= x.high])
    drawn = {
        name: [(x.place(a), y.place(b), b) for a, b in _thinned(line)]
        for name, line in lines.items()
    }
    return Chart(title, x_title, x_ticks, y.ticks(levels), drawn)


def _round_numbers(low: float, high: float, least_step: float) -> list[float]:
    """Steps of 1, 2 or 5 times a power of ten, which take in the whole range."""
    rough = max((high - low) / _TICKS, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _thinned(line: Sequence[Point]) -> list[Point]:
    return [*line[: -1 : 1 + len(line) // _MAX_POINTS], *line[-1:]]
