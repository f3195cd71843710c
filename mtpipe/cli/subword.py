import click

from mtpipe.cli.command import INPUT, encoding_option, group, threads_option
from mtpipe.cli.filtering import files_argument, run_filter, text_files


@group(
    example="mt-subword learn train.de train.en > bpe.model\nmt-subword apply bpe.model < test.de"
)
def main() -> None:
    """Split rare words into pieces with byte-pair encoding, and join them again.

    A piece that starts a word starts with ▁. Models are sentencepiece's.
    """


@main.command(example="mt-subword learn -n 8000 train.de train.en > bpe.model")
@files_argument
@click.option(
    "-n",
    "--pieces",
    type=click.IntRange(1, 1_000_000),
    default=10_000,
    help="Most pieces; never fewer than the text's letters.",
)
@encoding_option
def learn(files: tuple[str, ...], pieces: int, encoding: str) -> None:
    """Learn pieces from tokenised text, and write a binary model."""
    from mtpipe.files import write_chunks
    from mtpipe.text import subwords
    from mtpipe.text.filters import read_all

    lines = (line for block in read_all(text_files(files, encoding)) for line in block.lines())
    write_chunks([subwords.learn(lines, pieces)])


@main.command(example="mt-subword apply bpe.model < test.de > pieces.de")
@click.argument("model", type=INPUT)
@files_argument
@encoding_option
@threads_option
def apply(model: str, files: tuple[str, ...], encoding: str, threads: int) -> None:
    """Split words into pieces. Characters that MODEL has not seen are kept."""
    from mtpipe.text.subwords import Subwords

    run_filter(Subwords.load(model), files, encoding, threads)


@main.command(example="mt-subword undo < pieces.en > output.en")
@files_argument
@encoding_option
@threads_option
def undo(files: tuple[str, ...], encoding: str, threads: int) -> None:
    """Join pieces into words."""
    from mtpipe.text import subwords

    run_filter(subwords.undo, files, encoding, threads)
