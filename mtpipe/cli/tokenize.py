import click

from mtpipe.cli.command import INPUT, command, encoding_option, threads_option


@command(example="mt-tokenize -l de < raw.de > tokenised.de")
@click.argument("file", type=INPUT, default="-")
@click.option("-l", "--language", default="en", metavar="CODE", help="Such as de or pt-BR.")
@click.option("--lowercase", is_flag=True, help="Lower-case all but protected text.")
@click.option("--no-escape", is_flag=True, help="Leave & | < > ' \" [ ] as they are.")
@encoding_option
@threads_option
def main(
    file: str, language: str, lowercase: bool, no_escape: bool, encoding: str, threads: int
) -> None:
    """Split raw text into tokens, by Moses's rules.

    URLs, e-mail addresses, placeholders and tags stay whole. A language without a list of
    abbreviations uses the English one.
    """
    from mtpipe.files import TextFile, write_chunks
    from mtpipe.text.filters import filtered
    from mtpipe.text.tokenizer import Tokenizer

    tokenizer = Tokenizer(language, lowercase, escaped=not no_escape)
    write_chunks(filtered(tokenizer, TextFile(file, encoding), threads))
