"""What a work folder says of its build. Whatever it lacks is left empty."""

from pathlib import Path
from typing import NamedTuple

from mtpipe.report.charts import Chart
from mtpipe.report.corpora import Drop, Size, Unknown, read_drops, survey
from mtpipe.report.curves import Weight, read_weights, training_charts, tuning_chart
from mtpipe.report.steps import Step, read_steps
from mtpipe.system.description import NEURAL_RECIPES, open_system


class Build(NamedTuple):
    name: str
    languages: tuple[str, str]
    sizes: list[Size]
    unknown: list[Unknown]
    dropped: list[Drop] | None
    curves: list[Chart]
    weights: list[Weight]
    steps: list[Step]
    all_steps: Step | None


def read_build(work: Path, name: str, allow_tokenizer: bool = False) -> Build:
    description = open_system(work / "system", allow_tokenizer)  # its test text is tokenised
    # A run's folder outlives a change of recipe.
    runs = dict.fromkeys(NEURAL_RECIPES, "model/neural") | {"pretrained": "model/adapters"}
    training = (
        training_charts(work / runs[description.recipe]) if description.recipe in runs else []
    )
    return Build(
        name,
        (description.source, description.target),
        *survey(work, description),
        read_drops(work, description),
        [*training, *filter(None, [tuning_chart(work)])],
        read_weights(work / "system/moses.ini"),
        *read_steps(work),
    )
