"""Each system's translations of the report's source, with the explanations that it can give."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mtpipe.metrics.metric import Lines
from mtpipe.progress import log, progress
from mtpipe.report.inputs import System
from mtpipe.report.saved import Explained, read_saved


class Output(NamedTuple):
    lines: Lines
    explanations: dict[int, str]  # as JSON, by line, from 0
    warning: str = ""
    limit: int = 0  # the lines from this one on were not to be explained


def output_of(system: System, saved: Lines, source: Lines, explained: int, threads: int) -> Output:
    """A saved translation stands, and is explained wherever the system still gives it."""
    wanted = source[:explained] if saved else source
    if not (system.folder and wanted):
        return Output(saved, {})
    lines, explanations, changed = list(saved), {}, 0
    for number, line in enumerate(_explained(system, system.folder, wanted, threads)):
        if not saved:
            lines.append(line.translation)
        if line.translation != lines[number]:
            changed += 1
        elif line.explanation and number < explained:
            explanations[number] = line.explanation
    if not changed:
        return Output(lines, explanations, limit=explained)
    warning = (
        f"{system.output} is out of date: the system now translates {changed} of its lines "
        "otherwise, and those are not explained; delete it and run mt-make again with its TEST"
    )
    log.warning("%s", warning)
    return Output(lines, explanations, warning, explained)


def _explained(system: System, folder: Path, source: Lines, threads: int) -> Iterable[Explained]:
    if system.work and (found := read_saved(system.work, folder, source)):
        return found
    from mtpipe.report.explainer import Explainer  # nothing else in a report needs an engine

    lines = Explainer(folder, threads, allow_tokenizer=system.allow_tokenizer).explain(source)
    return map(Explained.of, progress(lines, system.name, "lines", len(source)))
