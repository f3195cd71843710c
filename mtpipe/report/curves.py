"""How a system learned: its tuning curve and weights, and a network's training curve."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mtpipe.decoder.config import UNKNOWN
from mtpipe.decoder.titles import feature_titles, weight_titles
from mtpipe.files import TextFile
from mtpipe.formats.moses_ini import Ini
from mtpipe.report.charts import Chart, Point, line_chart
from mtpipe.tuning.settings import METRICS

Rows = list[dict[str, str]]


class Weight(NamedTuple):
    feature: str
    title: str
    part: str
    value: float
    tuned: bool


def read_weights(path: Path) -> list[Weight]:
    if not path.is_file():
        return []
    ini = Ini.read(path)
    features, values = ini.features(), ini.weights(ini.sections.get("weight", []))
    titles = feature_titles(features)
    return [
        Weight(feature.name, titles[feature.name], part, value, feature.kind != UNKNOWN)
        for feature in features
        if (own := values.get(feature.name))
        for part, value in zip(weight_titles(feature, len(own)), own)
    ]


def tuning_chart(work: Path) -> Chart | None:
    """Only if the system has the weights that this tuning found."""
    rows = _read_rows(work / "model/tuning.tsv")
    metric = next((name for name in METRICS if rows and f"dev_{name}" in rows[0]), "bleu")
    rounds = _points(rows, "round", f"dev_{metric}")
    in_use = read_weights(work / "system/moses.ini")
    if not rounds or read_weights(work / "model/tuned.ini") != in_use:
        return None
    lines = {"Each round": rounds}
    if math.isfinite(kept := _number(rows[-1].get(f"dev_{metric}"))):
        lines[f"The weights kept: {kept:.2f}"] = [(rounds[0][0], kept), (rounds[-1][0], kept)]
    return line_chart(f"Dev {METRICS[metric]} while tuning", "Round", lines)


def training_charts(run: Path) -> Iterator[Chart]:
    rows = _read_rows(run / "progress.tsv")
    charts = {"Loss": {"Training": "loss", "Dev": "dev_loss"}, "Dev BLEU": {"Dev": "dev_bleu"}}
    for title, columns in charts.items():
        lines = {name: _points(rows, "update", column) for name, column in columns.items()}
        if lines := {name: points for name, points in lines.items() if any(y for _, y in points)}:
            yield line_chart(title, "Update", lines)


def _read_rows(path: Path) -> Rows:
    cells = [line.split("\t") for line in TextFile(path).lines()] if path.is_file() else []
    return [dict(zip(cells[0], row)) for row in cells[1:]]


def _points(rows: Rows, x: str, y: str) -> list[Point]:
    """Rows may lack a value. After a resumed run, the later row for the same x counts."""
    points = ((_number(row.get(x)), _number(row.get(y))) for row in rows)
    return sorted({a: b for a, b in points if math.isfinite(a + b)}.items())


def _number(cell: str | None) -> float:
    try:
        return float(cell or "nan")
    except ValueError:
        return math.nan
