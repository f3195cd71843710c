import sys
from typing import Any

import click

from mtpipe.cli.command import (
    INPUT,
    allow_tokenizer_option,
    command,
    encoding_option,
    threads_option,
)
from mtpipe.cli.paths import Output
from mtpipe.cli.scoring import scoring_options
from mtpipe.files import TextFile, write_chunks
from mtpipe.metrics.settings import ScoreSettings
from mtpipe.report.settings import EXPLAINED


@command(
    example="mt-report work/old work/new -o report.html\n"
    "mt-report -s test.de -r test.en old.en new.en -o report.html"
)
@click.argument(
    "paths",
    metavar="SYSTEM...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, allow_dash=True),
)
@click.option("-s", "--source", type=INPUT, help="The source text, if not a build's test set.")
@click.option("-r", "--reference", "references", type=INPUT, multiple=True, help="Repeat for more.")
@click.option("-o", "--output", type=Output(), default="-", help="The page.")
@scoring_options("bleu", "chrf")
@click.option(
    "--explain",
    type=click.IntRange(0),
    default=EXPLAINED,
    metavar="N",
    help="Explain the first N lines from each folder's system.",
)
@allow_tokenizer_option
@threads_option
@encoding_option
def main(
    paths: tuple[str, ...],
    source: str | None,
    references: tuple[str, ...],
    output: str,
    names: tuple[str, ...],
    explain: int,
    allow_tokenizer: bool,
    threads: int,
    encoding: str,
    **scoring: Any,
) -> None:
    """Write one self-contained HTML page that scores, compares and explains translations.

    A SYSTEM is a file of translations from any source, the WORK folder of a build, or a system
    folder. The first is the baseline. Folders explain their translations. A WORK also reports on
    its build, and brings its test set and the settings of its score.
    """
    from mtpipe.metrics.names import system_names
    from mtpipe.report.inputs import TestSet, find_system
    from mtpipe.report.page import report

    if output == "-" and sys.stdout.isatty():
        raise click.UsageError("the page would fill the terminal; name a file with -o")
    systems = [find_system(*pair, encoding) for pair in zip(system_names(paths, names), paths)]
    systems = [system._replace(allow_tokenizer=allow_tokenizer) for system in systems]
    test = TestSet(
        TextFile(source, encoding) if source else None,
        [TextFile(path, encoding) for path in references],
    )
    write_chunks([report(systems, test, ScoreSettings(**scoring), explain, threads)], output)
