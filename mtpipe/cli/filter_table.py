"""mt-filter-table"""

import click

from mtpipe.cli.command import INPUT, command, encoding_option
from mtpipe.cli.paths import Output
from mtpipe.files import TextFile, write_chunks
from mtpipe.progress import log


@command(example="mt-filter-table model/phrase-table.gz test.de -o filtered/phrase-table.gz")
@click.argument("table", type=INPUT)
@click.argument("text", type=INPUT, default="-")
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="FILE",
    type=Output(),
    help="Where to write the lines; compressed by its suffix.",
)
@encoding_option
def main(table: str, text: str, output: str, encoding: str) -> None:
    """Keep the lines of a phrase, reordering or rule table whose source side occurs in TEXT.

    TEXT is tokenised as the decoder will get it. The lines that are kept do not change, so TEXT
    translates as it does with the whole table.
    """
    from mtpipe.phrases.filtering import TableFilter

    lines = TableFilter(TextFile(text, encoding))
    write_chunks(lines.filter(TextFile(table, None)), output)
    (log.info if lines.kept else log.warning)("%s", f"kept {lines.kept:,} of {lines.read:,} lines")
