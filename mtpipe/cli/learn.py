import re
from pathlib import Path

import click

from mtpipe.cli.command import allow_tokenizer_option, command, encoding_option, threads_option
from mtpipe.cli.paths import Output, refuse_inputs
from mtpipe.progress import log

_LAYOUT = re.compile(r"[\t\r\n]")


@command(
    example="mt-learn work/de-en/system corrections.tsv reviewed.po\n"
    "mt-learn work/de-en/system --pair 'Der Hund schläft.' 'The hound is asleep.'\n"
    "mt-learn work/de-en/system --list | grep hound | mt-learn work/de-en/system --forget -"
)
@click.argument("system", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("corpora", metavar="[CORPUS]...", nargs=-1)
@click.option(
    "--pair",
    "given",
    nargs=2,
    multiple=True,
    metavar="SOURCE TARGET",
    help="A text and its translation. Repeatable.",
)
@click.option("--forget", is_flag=True, help="Forget the lessons with these pairs' sources.")
@click.option("--forget-all", is_flag=True, help="Forget every lesson.")
@click.option("--list", "listed", is_flag=True, help="Print the lessons: source TAB target.")
@click.option("--export", type=Output(), metavar="TMX", help="Write the lessons as TMX.")
@allow_tokenizer_option
@encoding_option
@threads_option
def main(
    system: Path,
    corpora: tuple[str, ...],
    given: tuple[tuple[str, str], ...],
    forget: bool,
    forget_all: bool,
    listed: bool,
    export: str | None,
    allow_tokenizer: bool,
    encoding: str,
    threads: int,
) -> None:
    """Teach a built system new sentence pairs, such as a translator's corrections.

    A CORPUS is what TRAIN takes: the name of line-parallel files up to their language suffix, a
    TMX, XLIFF, PO, TSV or CSV file, or folders of documents. - is a TSV table on stdin.

    A taught sentence comes back exactly, and its phrases count in other sentences at once, also in
    programs that are running. A later pair replaces an earlier one with the same source. Lessons
    are kept in the system's folder, and outlast a rebuild.
    """
    if [bool(corpora or given or forget), forget_all, listed, bool(export)].count(True) != 1:
        raise click.UsageError("give either pairs to learn, --forget-all, --list or --export")
    if forget and not (corpora or given):
        raise click.UsageError("--forget needs a CORPUS or --pair; or give --forget-all")
    if listed or export:
        return _write(system, export)
    if forget_all:
        return _forget_all(system)

    from mtpipe.building.lesson_corpora import read_corpora
    from mtpipe.system.translator import Translator

    translator = Translator(system, allow_tokenizer=allow_tokenizer)
    translator.check_can_learn()
    pairs = [*read_corpora(corpora, translator.languages, encoding, threads), *given]
    if forget:
        log.info("forgot %d lessons", translator.forget(source for source, _ in pairs))
        return
    log.info("learned %d pairs", translator.learn(pairs))
    if not translator.has_phrases:
        log.warning(
            "this system has no phrase table, so only these sentences and close matches change; "
            "to teach it their words, add the file of --export to TRAIN and build it again"
        )


def _write(system: Path, tmx: str | None) -> None:
    from mtpipe.documents.formats.tmx import tmx_lines
    from mtpipe.files import join_lines, write_chunks
    from mtpipe.system.description import read_description
    from mtpipe.system.learning.file import NAME
    from mtpipe.system.learning.lessons import taught_pairs

    languages, pairs = read_description(system)[:2], taught_pairs(system)
    if tmx and (system / NAME).exists():
        refuse_inputs(tmx, [str(system / NAME)])
    rows = ("\t".join(_LAYOUT.sub(" ", text) for text in pair) for pair in pairs)
    write_chunks([join_lines(tmx_lines(pairs, languages) if tmx else rows)], tmx or "-")


def _forget_all(system: Path) -> None:
    from mtpipe.system.description import read_description
    from mtpipe.system.learning.lessons import forget_all

    read_description(system)
    forget_all(system)
    log.info("forgot all lessons")
