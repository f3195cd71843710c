import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from mtpipe.cli.command import INPUT, Command, encoding_option
from mtpipe.cli.scoring import scoring_options
from mtpipe.files import TextFile, join_lines, write_chunks
from mtpipe.metrics.settings import Resampling, ScoreSettings
from mtpipe.progress import log

if TYPE_CHECKING:
    from mtpipe.metrics.agreement import Agreement
    from mtpipe.metrics.scores import Result, Scorer


class ScoreCommand(Command):
    """As in sacreBLEU, -i takes all the files after it, so that `-i hyp.*` works."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        spread: list[str] = []
        for word in arguments:
            follows_system = spread[-2:-1] in (["-i"], ["--input"])
            spread += ["-i", word] if follows_system and word[:1] != "-" else [word]
        references = self.make_parser(context).parse_args(list(spread))[0].get("references")
        if len(spread) > len(arguments) and not (isinstance(references, tuple) and references):
            if len(spread) > len(arguments) + 1:
                raise click.UsageError("-i takes every file after it; put the references first")
            spread = arguments  # -i HYP REF
        return super().parse_args(context, spread)


@click.command(
    cls=ScoreCommand,
    example="mt-score -m bleu -m chrf test.en < output.en\nmt-score test.en -i old.en new.en",
)
@click.argument("references", nargs=-1, required=True, type=INPUT, metavar="REF...")
@click.option(
    "-i",
    "--input",
    "systems",
    type=INPUT,
    multiple=True,
    default=["-"],
    metavar="FILE...",
    help="The translation, or those of several systems.",
)
@scoring_options(*ScoreSettings().metrics)
@click.option("--confidence", is_flag=True, help="Give a single system's 95% interval too.")
@click.option("--baseline", metavar="NAME", help="Test the others against this, not the first.")
@click.option(
    "--paired-ar/--paired-bs",
    "randomise",
    help="Test by approximate randomisation, or by bootstrap resampling.",
)
@click.option(
    "--samples",
    type=click.IntRange(40, 1_000_000),
    show_default="1000; 10000 with --paired-ar",
    help="Random samples for the test.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=Resampling().seed, help="For those samples."
)
@click.option(
    "--human",
    type=INPUT,
    multiple=True,
    help="Report each metric's agreement with these scores: columns system, [line,] score.",
)
@click.option("--sentences", is_flag=True, help="Score each line: a column a system and metric.")
@click.option("-b", "--score-only", is_flag=True, help="Print only the numbers, a row a system.")
@click.option("--json", "as_json", is_flag=True, help="Print a list; with --sentences, one a line.")
@encoding_option
def main(
    references: tuple[str, ...],
    systems: tuple[str, ...],
    names: Sequence[str],
    confidence: bool,
    baseline: str | None,
    randomise: bool,
    samples: int | None,
    seed: int,
    human: tuple[str, ...],
    sentences: bool,
    score_only: bool,
    as_json: bool,
    encoding: str,
    **scoring: Any,
) -> None:
    """Score translations against one or more references, with sacreBLEU.

    Several systems are compared in a table, with 95% confidence intervals and a paired test
    against the first. Each score carries a signature of its settings. Compare only scores with
    the same signature.
    """
    from mtpipe.metrics.names import system_names
    from mtpipe.metrics.scores import check_ter_lengths, read_columns, scorers_for

    settings = ScoreSettings(**scoring)
    if (sentences or score_only) and (confidence or human):
        raise click.UsageError("--sentences and --score-only print no intervals or agreement")
    labelled = len(systems) > 1 or bool(names)
    names = system_names(systems, names)
    first = _baseline(baseline, names, systems)
    files = [TextFile(path, encoding) for path in systems + references]
    columns = read_columns(files)
    if "ter" in settings.metrics:
        check_ter_lengths(files, columns)
    scorers = scorers_for(settings, columns[: len(systems)], columns[len(systems) :])
    if sentences:
        write_chunks([join_lines(_sentence_lines(scorers, names, labelled, as_json))])
        return
    if confidence or len(systems) > 1 and not score_only:
        from mtpipe.metrics.significance import compare

        resampling = Resampling(randomise, samples, seed)
        rows = list(zip(*(compare(scorer, resampling, first) for scorer in scorers)))
    else:
        rows = [tuple(scorer.result(n) for scorer in scorers) for n in range(len(systems))]
    found = []
    if human:
        from mtpipe.documents.human_scores import read_human_scores
        from mtpipe.metrics.agreement import agreements

        files = [TextFile(path, encoding) for path in human]
        ratings = read_human_scores(files, names, systems, len(columns[0]))
        found = [agreement for scorer in scorers for agreement in agreements(scorer, ratings)]
    if as_json:
        scores = _records(names, rows, labelled)
        both = {"scores": scores, "agreement": [agreement._asdict() for agreement in found]}
        lines = [json.dumps(both if human else scores)]
    else:
        lines = list(map(_numbers, rows) if score_only else _tables(names, rows, found))
    write_chunks([join_lines(lines)])


def _baseline(name: str | None, names: Sequence[str], paths: Sequence[str]) -> int:
    if name is not None and name not in (*names, *paths):
        raise click.BadParameter(f"{name} is none of {', '.join(names)}", param_hint="--baseline")
    return 0 if name is None else [*names, *paths].index(name) % len(names)


def _sentence_lines(
    scorers: list["Scorer"], names: Sequence[str], labelled: bool, as_json: bool
) -> Iterator[str]:
    results = [[scorer.sentence_results(n) for scorer in scorers] for n in range(len(names))]
    for own in results[0]:
        log.info("%s|%s", own[0].score.name, own[0].signature)
    for rows in zip(*(zip(*system) for system in results)):
        if as_json:
            yield json.dumps(_records(names, rows, labelled))
        else:
            yield "\t".join(map(_numbers, rows))


def _records(
    names: Sequence[str], rows: Sequence[Sequence["Result"]], labelled: bool
) -> list[dict[str, Any]]:
    labels = [{"system": name} if labelled else {} for name in names]
    return [label | result.as_dict() for label, row in zip(labels, rows) for result in row]


def _numbers(row: Sequence["Result"]) -> str:
    return "\t".join(f"{result.score.score:.2f}" for result in row)


def _tables(
    names: Sequence[str], rows: Sequence[Sequence["Result"]], agreements: list["Agreement"]
) -> Iterator[str]:
    from mtpipe.metrics.tables import agreement_table, score_table

    yield from score_table(names, rows) if len(rows) > 1 else map(str, rows[0])
    if agreements:
        yield ""
        yield from agreement_table(agreements)
