"""mt-lm: train, compile and query n-gram language models."""

import click

from mtpipe.cli.command import INPUT, group, threads_option
from mtpipe.progress import log


@group(example="mt-lm train -o 5 < text > lm.arpa\nmt-lm compile lm.arpa lm.bin")
def main() -> None:
    """Train, compile and query n-gram language models."""


@main.command("compile", example="mt-lm compile lm.arpa.gz lm.bin")
@click.argument("arpa", type=INPUT)
@click.argument("binary", type=click.Path(dir_okay=False, allow_dash=True))
@threads_option
def compile_(arpa: str, binary: str, threads: int) -> None:
    """Turn an ARPA file into a binary that loads at once.

    The format is KenLM's probing binary, so Moses and the kenlm package read it too.
    """
    from mtpipe.lm.compile import compile_arpa

    counts = compile_arpa(arpa, binary, threads)
    log.info("compiled %s n-grams up to order %d", f"{sum(counts):,}", len(counts))
