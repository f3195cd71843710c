import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from mtpipe.cli.command import command, encoding_option
from mtpipe.cli.filtering import text_files
from mtpipe.cli.paths import refuse_inputs
from mtpipe.documents.registry import FORMATS, format_of
from mtpipe.documents.settings import ImportSettings
from mtpipe.progress import log, progress

if TYPE_CHECKING:
    from mtpipe.documents.units import Unit
    from mtpipe.files import TextFile


@command(
    example="mt-import -s de -t en memory.tmx locale/de/*.po -o corpus\n"
    "mt-import -s de -t en corpus.de corpus.en -o memory.tmx\n"
    "mt-import -s en -t de app/src/main/res -o corpus\n"
    "mt-import page.html > page.txt"
)
@click.argument(
    "files",
    metavar="[FILE]...",
    nargs=-1,
    type=click.Path(exists=True, allow_dash=True),
    callback=lambda context, parameter, given: given or ("-",),
)
@click.option("-s", "--source", metavar="CODE", help="Language to put first, such as de or pt-BR.")
@click.option("-t", "--target", metavar="CODE", help="Language to put second.")
@click.option("-l", "--language", metavar="CODE", help="Write this language alone.")
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="PATH",
    show_default="stdout",
    help="A file ending in .tsv or .tmx, or the prefix of PATH.SOURCE and PATH.TARGET. "
    "For one language, a file.",
)
@click.option(
    "--to",
    type=click.Choice(["tsv", "tmx"]),
    show_default="by suffix; tsv on stdout",
    help="Format to write pairs in.",
)
@click.option(
    "--format", type=click.Choice(list(FORMATS)), show_default="by suffix", help="Format to read."
)
@click.option(
    "--columns",
    metavar="A,B",
    help="Source and target columns of a table: names in its header, or numbers from 1.",
)
@click.option("--translator", metavar="NAME", help="Which reference or system of a WMT file.")
@click.option(
    "--assume",
    nargs=2,
    metavar="CODE CODE",
    help="The languages of the files' originals and translations, whatever the files say.",
)
@click.option(
    "--boundaries",
    is_flag=True,
    help="Write an empty line after each document, and wherever a pair is skipped.",
)
@encoding_option
def main(
    files: tuple[str, ...],
    source: str | None,
    target: str | None,
    language: str | None,
    output: str,
    to: str | None,
    format: str | None,
    columns: str | None,
    translator: str | None,
    assume: tuple[str, str] | None,
    boundaries: bool,
    encoding: str,
) -> None:
    """Turn translation memories, catalogues, tables and test sets into line-parallel text.

    TMX, XLIFF, PO, MO, TSV, CSV and WMT XML give pairs, in the file's own direction unless -s and
    -t say otherwise. Word, OpenDocument, Markdown, HTML, SRT, WebVTT and WMT SGML give their text.
    With -s and -t, these and line-parallel text files are taken two by two, source first; documents
    and subtitles are aligned.
    Resource files (JSON, ARB, YAML, Android, Apple, Java) are paired by key; Qt's and Xcode's
    catalogues give pairs. A FILE may be a project's folder, or each of two with the same files.
    What was skipped, and why, goes to stderr.
    """
    from mtpipe.documents.corpus_writer import write_lines, write_parallel
    from mtpipe.documents.importing import Importer

    languages = _languages(source, target, language)
    chosen = columns.split(",") if columns else []
    if chosen and len(chosen) != (len(languages) or 2):
        raise click.UsageError("--columns takes two columns, or one with -l")
    settings = ImportSettings(format, chosen, translator, assume or ())
    importer = Importer(languages, settings, _aligned)
    read = importer.documents if boundaries else importer.rows
    rows = iter(progress(read(text_files(files, encoding)), "importing", "lines"))
    first = list(itertools.islice(rows, 1))  # settles the languages
    rows, paired = itertools.chain(first, rows), bool(first) and len(first[0]) == 2
    to = to or ("tsv" if output == "-" else format_of(output))
    if to == "tsv" or (to != "tmx" and not paired):
        write_lines(map("\t".join, rows), *_not_inputs([output], files))
    elif len(importer.languages) != 2:
        raise click.UsageError("this output needs two languages; give -s and -t")
    elif to == "tmx" and boundaries:
        raise click.UsageError("TMX has no place for --boundaries; give -o a prefix")
    elif to == "tmx":
        from mtpipe.documents.formats.tmx import tmx_lines

        write_lines(tmx_lines(rows, importer.languages), *_not_inputs([output], files))
    elif to not in (None, "text"):
        raise click.UsageError(f"cannot write {to}; give -o a prefix, a .tsv or a .tmx")
    else:
        paths = [f"{output}.{code.replace('/', '-')}" for code in importer.languages]
        write_parallel(rows, _not_inputs(paths, files))
    log.info(importer.summary())


def _languages(source: str | None, target: str | None, language: str | None) -> tuple[str, ...]:
    if bool(source) != bool(target) or (source and language):
        raise click.UsageError("give both -s and -t, or only -l")
    if source and source == target:
        raise click.UsageError("-s and -t are the same")
    return tuple(filter(None, (source, target, language)))


def _aligned(files: list["TextFile"], languages: tuple[str, ...]) -> Iterator["Unit"]:
    from mtpipe.sentalign.units import aligned_units

    return aligned_units(files, languages)


def _not_inputs(paths: list[str], inputs: tuple[str, ...]) -> list[str]:
    for path in paths:
        refuse_inputs(path, list(inputs))
    return paths
