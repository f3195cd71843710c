"""Each system's translations of the report's source, with the explanations that it can give."""

from typing import NamedTuple

from markupsafe import Markup

from mtpipe.metrics.metric import Lines
from mtpipe.progress import log, progress
from mtpipe.report.inputs import System
from mtpipe.report.sentences import explanation_json


class Output(NamedTuple):
    lines: Lines
    explanations: dict[int, Markup]  # by line, from 0
    warning: str = ""


def output_of(system: System, saved: Lines, source: Lines, explained: int, threads: int) -> Output:
    """A saved translation stands, and is explained wherever the system still gives it."""
    wanted = source[:explained] if saved else source
    if not (system.folder and wanted):
        return Output(saved, {})
    from mtpipe.report.explainer import Explainer  # plain files need no engine

    lines, explanations, changed = list(saved), {}, 0
    explainer = Explainer(system.folder, threads, allow_tokenizer=system.allow_tokenizer)
    results = explainer.explain(wanted)
    for number, line in enumerate(progress(results, system.name, "lines", len(wanted))):
        if not saved:
            lines.append(line.translation)
        if line.translation != lines[number]:
            changed += 1
        elif line.sentences and number < explained:
            explanations[number] = explanation_json(line.sentences)
    if not changed:
        return Output(lines, explanations)
    warning = (
        f"{system.output} is out of date: the system now translates {changed} of its lines "
        "otherwise, and those are not explained; delete it and run mt-make again with its TEST"
    )
    log.warning("%s", warning)
    return Output(lines, explanations, warning)
