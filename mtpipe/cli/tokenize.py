import click

from mtpipe.cli.command import command, encoding_option, threads_option
from mtpipe.cli.filtering import files_argument, run_filter, text_files


@command(example="mt-tokenize -l de < raw.de > tokenised.de")
@files_argument
@click.option(
    "-l", "--language", metavar="CODE", show_default="English rules", help="Such as de or pt-BR."
)
@click.option("--lowercase", is_flag=True, help="Lower-case all but protected text.")
@click.option("--plain-apostrophes", is_flag=True, help="Read a curly apostrophe in a word as '.")
@click.option(
    "--normalize",
    is_flag=True,
    help="Prepare text as a build does: one form of each quotation mark, hyphen and letter, and "
    "no access keys or paired tags.",
)
@click.option("--no-escape", is_flag=True, help="Leave & | < > ' \" [ ] as they are.")
@click.option(
    "--reversible",
    is_flag=True,
    help="Mark the spacing, so that mt-detokenize --reversible gives each line back exactly.",
)
@click.option(
    "--command",
    "external",
    default="",
    metavar="COMMAND",
    help="Split with this shell filter in place of the rules. $MTPIPE_LANGUAGE has the language.",
)
@encoding_option
@threads_option
def main(
    files: tuple[str, ...],
    language: str | None,
    no_escape: bool,
    external: str,
    reversible: bool,
    encoding: str,
    threads: int,
    **changes: bool,
) -> None:
    """Split raw text into tokens, by Moses's rules where it has some for the language.

    Reads each FILE, or stdin. URLs, e-mail addresses, placeholders and tags stay whole. Chinese,
    Japanese, Thai, Lao, Khmer and Burmese are cut into words.
    """
    from mtpipe.files import write_chunks
    from mtpipe.text.external import BATCH_BYTES
    from mtpipe.text.reversible import ReversibleTokenizer
    from mtpipe.text.tokenizer import Tokenizer

    if reversible and (no_escape or external or any(changes.values())):
        raise click.UsageError("--reversible keeps every character, and goes only with -l")
    if reversible:
        run_filter(ReversibleTokenizer(language), files, encoding, threads)
        return
    tokenizer = Tokenizer(language, external, escaped=not no_escape, **changes)
    if external:
        blocks = (
            block for file in text_files(files, encoding) for block in file.blocks(BATCH_BYTES)
        )
        write_chunks(tokenizer(block.data) for block in blocks)
    else:
        run_filter(tokenizer, files, encoding, threads)
