"""Scores and agreement, laid out for a terminal."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mtpipe.metrics.scores import Result

if TYPE_CHECKING:
    from mtpipe.metrics.agreement import Agreement

SIGNIFICANCE = 0.05


def score_table(names: Sequence[str], results: Sequence[Sequence[Result]]) -> Iterator[str]:
    """`results` holds a row for each system, with a result for each metric."""
    header = ["System", *(title for result in results[0] for title in (result.score.name, "p"))]
    rows = [
        [name, *(cell for result in row for cell in (_score(result), _p_value(result)))]
        for name, row in zip(names, results)
    ]
    yield from aligned([header, *rows])
    yield ""
    yield f"±: 95% interval. p: of the difference from the baseline; * is below {SIGNIFICANCE}."
    yield from (f"{result.score.name}|{result.signature}" for result in results[0])


def agreement_table(agreements: Sequence["Agreement"]) -> Iterator[str]:
    header = ["Agreement with people", "Points", "Pearson", "Kendall", "Pairwise accuracy"]
    rows = [
        [
            f"{metric}, by {level}",
            str(points),
            *("-" if n is None else f"{n:.3f}" for n in measures),
        ]
        for metric, level, points, *measures in sorted(
            agreements, key=lambda a: a.level != "system"
        )
    ]
    return aligned([header, *rows])


def _score(result: Result) -> str:
    return f"{result.score.score:.2f} ± {result.margin:.2f}"


def _p_value(result: Result) -> str:
    if result.p_value is None:
        return "baseline"
    return f"{result.p_value:.4f} {'*' if result.p_value < SIGNIFICANCE else ' '}"


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first column to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows))
    for name, *cells in rows:
        yield "   ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
