import click

from mtpipe.cli.command import INPUT, encoding_option, group, threads_option
from mtpipe.cli.filtering import case_language_option, files_argument, run_filter, text_files
from mtpipe.progress import log


@group(example="mt-truecase learn train.en > case.en\nmt-truecase apply case.en < train.en")
def main() -> None:
    """Give the first word of each sentence its usual case, and back.

    The text is tokenised. Models are interchangeable with those of Moses's truecaser.
    """


@main.command(example="mt-truecase learn < tokenised.en > case.en")
@files_argument
@case_language_option
@click.option(
    "--guess",
    is_flag=True,
    help="By their endings, also place words that are seen only first in a line or in capitals.",
)
@encoding_option
def learn(files: tuple[str, ...], language: str, guess: bool, encoding: str) -> None:
    """Count the forms that words take inside sentences, and write a model."""
    from mtpipe.files import join_lines, write_chunks
    from mtpipe.text import truecaser
    from mtpipe.text.filters import read_all

    lines = list(truecaser.learn(read_all(text_files(files, encoding)), language, guess))
    write_chunks([join_lines(lines)])
    log.info("learned the case of %d words", len(lines))


@main.command(example="mt-truecase apply case.en < tokenised.en > truecased.en")
@click.argument("model", type=INPUT)
@files_argument
@case_language_option
@encoding_option
@threads_option
def apply(model: str, files: tuple[str, ...], language: str, encoding: str, threads: int) -> None:
    """Recase first words, and forms that MODEL has never seen."""
    from mtpipe.files import TextFile
    from mtpipe.text.truecaser import Truecaser

    run_filter(Truecaser(TextFile(model), language), files, encoding, threads)


@main.command(example="mt-truecase undo < output.en | mt-detokenize -l en")
@files_argument
@case_language_option
@encoding_option
@threads_option
def undo(files: tuple[str, ...], language: str, encoding: str, threads: int) -> None:
    """Start each sentence with a capital."""
    from mtpipe.text.truecaser import capitalise

    run_filter(lambda data: capitalise(data, language), files, encoding, threads)
