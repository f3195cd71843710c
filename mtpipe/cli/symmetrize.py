import click

from mtpipe.cli.command import INPUT, command, threads_option
from mtpipe.wordalign.settings import HEURISTICS


@command(example="mt-symmetrize --method grow-diag-final-and forward.links reverse.links > links")
@click.argument("forward", type=INPUT)
@click.argument("reverse", type=INPUT)
@click.option(
    "--method",
    type=click.Choice(HEURISTICS),
    default="grow-diag-final-and",
    help="The heuristic. Each gives the same links as in Moses's symal.",
)
@threads_option
def main(forward: str, reverse: str, method: str, threads: int) -> None:
    """Join the word links of two directions.

    In FORWARD each target word has at most one link, and in REVERSE each source word. Both hold
    source-target links (0-0 1-2), as fast_align writes them without and with -r, or are GIZA's
    A3 files, of which FORWARD has the target sentences on their own lines.
    """
    from mtpipe.files import write_chunks
    from mtpipe.wordalign.symmetrize import symmetrize_files

    write_chunks(symmetrize_files(forward, reverse, method, threads))
