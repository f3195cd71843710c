import json

import click

from mtpipe.cli.command import INPUT, command, encoding_option
from mtpipe.progress import log


@command(example="mt-score -m bleu -m chrf test.en < output.en")
@click.argument("references", nargs=-1, required=True, type=INPUT, metavar="REF...")
@click.option("-i", "--input", "translation", type=INPUT, default="-", help="The translation.")
@click.option(
    "-m",
    "--metric",
    "names",
    type=click.Choice(["bleu", "chrf", "chrf++", "ter"], case_sensitive=False),
    multiple=True,
    default=["bleu"],
    help="Repeat it for several.",
)
@click.option(
    "--tokenize",
    type=click.Choice(["13a", "none", "intl", "char", "zh"]),
    default="13a",
    help="How BLEU splits words; none for tokenised text.",
)
@click.option("--lowercase", is_flag=True, help="Ignore case, as TER always does.")
@click.option("--sentences", is_flag=True, help="Score each line: a column for each metric.")
@click.option("-b", "--score-only", is_flag=True, help="Print only the numbers.")
@click.option("--json", "as_json", is_flag=True, help="Print a list; with --sentences, one a line.")
@encoding_option
def main(
    references: tuple[str, ...],
    translation: str,
    names: tuple[str, ...],
    tokenize: str,
    lowercase: bool,
    sentences: bool,
    score_only: bool,
    as_json: bool,
    encoding: str,
) -> None:
    """Score a translation against one or more references, with sacreBLEU.

    Each score carries a signature of its settings. Compare only scores with the same signature.
    """
    from mtpipe.files import TextFile
    from mtpipe.metrics.scores import corpus_result, new_metric, read_segments, sentence_results

    files = [TextFile(path, encoding) for path in references]
    segments = read_segments(TextFile(translation, encoding), files)
    metrics = [new_metric(name, tokenize, lowercase, sentences) for name in names]
    if sentences:
        rows = list(zip(*(sentence_results(metric, segments) for metric in metrics)))
        for result in rows[0]:
            log.info("%s|%s", result.score.name, result.signature)
    else:
        rows = [tuple(corpus_result(metric, segments) for metric in metrics)]
    for row in rows:
        if as_json:
            click.echo(json.dumps([result.as_dict() for result in row]))
        elif sentences or score_only:
            click.echo("\t".join(f"{result.score.score:.2f}" for result in row))
        else:
            click.echo("\n".join(map(str, row)))
