import click

from mtpipe.cli.command import command, encoding_option, threads_option
from mtpipe.cli.filtering import files_argument, language_option, run_filter


@command(example="mt-truecase undo < output.en | mt-detokenize -l en")
@files_argument
@language_option
@click.option("--no-escape", is_flag=True, help="The text was not escaped: leave &amp; as it is.")
@click.option("--reversible", is_flag=True, help="Undo mt-tokenize --reversible, exactly.")
@encoding_option
@threads_option
def main(
    files: tuple[str, ...],
    language: str,
    no_escape: bool,
    reversible: bool,
    encoding: str,
    threads: int,
) -> None:
    """Join tokens into running text, and restore the escaped characters.

    Reads each FILE, or stdin.
    """
    if reversible:
        from mtpipe.text.reversible import restore

        if no_escape:
            raise click.UsageError("reversible tokens are always escaped; leave out --no-escape")
        run_filter(restore, files, encoding, threads)
        return
    from mtpipe.text.detokenizer import Detokenizer

    run_filter(Detokenizer(language, escaped=not no_escape), files, encoding, threads)
