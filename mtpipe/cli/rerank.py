import click

from mtpipe.cli.command import INPUT, command, encoding_option


@command(
    example="mt-tune --rerank dev.list dev.en > weights\nmt-rerank weights test.list > output.en"
)
@click.argument("weights", type=INPUT)
@click.argument("n_best", metavar="[LIST]", type=INPUT, default="-")
@encoding_option
def main(weights: str, n_best: str, encoding: str) -> None:
    """Print each sentence's best translation from an n-best list in Moses's format.

    WEIGHTS has lines such as 'LM0= 0.5'. Total stands for the list's own score.
    """
    from mtpipe.files import TextFile, write_chunks
    from mtpipe.formats.rerank_weights import read_weights
    from mtpipe.tuning.rerank import rerank

    write_chunks(rerank(TextFile(n_best, encoding), read_weights(TextFile(weights, encoding))))
