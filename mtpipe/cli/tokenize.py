import click

from mtpipe.cli.command import command, encoding_option, threads_option
from mtpipe.cli.filtering import files_argument, language_option, run_filter


@command(example="mt-tokenize -l de < raw.de > tokenised.de")
@files_argument
@language_option
@click.option("--lowercase", is_flag=True, help="Lower-case all but protected text.")
@click.option("--plain-apostrophes", is_flag=True, help="Read a curly apostrophe in a word as '.")
@click.option("--no-escape", is_flag=True, help="Leave & | < > ' \" [ ] as they are.")
@encoding_option
@threads_option
def main(
    files: tuple[str, ...],
    language: str,
    lowercase: bool,
    plain_apostrophes: bool,
    no_escape: bool,
    encoding: str,
    threads: int,
) -> None:
    """Split raw text into tokens, by Moses's rules.

    Reads each FILE, or stdin. URLs, e-mail addresses, placeholders and tags stay whole. A language
    without a list of abbreviations uses the English one.
    """
    from mtpipe.text.tokenizer import Tokenizer

    tokenizer = Tokenizer(language, lowercase, not no_escape, plain_apostrophes)
    run_filter(tokenizer, files, encoding, threads)
