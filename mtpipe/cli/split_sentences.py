import click

from mtpipe.cli.command import command, encoding_option
from mtpipe.cli.filtering import files_argument, language_option, text_files
from mtpipe.documents.registry import DOCUMENT_FORMATS, read_paragraphs
from mtpipe.documents.settings import LAYOUTS, ImportSettings


@command(example="mt-split-sentences -l de report.txt > report.de")
@files_argument
@language_option
@click.option(
    "--format",
    type=click.Choice(DOCUMENT_FORMATS),
    show_default="by suffix, or else text",
    help="Format of the input.",
)
@click.option(
    "--paragraphs",
    "layout",
    type=click.Choice(LAYOUTS),
    default=ImportSettings().paragraphs,
    help="What ends a paragraph of plain text: each line, or only a blank line. "
    "auto takes each line, unless the text is hard-wrapped.",
)
@click.option(
    "--mark",
    default="",
    metavar="TEXT",
    show_default="an empty line",
    help="The line between paragraphs, such as '<p>'.",
)
@click.option("--no-marks", is_flag=True, help="Write nothing between paragraphs.")
@encoding_option
def main(
    files: tuple[str, ...],
    language: str,
    format: str | None,
    layout: str,
    mark: str,
    no_marks: bool,
    encoding: str,
) -> None:
    """Put each sentence on a line of its own, keeping paragraphs apart.

    Reads each FILE, or stdin: plain text, Word, OpenDocument, Markdown, HTML or subtitles.
    """
    from mtpipe.files import join_lines, write_chunks
    from mtpipe.text.sentences import split_sentences

    between = [] if no_marks else [mark]
    texts = (
        paragraph.text
        for file in text_files(files, encoding)
        for paragraph in read_paragraphs(file, format, layout)
    )
    write_chunks(
        join_lines((between if number else []) + split_sentences(text, language))
        for number, text in enumerate(texts)
    )
