from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtpipe.cli.command import (
    INPUT,
    allow_tokenizer_option,
    command,
    encoding_option_with,
    threads_option,
)
from mtpipe.cli.filtering import text_files
from mtpipe.cli.paths import Output
from mtpipe.documents.matches import EXACT, LOWEST_MATCH, MIN_MATCH, ORIGINS
from mtpipe.documents.registry import TRANSLATED_FORMATS, open_document, warn_if_markup
from mtpipe.documents.settings import LAYOUTS, FillSettings
from mtpipe.progress import log

if TYPE_CHECKING:
    from mtpipe.system.translator import Translator


@command(
    example="echo 'Der Hund schläft.' | mt-translate work/de-en/system\n"
    "mt-translate work/de-en/system site film.srt --glossary terms.tsv -o english\n"
    "mt-translate work/de-en/system shop.csv --column description -o english"
)
@click.argument("system", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the translations of FILEs. It is made if need be.",
)
@click.option(
    "--format",
    type=click.Choice(TRANSLATED_FORMATS),
    show_default="by suffix",
    help="Format of stdin and each FILE. In a folder, take only files of this format.",
)
@click.option(
    "--paragraphs",
    type=click.Choice(LAYOUTS),
    show_default="a sentence on each line",
    help="Split plain text into sentences. A paragraph ends at each line, or only at a blank line. "
    "auto takes each line, unless the text is hard-wrapped.",
)
@click.option(
    "--column",
    "columns",
    metavar="NAME",
    multiple=True,
    help="Column of a table to translate: a name in its header, or a number from 1. Repeatable.",
)
@click.option(
    "--into",
    metavar="NAME",
    help="Keep that column, and fill the empty cells of this one. It is added if need be.",
)
@click.option(
    "--glossary",
    "glossaries",
    type=INPUT,
    multiple=True,
    help="Terms and the translations to force, as TSV, CSV, TBX or TMX. Repeatable.",
)
@click.option(
    "--translation-memory",
    "memories",
    type=INPUT,
    multiple=True,
    help="Use its matches first: TMX, PO, TSV or other pairs that mt-import reads. Repeatable.",
)
@click.option(
    "--min-match",
    metavar="PERCENT",
    type=click.IntRange(LOWEST_MATCH, EXACT),
    default=MIN_MATCH,
    help="Repair and use a match that has this share of the words. 100 takes only exact ones.",
)
@click.option(
    "--unknown-words",
    type=Output(),
    help="Write the words that the system does not know here, commonest first: word TAB count.",
)
@click.option(
    "--copy-others", is_flag=True, help="Copy a folder's other files too, such as its images."
)
@click.option("--force", is_flag=True, help="Translate every file, and replace edited outputs.")
@click.option(
    "--explain",
    is_flag=True,
    help="Show why each line of stdin, or of plain-text FILEs, comes out as it does, on stdout.",
)
@click.option("--save-explanations", type=Output(), hidden=True)  # for a build's report
@allow_tokenizer_option
@encoding_option_with(
    "Encoding of input with no byte-order mark. Output is UTF-8, but a file in UTF-16 stays so, "
    "and HTML and XLIFF keep the encoding that they declare."
)
@threads_option
def main(
    system: Path,
    files: tuple[Path, ...],
    output: Path | None,
    format: str | None,
    paragraphs: str | None,
    columns: tuple[str, ...],
    into: str | None,
    glossaries: tuple[str, ...],
    memories: tuple[str, ...],
    min_match: int,
    unknown_words: str | None,
    copy_others: bool,
    force: bool,
    explain: bool,
    save_explanations: str | None,
    allow_tokenizer: bool,
    encoding: str,
    threads: int,
) -> None:
    """Translate raw text from stdin, or files and folders in their own formats.

    SYSTEM is the folder that mt-make leaves as WORK/system. With no FILE, each line of stdin is a
    sentence, and is answered as soon as it arrives.

    A FILE is plain text, a document, a catalogue, a table or a program's resource file in one of
    the formats below, or a folder of them. Only its text changes, and it keeps its name, but a
    folder's resource files take the target language's: en.json becomes de.json, and values/
    values-de/. A bad file is reported and the rest go on. A rerun skips
    what is up to date, and never replaces an output that has been edited.

    Tags follow their words. Placeholders, URLs, addresses and numbers come through unchanged.
    """
    from mtpipe.files import TextFile, join_lines, write_chunks
    from mtpipe.system.translator import Translator

    terms, memory = (text_files(paths, encoding) for paths in (glossaries, memories))
    if not files and ("-" in glossaries + memories or unknown_words == "-"):
        raise click.UsageError("stdin and stdout are taken by the text; name a file, not -")
    if explain:
        from mtpipe.report.terminal import explain_files

        if output or format or paragraphs or columns or unknown_words:
            raise click.UsageError(
                "--explain reads a sentence on each line, and writes only stdout"
            )
        texts = text_files(tuple(map(str, files)) or ("-",), encoding)
        given = terms, memory, allow_tokenizer, min_match
        write_chunks(explain_files(system, texts, threads, *given))
        return
    if bool(files) != bool(output) or Path("-") in files:
        raise click.UsageError("give both FILE and -o DIR, or neither to translate stdin")
    if into and len(columns) != 1:
        raise click.UsageError("--into needs exactly one --column")
    translator = Translator(system, threads, terms, memory, allow_tokenizer, min_match)
    if save_explanations:
        from mtpipe.report.saved import translate_and_save

        stdin = TextFile("-", encoding)
        return write_chunks(translate_and_save(translator, stdin, save_explanations))
    options, outcomes = FillSettings(format, paragraphs, columns, into, encoding), Counter[str]()
    words = Counter[str]()
    if output:
        from mtpipe.system.batch import Batch

        batch = Batch(translator, options, output, force)
        batch.run(files, copy_others, glossaries + memories, unknown_words)
        unknown, outcomes, words = batch.unknown, batch.outcomes, batch.words
        counts = [f"{count} {outcome}" for outcome, count in sorted(outcomes.items(), reverse=True)]
        log.info("files: %s; %d unknown words", ", ".join(counts), len(unknown))
    else:
        unknown = _translate_stdin(translator, options, words)
    if memories and words:
        log.info("words: %s", ", ".join(f"{words[kind]} {kind}" for kind in ORIGINS))
    if unknown_words:
        ranked = sorted(unknown.items(), key=lambda item: (-item[1], item[0]))
        write_chunks([join_lines(f"{word}\t{count}" for word, count in ranked)], unknown_words)
    click.get_current_context().exit(1 if outcomes["failed"] else 0)


def _translate_stdin(
    translator: "Translator", options: FillSettings, words: Counter[str]
) -> Counter[str]:
    """Returns the unknown words, and counts all `words` by where they came from."""
    from mtpipe.files import BLOCK_BYTES, TextFile, write_chunks
    from mtpipe.system.batch import filled, requests_of

    class Unnamed(TextFile):
        def chunks(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
            chunks = super().chunks(size)
            for first in chunks:
                warn_if_markup(self, first)
                yield first
                yield from chunks

    file = (TextFile if options.format else Unnamed)("-", options.encoding)
    format = options.format or "text"
    unknown = Counter[str]()
    if format == "text" and options.columns:
        raise click.UsageError("--column on stdin needs --format tsv or --format csv")
    if format == "text" and not options.paragraphs:
        write_chunks(translator.translate_lines(file, unknown, words))
        return unknown
    document = open_document(file, file.whole(), format, translator.languages, options)
    results = list(translator.results(requests_of(document, format, options)))
    write_chunks([filled(document, results)])
    for result in results:
        words.update(result.words)
    return Counter(word for result in results for word in result.unknown)
