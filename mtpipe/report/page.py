"""The report: one HTML page that holds its own data, style and script."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from mtpipe import __version__
from mtpipe.metrics.metric import new_metric
from mtpipe.metrics.scores import Scorer, check_ter_lengths
from mtpipe.metrics.settings import ScoreSettings
from mtpipe.metrics.tables import SIGNIFICANCE
from mtpipe.metrics.tokenizers import choose_tokenizer, word_splitter
from mtpipe.report import charts
from mtpipe.report.build import read_build
from mtpipe.report.inputs import (
    System,
    TestSet,
    Texts,
    files_of,
    read_texts,
    scoring_of,
    with_test_set,
)
from mtpipe.report.outputs import Output, output_of
from mtpipe.report.scores import Band, length_bands, measured, scores_of
from mtpipe.report.sentences import packed, script_json, text_data
from mtpipe.report.settings import RIVALS

_FOLDER = Path(__file__).parent
_SCRIPTS = ("matches.js", "elements.js", "search.js", "explanation.js", "sentences.js", "view.js")


def report(
    systems: list[System], given: TestSet, scoring: ScoreSettings, explained: int, threads: int
) -> bytes:
    """`explained` is the number of lines, from the first, that system folders explain."""
    systems, test = with_test_set(systems, given)
    texts, scoring = read_texts(systems, test), scoring_of(systems, scoring)
    if "ter" in scoring.metrics:
        check_ter_lengths(files_of(systems, test)[1:], [*texts.references, *texts.outputs])
    outputs = [
        output_of(system, lines, texts.source, explained, threads)
        for system, lines in zip(systems, texts.outputs)
    ]
    builds = [read_build(s.work, s.name, s.allow_tokenizer) for s in systems if s.work]
    return render([system.name for system in systems], texts, outputs, scoring, builds=builds)


def render(
    names: Sequence[str],
    texts: Texts,
    outputs: Sequence[Output],
    scoring: ScoreSettings,
    **fields: Any,
) -> bytes:
    if outputs[0].lines:
        texts = texts._replace(outputs=[output.lines for output in outputs])
        fields |= _sentence_fields(names, texts, outputs, scoring)
    script = "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    page = _template().render(
        fields,
        title=" and ".join(names) if len(names) < 3 else f"{len(names)} systems",
        names=names,
        warnings=[output.warning for output in outputs if output.warning],
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace")  # the words of a model need not be UTF-8


def _sentence_fields(
    names: Sequence[str], texts: Texts, outputs: Sequence[Output], scoring: ScoreSettings
) -> dict[str, Any]:
    tokenize = choose_tokenizer(scoring, [*texts.references, *texts.outputs][0])
    data = text_data(texts, word_splitter(tokenize))
    bands: list[Band] = []
    scores = []
    if texts.references:
        unit, lengths = measured(texts.source or texts.references[0])
        bands = length_bands(lengths)
        x_title = f"{unit} in the {'source' if texts.source else 'reference'}"
        for name in dict.fromkeys(scoring.metrics):
            metric = new_metric(name, tokenize, scoring.lowercase)
            scorer = Scorer(metric, texts.outputs, texts.references)
            scores.append(scores_of(scorer, names, bands, x_title))
    explanations: list[str] = []
    places = []
    for output in outputs:
        places.append({line: len(explanations) + n for n, line in enumerate(output.explanations)})
        explanations += map(packed, output.explanations.values())
    metrics = [{"name": s.name, "sign": s.sign, "sentences": s.sentences} for s in scores]
    data |= {"names": names, "metrics": metrics, "explained": places, "rivals": RIVALS}
    data |= {"limits": [output.limit for output in outputs]}
    return {
        "data": script_json(data | {"lowercase": scoring.lowercase}),
        "sentences": len(outputs[0].lines),
        "explanations": explanations,
        "bands": bands,
        "scores": scores,
    }


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    environment.globals |= {"plot": charts, "version": __version__, "significance": SIGNIFICANCE}
    return environment.get_template("page.html")
